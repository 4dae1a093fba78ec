"""What the programs share that simulate a rate and write it into the manual."""

import argparse
import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from publishing import publish, table

RATES = ["What is counted", "Cases", "Trials each", "Mean", "Worst case"]
"""The header over the rows that `summary` makes."""


class Simulation:
    """One run of a program. With ``--share`` below 1 it is a rehearsal, which changes no page."""

    def __init__(self, description: str, parts: Sequence[str] = ()) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--share", type=float, default=1, help="of the trials to run")
        if parts:
            parser.add_argument("--part", choices=parts, help="run only this one")
        options = parser.parse_args()
        self.share = options.share
        self.parts = [each for each in parts if options.part in (None, each)]

    def trials(self, full: int) -> int:
        return math.ceil(self.share * full)

    def report(
        self, page: str, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]
    ) -> None:
        print(markdown := table(header, rows))
        if self.share >= 1:
            publish(page, name, markdown)


def summary(
    title: str, rates: Mapping[str, float], trials: int, worst: Callable[..., str] = max
) -> list[str]:
    """Print the rate of each case, and return a row with their mean and the worst of them."""
    print(title, *(f"  {name:48} {rate:.3f}" for name, rate in rates.items()), sep="\n", flush=True)
    name = worst(rates, key=rates.get)
    at_worst = f"{rates[name]:.3f} ({name})" if len(rates) > 1 else ""
    return [title, str(len(rates)), f"{trials:,}", f"{np.mean([*rates.values()]):.3f}", at_worst]
