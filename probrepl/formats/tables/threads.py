"""Array operations release the interpreter's lock, so the parts of a long job can share the cores."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_HELPERS = max(1, min(4, os.cpu_count() or 1) - 1)


def in_threads(function: Callable[[T], U], parts: Iterable[T]) -> Iterator[U]:
    """`map`, a few parts ahead of the one that it gives. This thread takes one when the others are busy."""
    from concurrent.futures import Future, ThreadPoolExecutor

    waiting: deque[Future[U]] = deque()
    with ThreadPoolExecutor(_HELPERS) as helpers:
        for part in parts:
            if sum(not future.done() for future in waiting) <= _HELPERS:
                waiting.append(helpers.submit(function, part))
            else:
                waiting.append(Future())
                waiting[-1].set_result(function(part))
            while waiting and (waiting[0].done() or len(waiting) > 6 * _HELPERS):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def by_stretches(work: Callable[[slice], object], rows: int, stretch: int) -> None:
    """Do some work for each stretch of the rows."""
    stretches = [slice(start, start + stretch) for start in range(0, rows, stretch)]
    list(in_threads(work, stretches) if len(stretches) > 2 else map(work, stretches))
