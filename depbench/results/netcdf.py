"""Datasets as the groups of one NetCDF file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from depbench.core.files import replacing

_MOSTLY_CONSTANT = {name: {"zlib": True, "complevel": 1} for name in ("status", "reason")}


def write_groups(
    path: str | os.PathLike[str], provenance: str, datasets: Mapping[str, xr.Dataset]
) -> None:
    root = xr.Dataset(attrs={"provenance": provenance})
    tree = xr.DataTree(root, {k: xr.DataTree(v) for k, v in datasets.items()})
    encoding = {f"/{each}": _MOSTLY_CONSTANT for each in datasets}
    # HDF5 does not survive a full disk, so it writes to memory and Python to the file.
    with replacing(path) as temporary:
        temporary.write_bytes(tree.to_netcdf(engine="h5netcdf", encoding=encoding))


def read_groups(path: Path) -> tuple[str, dict[str, xr.Dataset]]:
    """What `write_groups` wrote. ``xarray.load_datatree`` finds the same, several times slower."""
    import h5py

    with h5py.File(path) as file:
        return file.attrs["provenance"], {name: _dataset(each) for name, each in file.items()}


def _dataset(group: Any) -> xr.Dataset:
    arrays, variables = dict(group.items()), {}
    names = {each.id: name for name, each in arrays.items()}
    for name, each in arrays.items():
        if b"not a netCDF variable" not in each.attrs.get("NAME", b""):  # Only a dimension.
            dims = [name] if each.is_scale else [names[dim[0].id] for dim in each.dims]
            values = each.asstr()[...].astype(str) if each.dtype == object else each[...]
            variables[name] = dims, values, _attributes(each.attrs)
    return xr.decode_cf(xr.Dataset(variables, attrs=_attributes(group.attrs))).load()


def _attributes(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Without the format's own, which begin with a capital or an underscore."""
    ours = {name: stored[name] for name in stored if name[0].islower()}
    return {k: v.squeeze()[()] if isinstance(v, np.ndarray) else v for k, v in ours.items()}
