"""The rows of a table that its screen uses, and with it the explorer's tests of one pair."""

from typing import Any

import numpy as np
import pandas as pd

from depbench.inference.copied_rows import original_rows
from depbench.inference.sampling import Layout, row_layout
from depbench.inference.schemes import scheme_for
from depbench.inference.screening.given_pairs import read_given
from depbench.registry.resolve import Entry
from depbench.resampling import repeated_rows
from depbench.resampling.auto import auto


def screened_rows(
    frame: pd.DataFrame, z: pd.DataFrame | None, sampling: Entry, time: Any, groups: Any
) -> tuple[Layout, str]:
    """The rows in the order of time, less copies of whole rows and those that lack a label or z.

    The text tells of any copies, and goes before whatever else is assumed of the rows.
    """
    scheme, arrangement = scheme_for(sampling, groups)
    gaps = None if z is None else np.flatnonzero(np.isnan(read_given(z).view).any(axis=1))
    whole = frame if z is None else pd.concat([frame, z], axis=1)
    layout = row_layout([whole], len(frame), arrangement, time, groups, without=gaps)
    undeclared = scheme is auto and layout.time is None and layout.groups is None
    if not undeclared or (kept := original_rows(whole)) is None:
        return layout, ""
    copies = f"{repeated_rows.assumed(len(frame), len(kept))}; otherwise "
    return layout._replace(rows=np.intersect1d(kept, layout.rows)), copies
