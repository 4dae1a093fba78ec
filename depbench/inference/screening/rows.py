"""The rows of a table that its screen uses, and with it the explorer's tests of one pair."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from depbench.inference import sort_key
from depbench.inference.copied_rows import original_rows
from depbench.inference.sampling import Layout, row_layout
from depbench.inference.schemes import scheme_for
from depbench.inference.screening.given_pairs import read_given
from depbench.registry.resolve import Entry
from depbench.resampling import repeated_rows
from depbench.resampling.auto import auto


class Rows(NamedTuple):
    layout: Layout
    sampling: Entry
    """The user's, or "independent" if the table only looks like a series because it is sorted."""
    preface: str
    """What the whole table showed. It goes before whatever else is assumed of the rows."""


def screened_rows(
    frame: pd.DataFrame, z: pd.DataFrame | None, sampling: Entry, time: Any, groups: Any
) -> Rows:
    """The rows in the order of time, less copies of whole rows and those that lack a label or z."""
    scheme, arrangement = scheme_for(sampling, groups)
    gaps = None if z is None else np.flatnonzero(np.isnan(read_given(z).view).any(axis=1))
    whole = frame if z is None else pd.concat([frame, z], axis=1)
    layout = row_layout([whole], len(frame), arrangement, time, groups, without=gaps)
    if scheme is not auto or layout.time is not None or layout.groups is not None:
        return Rows(layout, sampling, "")
    found = []
    if (kept := original_rows(whole)) is not None:
        found.append(repeated_rows.assumed(len(frame), len(kept)))
        layout, whole = layout._replace(rows=np.intersect1d(kept, layout.rows)), whole.iloc[kept]
    if (key := sort_key.table_key(whole)) is not None:
        found.append(sort_key.assumed(key))
        sampling = "independent"
    return Rows(layout, sampling, "; ".join([*found, "otherwise "]) if found else "")
