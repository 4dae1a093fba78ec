"""What a reader needs to know of how results were made."""

import os
import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from depbench import __version__


def provenance(study: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "study": dict(study),
        "versions": _versions(),
        # Results get published, so neither the host's name nor the user's is recorded.
        "machine": {
            "system": platform.system(),
            "architecture": platform.machine(),
            "cores": os.cpu_count(),
        },
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
    }


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "hyppo", "dcor")}
    return {"depbench": __version__, "python": platform.python_version(), **libraries}
