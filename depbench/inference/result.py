"""What the results of a test and of an order estimate share."""

import base64
import html
import io
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(ABC):
    detector: str
    """The detector's selector."""
    n: int
    """The rows that were used."""
    dropped: int
    """The rows that were left out for a missing value."""

    title: ClassVar[str]
    _for_plots: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def plot(self) -> "Figure": ...

    @abstractmethod
    def _findings(self) -> dict[str, str]: ...

    def describe(self) -> dict[str, str]:
        """Put the result into words, as printing it does.

        Returns
        -------
        dict
            The text of each line, by its label.
        """
        dropped = f", {self.dropped:,} dropped for missing values" if self.dropped else ""
        return {"detector": self.detector, **self._findings(), "rows": f"{self.n:,} used{dropped}"}

    def to_dict(self) -> dict[str, Any]:
        """Give the result in plain Python types, ready for JSON.

        Returns
        -------
        dict
            The attributes by name, without the arrays that only the plot needs.
        """
        names = [each.name for each in fields(self) if each.name not in self._for_plots]
        return {name: np.asarray(getattr(self, name)).tolist() for name in names}

    def __repr__(self) -> str:
        lines = self.describe()
        width = max(map(len, lines))
        return "\n".join([self.title, *(f"  {key:{width}}  {text}" for key, text in lines.items())])

    def _repr_html_(self) -> str:
        cell = 'style="text-align:left"'
        rows = "".join(
            f"<tr><th {cell}>{key}</th><td {cell}>{html.escape(text)}</td></tr>"
            for key, text in self.describe().items()
        )
        figure, picture = self.plot(), io.BytesIO()
        figure.savefig(picture, format="png", dpi=150)
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{self.title}</b><table>{rows}</table>'
            f'<img src="{source}" alt="{self.title}" width="{figure.get_figwidth() * 96:.0f}">'
            "</div>"
        )
