"""Where a screen's blocks come from: the store, threads of this process, or an executor."""

import hashlib
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from depbench.core.detector import Detector
from depbench.core.null_scheme import NullScheme
from depbench.core.validation import Array
from depbench.inference.schemes import scheme_for
from depbench.inference.screening.blocks import Block
from depbench.inference.screening.method import Method
from depbench.inference.screening.sequential import Rest
from depbench.inference.screening.sweep import Arrays, Strongest, settled, swept
from depbench.inference.screening.threads import Workers, workers
from depbench.resampling.detector_calls import is_built_in
from depbench.support.progress import Progress

if TYPE_CHECKING:
    from depbench.harness.store.stored_blocks import StoredBlocks

_Answers = Generator[tuple[int, Arrays] | None, None, None]
"""Blocks by their numbers as they finish, and None now and then while waiting."""
_SPOT_COLUMNS = 16  # On each side of the pairs by which a user's detector is recognised.
_MOST_AT_ONCE = 12  # Blocks in this process, of which each takes about 100 MB.


@dataclass
class BlockRun:
    """One screen's work. Its answer is the same wherever each block was computed."""

    method: Method
    whole: Block
    keep: int
    workers: Workers
    store: Path | None = None
    executor: Executor | None = None

    def __post_init__(self) -> None:
        self._blocks, self.strongest = self.whole.parts(), Strongest(self.keep, self.method)

    def tested(self) -> tuple[Array, Rest]:
        """The kept pairs with their final p-values, and the p-values of the others."""
        self._sweep()
        kept, rest = self.strongest.result()
        if len(going := np.flatnonzero(kept["bounded"])):
            if not (found := self._load(last := len(self._blocks))):
                found = settled(self.method, self.workers, self.whole.columns, kept, rest)
                self._save(last, found)
            kept["pvalue"][going], kept["bounded"] = found["pvalues"], False
            kept["bounded"][going[found["unfinished"]]] = True
        return kept, rest

    def _sweep(self) -> None:
        waiting = []
        for number in range(len(self._blocks)):
            if found := self._load(number):
                self.strongest.add(found)
            else:
                waiting.append(number)
        total, work = self.whole.size, sum(self._blocks[k].size for k in waiting)
        started = time.monotonic()

        def seconds_left() -> float | None:
            done = bar.done - (total - work)
            return (time.monotonic() - started) * (work - done) / done if done else None

        shown = self.workers.progress and (len(self._blocks) > 1 or bool(self.executor))
        bar = Progress(title := f"{total:,} pairs", total, show=shown)
        bar.done = total - work

        def held_up(reason: str) -> None:
            bar.description = f"{title}, {reason}"

        new = self._on_executor(waiting, held_up) if self.executor else self._on_threads(waiting)
        with bar, closing(new):
            for answer in new:
                if answer:
                    self._save(*answer)
                    self.strongest.add(answer[1])
                    bar.description = title
                bar.advance(self._blocks[answer[0]].size if answer else 0, forecast=seconds_left)

    def _on_threads(self, waiting: list[int]) -> _Answers:
        """A few blocks take turns with all the threads, and many get one each."""
        pool = self.workers
        if len(self._blocks) > 1:
            pool = replace(pool, progress=False)
        many = pool.jobs > 1 and len(waiting) >= 2 * min(pool.jobs, _MOST_AT_ONCE)
        shared = self.method.full and self.method.full.all_fit and not self.method.given
        room = threading.Semaphore(_MOST_AT_ONCE)

        def compute(number: int) -> tuple[int, Arrays]:
            with room:
                block, floor = self._blocks[number], self.strongest.floor
                block = block if shared else block.detached()
                return number, swept(self.method, pool.serial() if many else pool, block, floor)

        yield from (pool.map if many else map)(compute, waiting)

    def _on_executor(self, waiting: list[int], notify: Callable[[str], None]) -> _Answers:
        from depbench.harness.remote_calls import RemoteCalls

        assert self.executor
        method = self.method
        calls = RemoteCalls(self.executor, [method.detector, method.scheme], "the screen", notify)
        rest = {k: v for k, v in vars(method).items() if k not in ("detector", "scheme", "full")}
        call = partial(calls.call, _in_worker, rest)
        known = calls.known(call(_statistics, self._spots), self._spot_statistics)
        try:
            yield from calls.results(
                waiting,
                lambda k: call(swept, self._blocks[k].detached(), self.strongest.floor),
                known,
            )
        except ConnectionError as error:
            advice = "Run it again to resume." if self.store else "With a store, it would resume."
            raise ConnectionError(f"The screen is unfinished: {error}. {advice}") from error

    @cached_property
    def _spots(self) -> Block:
        """A few pairs from all over the table, whose statistics show what no key or version can."""
        first, second = self.whole.first, self.whole.second
        spread = (each[:: -(-len(each) // _SPOT_COLUMNS)] for each in (first, second))
        return self.whole.between(*spread).detached()

    def _spot_statistics(self) -> Array:
        return _statistics(self.method, self.workers, self._spots)

    def _load(self, number: int) -> Arrays | None:
        return self._stored.load(number) if self._stored else None

    def _save(self, number: int, found: Arrays) -> None:
        if self._stored:
            self._stored.save(number, found)

    @cached_property
    def _stored(self) -> "StoredBlocks | None":
        if self.store is None:
            return None
        from depbench.harness.store.stored_blocks import StoredBlocks

        method, whole, content = self.method, self.whole, hashlib.sha256()
        arrays = [whole.columns.values, whole.first, whole.second, *method.layout]
        arrays += [method.given.view] if method.given else []
        if not is_built_in(method.detector):  # It may read files or variables that have changed.
            arrays.append(self._spot_statistics().astype(np.float32))
        for each in arrays:
            content.update(b"none" if each is None else repr(each.shape).encode() + each.tobytes())
        settings = (
            method.fdr,
            method.most,
            method.seed,
            whole.min_rows,
            self.keep,
            len(self._blocks),
        )
        kinds = whole.columns.levels, method.given and method.given.kinds, whole.mirrored
        content.update(repr((settings, kinds)).encode(errors="backslashreplace"))
        use = "screen given z" if method.given else "screen"
        return StoredBlocks(self.store, use, method.detector, method.scheme, content.hexdigest())


def _statistics(method: Method, pool: Workers, block: Block) -> Array:
    return replace(method, most=0).scored(block.columns, block.pairs(), pool).pairs.forward


def _in_worker(
    detector: Detector,
    scheme: NullScheme,
    rest: dict[str, Any],
    work: Callable[..., Any],
    *data: Any,
) -> Any:
    """Rebuild the method. A built-in scheme is known by its identity, which pickling loses."""
    with workers(1, progress=False) as pool:
        return work(Method(detector, scheme_for(scheme, None)[0], **rest), pool, *data)
