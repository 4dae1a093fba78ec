"""The public boundary: whatever users pass becomes finite, read-only 2-D floats."""

from collections.abc import Mapping
from numbers import Integral, Number
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from depbench.core.errors import InputError, unknown

Array: TypeAlias = NDArray[Any]
NanPolicy: TypeAlias = Literal["raise", "omit"]


def as_variables(given: Mapping[str, Any], *, allow_missing: bool = False) -> dict[str, Any]:
    """Views with the same rows, under the names of the variables."""
    views = {k: as_view(each, k, allow_missing=allow_missing) for k, each in given.items()}
    first, *others = views
    for name in others:
        if len(views[first]) != len(views[name]):
            raise InputError(
                f"{first} has {len(views[first]):,} rows and {name} has {len(views[name]):,}. "
                "Rows are paired samples, so both need the same number."
            )
        check_row_labels(given[first], given[name], (first, name))
    return views


def complete_sample(x: Any, y: Any, nan_policy: NanPolicy) -> tuple[Array, Array, Array]:
    """Two views without missing values, and the rows that were dropped to get them."""
    views, gaps = complete_variables({"x": x, "y": y}, nan_policy)
    return views["x"], views["y"], gaps


def complete_variables(
    given: Mapping[str, Any], nan_policy: NanPolicy
) -> tuple[dict[str, Array], Array]:
    """Named views without missing values, and the rows that were dropped to get them."""
    if nan_policy not in get_args(NanPolicy):
        raise unknown("nan_policy", nan_policy, get_args(NanPolicy))
    views = as_variables(given, allow_missing=nan_policy == "omit")
    if nan_policy == "raise":
        return views, np.empty(0, np.int64)
    missing = np.any([np.isnan(each).any(axis=1) for each in views.values()], axis=0)
    if missing.all():
        names = " or in ".join(views)
        raise InputError(f"Each of the {len(missing):,} rows has a missing value in {names}.")
    return {k: read_only(each[~missing]) for k, each in views.items()}, np.flatnonzero(missing)


def as_view(data: Any, name: str, *, allow_missing: bool = False) -> Array:
    """One variable or data set as an array of shape (n, dim); missing values become NaN."""
    if hasattr(data, "iloc") and data.ndim == 2 and not _has_one_numpy_type(data):
        # A common type would round large integers, or turn every number into an object.
        columns = [_as_numbers(column, f"{name}[{key!r}]") for key, column in data.items()]
        array = np.column_stack(columns)
    else:
        array = _as_numbers(data, name)
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(
            f"{name} has shape {np.shape(data)}; it needs at least one row, and shape (n,) or "
            "(n, columns) with a sample in each row."
        )
    array = np.ascontiguousarray(array.reshape(len(array), -1))
    if (bad := np.isinf(array) if allow_missing else ~np.isfinite(array)).any():
        row, column = np.argwhere(bad)[0]
        missing = not np.isinf(array[row, column])
        what = "a missing value (NaN)" if missing else "an infinite value"
        option = ', or pass nan_policy="omit"' if missing else ""
        where = f"row {row}" + (f", column {column}" if array.shape[1] > 1 else "")
        raise InputError(
            f"{name} has {what} in {where} (counting from 0). Drop or fill such rows first{option}."
        )
    return read_only(array)


def as_generator(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng={rng!r} is not a non-negative whole number, a NumPy Generator or None."
        ) from None


def as_count(value: Any, name: str, low: int, high: int) -> int:
    """An option that must be a whole number from ``low`` to ``high``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name}={value!r} is not a whole number from {low:,} to {high:,}.")
    return int(value)


def duration_unit(durations: Array) -> str:
    """The unit in which durations are analysed: "days" if any exceeds three, or else "hours"."""
    return "days" if (abs(durations) > np.timedelta64(3, "D")).any() else "hours"


def in_utc(dates: Any) -> Any:
    """Python's dates as a DatetimeIndex."""
    import pandas as pd

    try:
        return pd.to_datetime(dates, utc=True)
    except pd.errors.OutOfBoundsDatetime:  # pandas 2 counts nanoseconds, from 1677 to 2262.
        return pd.DatetimeIndex(dates, dtype="datetime64[us, UTC]")


def read_only(array: Array) -> Array:
    """A view that cannot be written to; the caller's own array stays as it was."""
    view = array.view()
    view.setflags(write=False)
    return view


def _has_one_numpy_type(frame: Any) -> bool:
    types = set(frame.dtypes)
    return len(types) <= 1 and all(isinstance(each, np.dtype) for each in types)


def _as_numbers(data: Any, name: str) -> Array:
    if np.ma.isMaskedArray(data):
        return np.where(np.ma.getmaskarray(data), np.nan, _as_numbers(data.data, name))
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError(f"The rows of {name} do not all have the same length.") from None
    if array.ndim == 0 or array.size == 0:
        return np.empty(0)
    kind = array.dtype.kind
    if kind == "f" and getattr(getattr(data, "dtype", None), "kind", kind) in "iu":
        # Nullable integers with a gap, which NumPy has just rounded to floats.
        return _from_objects(data.to_numpy(dtype=object), name)
    if kind == "m":
        return array / np.timedelta64(1, "D" if duration_unit(array) == "days" else "h")
    if kind == "M":
        # In microseconds where they suffice, whichever unit this version of pandas has chosen.
        usual = array.astype("M8[us]")
        array = usual if np.array_equal(usual, array, equal_nan=True) else array
        return _beside_gaps(array.view(np.int64), np.isnat(array))
    if kind in "iu":
        return _from_integers(array)
    if kind in "bfc":
        return array.astype(np.complex128 if kind == "c" else np.float64, copy=False)
    return _from_objects(np.asarray(data, dtype=object), name)


def _from_integers(array: Array) -> Array:
    """Floats hold 53 bits, so larger integers (time stamps) are counted from their least."""
    if max(-int(array.min()), int(array.max())) > 2**53:
        array = array - array.min(axis=0)
        if array.dtype.kind == "i":  # The difference may have wrapped around, but fits unsigned.
            array = array.view(np.uint64)
    return array.astype(np.float64)


def _beside_gaps(integers: Array, missing: Array) -> Array:
    """Integers as floats, with NaN in the gaps. Meanwhile a value of its column fills each gap."""
    fill = np.take_along_axis(integers, missing.argmin(axis=0, keepdims=True), axis=0)
    fill = np.where(missing.all(axis=0), 0, fill)
    return np.where(missing, np.nan, _from_integers(np.where(missing, fill, integers)))


def _from_objects(array: Array, name: str) -> Array:
    import pandas as pd

    missing = pd.isna(array)
    if pd.api.types.infer_dtype(array[~missing]) in ("datetime", "date"):
        times = in_utc(array.ravel()).tz_localize(None)
        return _as_numbers(times.to_numpy().reshape(array.shape), name)
    for index, value in np.ndenumerate(array):
        if not missing[index] and not isinstance(value, Number | np.bool_):
            what = "the text" if isinstance(value, str) else "the object"
            raise InputError(
                f"{name} has {what} {value!r} in row {index[0]} (counting from 0); "
                "only numbers can be analysed."
            )
    if all(isinstance(value, Integral) for value in array[~missing]):
        return _beside_gaps(array, missing)
    numbers = np.where(missing, np.nan, array).astype(np.complex128)
    return numbers if numbers.imag.any() else numbers.real


def check_row_labels(x: Any, y: Any, names: tuple[str, str]) -> None:
    """Refuse labels that pair the rows otherwise than their positions do."""
    first, second = row_labels(x), row_labels(y)
    if first is None or second is None or first.equals(second):
        return
    if first.isin(second).any():
        a, b = names
        raise InputError(
            f"{a} and {b} share row labels, but in a different order or with different gaps. To "
            f"pair the rows by label, use {a}.align({b}, join='inner', axis=0), or "
            f"xarray.align({a}, {b}). To pair them by position, use {b}.to_numpy()."
        )


def row_labels(data: Any) -> Any:
    """The index of a pandas object, or of an xarray's first dimension; None if there is none."""
    if hasattr(data, "iloc"):
        return data.index
    return data.indexes.get(data.dims[0]) if hasattr(data, "indexes") else None
