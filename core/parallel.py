"""The only module that starts threads, and how long work reports progress and is cancelled."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
Listener = Callable[[str, float], None]
"""Hears the name of a stage and how much of it is done. It cancels the work by raising."""

# A farm's job may be confined to some of a machine's cores.
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
MOST_THREADS = 16
"""NumPy's short calls each hold the interpreter's lock for a while, so more would only queue."""

Lock = threading.Lock

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_lanes = 1


def lanes() -> int:
    """How many processes of ours are at work side by side."""
    return _lanes


def thread_count() -> int:
    return min(-(-CORES // _lanes), MOST_THREADS)


@contextmanager
def sharing_cores(count: int) -> Iterator[None]:
    """In here, this process is one of `count`, and starts threads only for its share of cores."""
    global _lanes
    _lanes = count
    try:
        yield
    finally:
        _lanes = 1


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


def step(stage: str, start: float, end: float) -> AbstractContextManager[None]:
    """Whatever is reported in here is shown as this stretch of a longer stage."""
    outer = _listener.get() or (lambda _stage, _done: None)
    return listening(lambda _stage, done: outer(stage, start + done * (end - start)))


def parallel_map(
    stage: str, function: Callable[[T], R], items: Sequence[T], threads: int | None = None
) -> list[R]:
    """`function` of each item, on threads that end with the call."""
    if len(items) == 1:
        report(stage, 0)
        return [function(items[0])]
    threads = threads or thread_count()
    if threads == 1:
        results = []
        for number, item in enumerate(items):
            with step(stage, number / len(items), (number + 1) / len(items)):
                results.append(function(item))
            report(stage, len(results) / len(items))
        return results
    pool, is_abandoned = ThreadPoolExecutor(threads), threading.Event()

    def stop_if_abandoned(_stage: str, _done: float) -> None:
        if is_abandoned.is_set():
            raise CancelledError

    def call(item: T) -> R:
        with listening(stop_if_abandoned):
            return function(item)

    try:
        results = []
        for result in pool.map(call, items):
            results.append(result)
            report(stage, len(results) / len(items))
        return results
    finally:
        is_abandoned.set()
        pool.shutdown(cancel_futures=True)


def map_rows(stage: str, function: Callable[[Any], R], pixels: Any) -> list[R]:
    """`function` of each band of an array's rows. A band fits the cache."""
    step = max(2**22 * len(pixels) // pixels.nbytes, 1)
    bands = [pixels[top : top + step] for top in range(0, len(pixels), step)]
    return parallel_map(stage, function, bands)


def pipeline(consume: Callable[[T], object], items: Iterable[T]) -> None:
    """Consume each item in order on a second thread, while this one makes the next."""
    if thread_count() == 1:
        deque(map(consume, items), maxlen=0)
        return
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


def at_end_of_input(callback: Callable[[], None]) -> None:
    """For a worker process only: call back from a thread once standard input is closed."""
    # On Windows, a pending read of the standard handle blocks libraries that are being loaded.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        callback()

    threading.Thread(target=watch, daemon=True).start()
