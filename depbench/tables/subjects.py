"""Telling a column of repeated subjects from the ordinary categories of a table."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from depbench.core.validation import Array
from depbench.tables.column_parsing import as_texts
from depbench.tables.table import Table

_SUBJECT = (
    "subject|subj|sub|participant|patient|person|individual|respondent|volunteer|donor|user"
    "|customer|client|student|pupil|employee|player|athlete|household|mouse|rat|chick|animal"
)
_CATEGORY = re.compile(
    r"\b(species|genus|breed|variety|class|category|type|kind|label|rating|grade|level|score|rank"
    r"|status|treatment|condition|arm|dose|sex|gender|age|year|quarter|month|week|day|date|hour"
    r"|time|period|season|wave|visit|trial|item|question|region|state|country|product|model)s?\b"
)
_NAMES_SUBJECT = re.compile(rf"({_SUBJECT})s?( ?(id|no|nr|num|number|code|name|key))?|id")
_NAMES_ID = re.compile(r".* (id|uu?id)|id .*|[psu]id|.*subj(ect)?id")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CODE = re.compile(r"([^\W\d]+[-_ ]?)\d+")
_FEWEST_NAMED, _FEWEST_OTHER = 5, 10
_LEVEL = 0.01


def labels(table: Table, position: int) -> pd.Series:
    """A column as names of groups, with its missing cells empty."""
    cells = table.cells.iloc[:, position]
    if cells.dtype.kind != "O":
        return table.values(position)
    texts = as_texts(cells)
    return texts.mask(texts.isin(table.options.missing))


def repeated_subjects(table: Table) -> Iterator[pd.Series]:
    """The columns that plainly name subjects, by their name or their codes, and repeat them."""
    for at, (name, dtype) in enumerate(table.cells.dtypes.items()):
        words = " ".join(_WORD.findall(str(name))).lower()
        is_subject, is_id = _NAMES_SUBJECT.fullmatch(words), _NAMES_ID.fullmatch(words)
        if _CATEGORY.search(words) or not (is_subject or is_id or dtype.kind == "O"):
            continue
        column = labels(table, at)
        distinct = column.dropna().unique()
        if not _FEWEST_NAMED <= len(distinct) <= 0.9 * column.count():
            continue
        if dtype.kind == "f" and (distinct % 1).any():
            continue
        # "Subject" may also be mathematics or history, and "animal" a cat or a dog.
        are_words = all(str(each).isalpha() and len(each) > 3 for each in distinct)
        is_enough = len(distinct) >= _FEWEST_OTHER or (is_subject and not are_words)
        if is_enough and (is_subject or is_id or _are_codes(distinct)):
            yield column


def follows(frame: pd.DataFrame, subjects: pd.Series) -> Array:
    """For each column, whether its ranks differ between subjects by far more than chance."""
    frame = frame.copy()
    for name, column in frame.select_dtypes("category").items():  # Its commonest label stands in.
        frame[name] = column == column.astype(object).value_counts().idxmax()
    ranks = frame.rank()[subjects.notna()]
    grouped = ranks.groupby(subjects)
    rows, count = ranks.count(), (grouped.count() > 0).sum()
    share = (ranks - grouped.transform("mean")).var() / ranks.var()
    with np.errstate(invalid="ignore"):  # Analysis of variance; NaN for a constant column.
        pvalues = scipy.special.betainc((rows - count) / 2, (count - 1) / 2, share.clip(0, 1))
    return np.asarray(pvalues < _LEVEL / frame.shape[1])


def _are_codes(distinct: Array) -> bool:
    """Whether all are one short prefix and a number, as S01 and S02 are."""
    matches = (_CODE.fullmatch(str(each)) for each in distinct)
    prefixes = {each[1].lower().strip("-_ ") if each else None for each in matches}
    prefix = prefixes.pop()
    return not prefixes and bool(prefix and re.fullmatch(rf"[spu]|pt|id|{_SUBJECT}", prefix))
