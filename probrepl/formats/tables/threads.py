"""Array operations release the interpreter's lock, so the parts of a long job can share the cores."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_THREADS = min(4, os.cpu_count() or 1)


def in_threads(function: Callable[[T], U], parts: Iterable[T]) -> Iterator[U]:
    """`map`, which takes only a few parts ahead of the one that it gives."""
    from concurrent.futures import Future, ThreadPoolExecutor

    waiting: deque[Future[U]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for part in parts:
            waiting.append(pool.submit(function, part))
            if len(waiting) > 2 * _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def by_stretches(work: Callable[[slice], object], rows: int, stretch: int) -> None:
    """Do some work for each stretch of the rows."""
    stretches = [slice(start, start + stretch) for start in range(0, rows, stretch)]
    list(in_threads(work, stretches) if len(stretches) > 2 else map(work, stretches))
