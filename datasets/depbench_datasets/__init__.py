"""Small, openly licensed data sets. README.md, beside them, gives each one's source and credit."""

from pathlib import Path


def path(name: str) -> Path:
    """The CSV file of ``penguins``, ``election`` or ``economy``."""
    return Path(__file__).with_name(f"{name}.csv")
