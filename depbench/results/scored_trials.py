"""The part of `Results` that scores, ranks and compares the detectors."""

from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from depbench.core.errors import InputError
from depbench.core.task import LEVEL
from depbench.results import comparison, ranking
from depbench.results.boards import boards_of
from depbench.results.frames import summary_frame
from depbench.results.recorded_trials import RecordedTrials
from depbench.results.roc import Roc
from depbench.results.scores import offering, scores_of, skipped, task_of, trials_of


class ScoredTrials(RecordedTrials):
    def summary(self, score: str | None = None, *, level: float = LEVEL) -> pd.DataFrame:
        """Score every detector at every grid point.

        Parameters
        ----------
        score : str, optional
            The score to compute, such as "auc". The default is the study's, or else the task's
            first, which for independence is size-adjusted power.
        level : float
            The rate of false alarms at which tests are judged.

        Returns
        -------
        pandas.DataFrame
            A row for each detector and grid point. ``low`` and ``high`` bound the 95% interval of
            the ``score``, ``seconds`` is the time for one sample, ``failed`` counts the samples
            that failed, and ``skipped`` says why a row has no score.
        """
        return summary_frame(offering(self.datasets, score), score, level)

    def scored_by(self, score: str | None) -> Self:
        """Choose another default score.

        Parameters
        ----------
        score : str or None
            The new default of every task that has this score. None changes nothing.

        Returns
        -------
        Results
            The same trials, with that default.
        """
        if score is None:
            return self
        chosen = {k: v.assign_attrs(score=score) for k, v in offering(self.datasets, score).items()}
        provenance = self.provenance | {"study": self.provenance["study"] | {"score": score}}
        return type(self)(self.datasets | chosen, provenance, self.known_scenarios)

    def scores(
        self, scenario: str, score: str | None = None, *, level: float = LEVEL
    ) -> xr.Dataset:
        """Score one scenario, as labelled arrays.

        Parameters
        ----------
        scenario : str
            The scenario's label.
        score, level
            The score and the level, as for `summary`.

        Returns
        -------
        xarray.Dataset
            The ``score`` and the ends ``low`` and ``high`` of its 95% interval, over the detectors
            and the axes of the grid.
        """
        return scores_of(self[scenario], score, level)

    def leaderboard(self, score: str | None = None, *, level: float = LEVEL) -> pd.DataFrame:
        """Rank the detectors by their mean score over the scenarios.

        Parameters
        ----------
        score, level
            The score and the level, as for `summary`. A skip counts as the worst value.

        Returns
        -------
        pandas.DataFrame
            A row for each board and detector, best first. ``low`` and ``high`` bound the 95%
            interval of the ``score``. Detectors share a ``rank`` unless their paired difference is
            significant, and oracles have none. docs/leaderboard.md defines every column.
        """
        return ranking.leaderboard(boards_of(self.scored_by(score).datasets, level), level)

    def by_scenario(self, score: str | None = None, *, level: float = LEVEL) -> pd.DataFrame:
        """Give the scores of each scenario that lie behind `leaderboard`.

        Parameters
        ----------
        score, level
            The score and the level, as for `summary`.

        Returns
        -------
        pandas.DataFrame
            A row for each board, scenario and detector, with its mean ``score`` over the grid, its
            ``gap`` behind the best detector, and whether it is the ``best``.
        """
        return ranking.by_scenario(boards_of(self.scored_by(score).datasets, level), level)

    def compare(
        self, a: str, b: str, score: str | None = None, *, level: float = LEVEL
    ) -> comparison.Comparison:
        """Find out whether one detector beats another on the same samples.

        Parameters
        ----------
        a, b : str
            The labels of the two detectors.
        score, level
            The score and the level, as for `summary`.

        Returns
        -------
        Comparison
            The score of ``a`` minus that of ``b``: overall, by scenario and by grid point.
        """
        return comparison.compare(offering(self.scored_by(score).datasets, score), a, b, level)

    def roc(self, scenario: str) -> xr.DataArray:
        """Compute the ROC curves of one scenario, whose task must be a test.

        Parameters
        ----------
        scenario : str
            The scenario's label.

        Returns
        -------
        xarray.DataArray
            The power of each detector at each grid point, along ``level``, the rate of false
            alarms, which runs from 0 to 1 in steps of 0.01.
        """
        dataset = self[scenario]
        if not task_of(dataset).tests:
            raise InputError(f"{scenario} draws no null samples, so it has no ROC curve.")
        levels, curves, cells = np.arange(101) / 100, Roc(trials_of(dataset)), dataset["seconds"]
        with np.errstate(divide="ignore", invalid="ignore"):
            power = np.stack([curves.power(each) for each in levels], axis=-1)
        power[skipped(dataset)] = np.nan
        coords = {**cells.coords, "level": levels}
        return xr.DataArray(power, coords, (*cells.dims, "level"), "power")
