"""Lets handlers and timers change data: on the main thread, and past a jammed write lock.

Blender 4 forbids scripts to write while a panel draws, with one flag for all threads that each
callback saves and restores. If F12's thread enters Cycles during a draw, it restores "forbidden"
for good. Then only operators and the callbacks of properties may write, so jobs run in a getter.
"""

import queue
import threading
from collections.abc import Callable

import bpy

Job = Callable[[], None]

# The main thread does not answer while it waits for the render to stop.
_PATIENCE_SECONDS = 5

_posted: queue.SimpleQueue[Job] = queue.SimpleQueue()
_unlocking: list[Job] = []


def install() -> None:
    getter = bpy.props.BoolProperty(get=_run_unlocked, options={"HIDDEN"})
    bpy.types.WindowManager.skysmith_unlock = getter


def uninstall() -> None:
    del bpy.types.WindowManager.skysmith_unlock


def run(job: Job) -> None:
    """Returns once the job is done. F12 calls handlers on its own thread, where writes race."""
    if bpy.app.background:
        job()
    elif _is_main():
        _unlocking.append(job)
        _ = bpy.data.window_managers[0].skysmith_unlock
    else:
        _hand_over(job)


def post(job: Job) -> None:
    """As `run`, but another thread does not wait."""
    if _is_main():
        run(job)
    else:
        _posted.put(job)


def run_posted() -> None:
    while not _posted.empty():
        run(_posted.get())


def _is_main() -> bool:
    return threading.current_thread() is threading.main_thread()


def _run_unlocked(_manager: object) -> bool:
    """Blender prints what this raises, and the caller goes on."""
    if _unlocking:
        _unlocking.pop()()
    return True


def _hand_over(job: Job) -> None:
    claim, done = threading.Lock(), threading.Event()

    def run_once() -> None:
        if claim.acquire(blocking=False):
            try:
                job()
            finally:
                done.set()

    _posted.put(run_once)
    if not done.wait(_PATIENCE_SECONDS):
        run_once()
        done.wait()
