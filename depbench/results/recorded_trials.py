"""The part of `Results` that holds the trials, saves them and draws their samples again."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import xarray as xr

from depbench.core.errors import InputError, unknown
from depbench.core.records import Status, checksum
from depbench.core.sample import Sample
from depbench.core.scenario import Scenario
from depbench.core.seeds import draw_trial
from depbench.core.selectors import parse, spell
from depbench.registry.resolve import resolve_scenario
from depbench.results.frames import failure_frame
from depbench.results.netcdf import write_groups
from depbench.results.privacy import publishable
from depbench.results.schema import FORMAT_VERSION
from depbench.results.unfinished import unfinished_frame


class RecordedTrials:
    def __init__(
        self,
        datasets: Mapping[str, xr.Dataset],
        provenance: Mapping[str, Any],
        scenarios: Mapping[str, Scenario] | None = None,
    ) -> None:
        self.known_scenarios = dict(scenarios or {})
        """Those that came with the results, or that `scenario` has found since."""
        own_rows = [label for label, each in self.known_scenarios.items() if each.own_rows]
        self.datasets, provenance = publishable(datasets, provenance, own_rows)
        self.provenance = {"format_version": FORMAT_VERSION, **provenance}

    def __getitem__(self, scenario: str) -> xr.Dataset:
        if scenario not in self.datasets:
            raise KeyError(str(unknown("scenario", scenario, self.datasets)))
        return self.datasets[scenario]

    def __iter__(self) -> Iterator[str]:
        return iter(self.datasets)

    def __len__(self) -> int:
        return len(self.datasets)

    def __repr__(self) -> str:
        statuses = [each["status"].values for each in self.datasets.values()]
        counts = {k.name.lower(): sum((each == k).sum() for each in statuses) for k in Status}
        tally = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        return f"<Results of {', '.join(self.detectors)} on {', '.join(self)}: {tally}>"

    @property
    def detectors(self) -> list[str]:
        """The labels of the detectors."""
        return list(dict.fromkeys(str(d) for k in self for d in self[k]["detector"].values))

    def failures(self) -> pd.DataFrame:
        """List the trials that failed.

        Returns
        -------
        pandas.DataFrame
            A row for each, with its scenario, detector, grid point, hypothesis, trial and
            ``message``. `sample` gives the data of a row back.
        """
        return failure_frame(self.datasets)

    def unfinished(self) -> pd.DataFrame:
        """List the scenarios that have trials still pending.

        Returns
        -------
        pandas.DataFrame
            A row for each, with the samples ``done``, their ``total``, whether the scenario is
            ``broken``, and the ``reason``. It is empty after a complete run.
        """
        return unfinished_frame(self.datasets)

    def sample(
        self, scenario: str, trial: int = 0, hypothesis: str = "dependent", **point: Any
    ) -> Sample:
        """Draw again the exact sample of one trial.

        A row of `failures` will do for the arguments: ``results.sample(**row)``.

        Parameters
        ----------
        scenario : str
            The scenario's label.
        trial : int
            The trial's number, from 0.
        hypothesis : "dependent" or "null"
            Which of the trial's samples to draw.
        **point
            The value of each axis of the grid, as in ``snr=1``.

        Returns
        -------
        Sample
            The very data that the detectors were given.
        """
        dataset, grid = self[scenario], self.scenario(scenario)
        if hypothesis not in grid.task.hypotheses:
            raise unknown("hypothesis", hypothesis, grid.task.hypotheses)
        if not 0 <= trial < dataset.sizes["trial"]:
            raise InputError(f"trial={trial} is not between 0 and {dataset.sizes['trial'] - 1}.")
        for name, value in point.items():
            if (
                name not in (*grid.axes, *grid.varying, "detector", "message")
                and pd.isna(value) is not True
            ):
                raise unknown(f"axis of {scenario}:", name, grid.axes)
        at = {axis: _position(dataset[axis], values, point) for axis, values in grid.axes.items()}
        chosen = grid.with_params(**{axis: grid.axes[axis][index] for axis, index in at.items()})
        seed, recorded = self.provenance["study"]["seed"], float(dataset["checksum"].isel(at))
        redrawn = checksum(draw_trial(chosen, seed, "dependent", 0))
        if abs(redrawn - recorded) > 1e-9 * recorded:
            raise InputError(
                f"{grid.name} no longer draws the samples of these results: its code, its data or "
                "a library has changed since. Run the study again."
            )
        return draw_trial(chosen, seed, hypothesis, int(trial))

    def scenario(self, label: str) -> Scenario:
        """Find the scenario behind a label.

        Parameters
        ----------
        label : str
            The scenario's label in these results.

        Returns
        -------
        Scenario
            The scenario, with its grid.
        """
        if label not in self.known_scenarios:
            name = self[label].attrs["scenario"]
            # By name and never by file, so that opening results runs nobody's code.
            settings = parse(self.provenance["study"]["scenarios"][label])[1]
            self.known_scenarios[label] = resolve_scenario(spell(name.rpartition(":")[2], settings))
        return self.known_scenarios[label]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the results to one NetCDF file, which `load` and ``xarray.open_datatree`` read.

        Parameters
        ----------
        path : str or path
            The file, usually named ``*.nc``. An existing file is replaced.
        """
        version = max(self.provenance["format_version"], FORMAT_VERSION)
        write_groups(path, json.dumps(self.provenance | {"format_version": version}), self.datasets)


def _position(coordinate: xr.DataArray, values: list[Any], point: Mapping[str, Any]) -> int:
    """Where along an axis the point lies, given its value or its label."""
    axis, labels = str(coordinate.name), coordinate.values.tolist()
    if axis not in point and len(values) == 1:
        return 0
    for candidates in (values, labels):
        if axis in point and point[axis] in candidates:
            return candidates.index(point[axis])
    raise InputError(f"Give {axis} one of its values in this study: {', '.join(map(str, labels))}.")
