"""What ``%load_ext depbench`` loads. It joins the magics to the commands that they pass on."""

from typing import Any

from depbench.cli import application
from depbench.jupyter.magics import DepbenchMagics


def load_ipython_extension(shell: Any) -> None:
    """Register the magics ``%depbench`` and ``%%depbench``. ``%load_ext depbench`` calls this.

    Parameters
    ----------
    shell : IPython.InteractiveShell
        The shell that gets the magics.

    Examples
    --------
    >>> from IPython import InteractiveShell
    >>> shell = InteractiveShell.instance()
    >>> db.load_ipython_extension(shell)
    >>> shell.find_cell_magic("depbench") is not None
    True
    """
    shell.register_magics(DepbenchMagics(shell, application()))
