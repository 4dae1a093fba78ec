"""Small, openly licensed data sets. README.md, beside them, gives each one's source and credit."""

from pathlib import Path


def path(name: str) -> Path:
    """Find one of the small data sets that come with depbench.

    Parameters
    ----------
    name : "penguins", "election" or "economy"
        Body measurements of 342 penguins, a survey of 944 voters, or 202 quarters of the economy
        of the United States. The README.md beside the files gives their sources and terms.

    Returns
    -------
    pathlib.Path
        The CSV file.

    Examples
    --------
    >>> pd.read_csv(depbench_datasets.path("penguins")).shape
    (342, 4)
    """
    return Path(__file__).with_name(f"{name}.csv")
