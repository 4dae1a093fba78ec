"""The record of how results were made, which is saved with them."""

import os
import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from depbench import __version__

_version = cache(version)


def provenance_of(study: Mapping[str, Any]) -> dict[str, Any]:
    """What a reader needs to know of how results were made."""
    names = "numpy", "scipy", "numba", "hyppo", "dcor"
    libraries = {name: _version(name) for name in names if find_spec(name)}
    # Results get published, so neither the host's name nor the user's is recorded.
    machine = {"system": platform.system(), "architecture": platform.machine()}
    return {
        "study": dict(study),
        "versions": {"depbench": __version__, "python": platform.python_version(), **libraries},
        "machine": machine | {"cores": os.cpu_count()},
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
    }
