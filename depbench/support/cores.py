"""How much of the machine this process may use."""

import os

import psutil


def usable_cores() -> int:
    """The cores that it may run on, which a batch system can make fewer than there are."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
