"""Saving and opening datasets as the groups of one NetCDF file, through xarray.

xarray's netcdf4 engine is about three times as fast as its h5netcdf engine, which is used only
for the group names that the NetCDF C library refuses.
"""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import xarray as xr

from depbench.support.atomic_write import replacing

Opened = TypeVar("Opened")
_MOSTLY_CONSTANT = ("status", "reason")
_COMPRESSED = {"zlib": True, "complevel": 1}
_MAX_NAME_BYTES = 255


def write_groups(
    path: str | os.PathLike[str], provenance: str, datasets: Mapping[str, xr.Dataset]
) -> None:
    """Save each dataset as a group. If that fails, any earlier file at ``path`` stays whole."""
    groups = {name: xr.DataTree(dataset) for name, dataset in datasets.items()}
    # A file made in memory lists its groups alphabetically, so their order is saved as well.
    root = xr.Dataset(attrs={"provenance": provenance, "groups": json.dumps(list(groups))})
    tree = xr.DataTree(root, groups)
    encoding = {
        group.path: {name: _COMPRESSED for name in _MOSTLY_CONSTANT if name in group}
        for group in tree.children.values()
    }
    # HDF5 does not survive a full disk, so it writes to memory and Python to the file.
    content = tree.to_netcdf(
        engine="netcdf4" if all(map(_is_netcdf_name, groups)) else "h5netcdf", encoding=encoding
    )
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def read_groups(path: Path) -> tuple[str, dict[str, xr.Dataset]]:
    """The provenance and the datasets that `write_groups` saved, loaded into memory."""
    with _open(xr.open_datatree, path) as tree:
        names = json.loads(tree.attrs["groups"]) if "groups" in tree.attrs else tree.children
        return tree.attrs["provenance"], {
            name: tree.children[name].to_dataset().load().drop_encoding() for name in names
        }


def holds_results(path: Path) -> bool:
    """Whether `write_groups` wrote this file."""
    try:
        with _open(xr.open_dataset, path) as root:
            return "format_version" in str(root.attrs.get("provenance"))
    except (OSError, ValueError, LookupError, RuntimeError):
        return False


def _open(opener: Callable[..., Opened], path: Path) -> Opened:
    try:
        return opener(path, engine="netcdf4")
    except OSError:  # The C library reads any group name, unless it is too long.
        return opener(path, engine="h5netcdf", phony_dims="access")


def _is_netcdf_name(name: str) -> bool:
    """Whether the C library stores this name unchanged. It refuses "<one>" and "-3 dB"."""
    return (
        re.fullmatch(r"\w(.*\S)?", name) is not None
        and unicodedata.is_normalized("NFC", name)
        and len(name.encode()) <= _MAX_NAME_BYTES
    )
