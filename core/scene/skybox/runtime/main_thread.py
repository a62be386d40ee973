"""Runs the work of handlers on the main thread, and past a jammed write lock.

F12 calls its handlers on a thread of its own, which must not use bpy. It leaves the job here and
waits, while a timer on the main thread fetches it.

Blender 4 forbids scripts to write while a panel draws, with one flag for all threads that each
callback saves and restores. If F12's thread enters Cycles during a draw, it restores "forbidden"
for good. Then only operators and the callbacks of properties may write, so jobs run in a getter.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue

import bpy

Job = Callable[[], None]

# The main thread does not answer while it waits for the render to stop, as it does for an undo.
# Then Blender uses no processor time, which tells that apart from a slow redraw.
_IDLE_SECONDS = 2
_MOST_SECONDS = 60
_UNLOCK = "skysmith_unlock"

_waiting: SimpleQueue[tuple[Job, Future[None]]] = SimpleQueue()
_unlocking: list[Job] = []
# Unset without a window, where renders call their handlers on the thread that started them.
_is_installed = threading.Event()


def install() -> None:
    _is_installed.set()
    setattr(
        bpy.types.WindowManager,
        _UNLOCK,
        bpy.props.BoolProperty(get=_run_unlocked, options={"HIDDEN"}),
    )


def uninstall() -> None:
    _is_installed.clear()
    delattr(bpy.types.WindowManager, _UNLOCK)


def is_current() -> bool:
    return not _is_installed.is_set() or threading.current_thread() is threading.main_thread()


def run(job: Job) -> None:
    """Returns once the job is done, or has been given up."""
    if not is_current():
        _hand_over(job)
    elif _is_installed.is_set():
        _unlocking.append(job)
        getattr(bpy.data.window_managers[0], _UNLOCK)
    else:
        job()


def catch_up() -> None:
    """Returns once the main thread has finished whatever it was doing."""
    if not is_current():
        _hand_over(lambda: None, _IDLE_SECONDS / 5)


def run_waiting() -> None:
    while not _waiting.empty():
        job, done = _waiting.get()
        if done.set_running_or_notify_cancel():
            try:
                run(job)
            finally:
                done.set_result(None)


def _run_unlocked(_manager: object) -> bool:
    """Blender prints what this raises, and the caller goes on."""
    if _unlocking:
        _unlocking.pop()()
    return True


def _hand_over(job: Job, patience: float = _IDLE_SECONDS) -> None:
    done: Future[None] = Future()
    _waiting.put((job, done))
    for _ in range(round(_MOST_SECONDS / patience)):
        used = time.process_time()
        if wait([done], patience).done or time.process_time() - used < patience / 50:
            break
    if not done.cancel():
        done.result()
