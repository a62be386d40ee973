"""The only module that starts threads, and how long work reports progress and is cancelled."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
Listener = Callable[[str, float], None]
"""Hears the name of a stage and how much of it is done. It cancels the work by raising."""

# NumPy's short calls each hold the interpreter's lock for a while, so more threads only queue.
THREADS = min(os.cpu_count() or 1, 8)

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of this thread's work to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, done: float) -> None:
    if listener := _listener.get():
        listener(stage, done)


def parallel_map(
    stage: str, function: Callable[[T], R], items: Sequence[T], threads: int = THREADS
) -> list[R]:
    """`function` of each item, on threads that end with the call."""
    if len(items) == 1:
        report(stage, 0)
        return [function(items[0])]
    pool = ThreadPoolExecutor(threads)
    try:
        results = []
        for result in pool.map(function, items):
            results.append(result)
            report(stage, len(results) / len(items))
        return results
    finally:
        pool.shutdown(cancel_futures=True)


def pipeline(consume: Callable[[T], object], items: Iterable[T]) -> None:
    """Consume each item in order on a second thread, while this one makes the next."""
    pool = ThreadPoolExecutor(1)
    try:
        pending: deque[Future[object]] = deque()
        for item in items:
            pending.append(pool.submit(consume, item))
            del item  # Or it would stay in memory while the next one is made.
            if len(pending) > 1:
                pending.popleft().result()
        for future in pending:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
