"""Operators whose work may take a while: they show progress, and Esc cancels them."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import bpy

from ..core import parallel
from ..core.errors import SkysmithError
from .base import SkysmithOperator, Status

Steps = Generator[Callable[[], Any] | None, Any, str | None]
"""Yields work that needs no Blender data and is sent its result, or yields None to pause."""
QUICK_SECONDS = 0.2


class CancelledError(Exception):
    """The user pressed Esc."""


class LongOperator(SkysmithOperator):
    """Scripts and the redo panel run the steps straight through; a user's click does not wait."""

    def steps(self) -> Steps:
        """The work, changing the scene only at its end. Returns what to tell the user."""
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> str | None:
        steps, result = self.steps(), None
        while True:
            try:
                job = steps.send(result)
            except StopIteration as end:
                return end.value
            result = job() if job else None

    def execute(self, context: bpy.types.Context) -> Status:
        if bpy.app.background or not self.options.is_invoke or self.options.is_repeat:
            return super().execute(context)
        self._task = Task(self.steps(), self.bl_label)
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        outcome = self._advance(context, QUICK_SECONDS)
        if outcome == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        # Other events are swallowed, so that the scene cannot change under the work.
        return self._advance(context, 0) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        if not hasattr(self, "_task"):  # Blender also calls this when a dialog is dismissed.
            return
        self._task.stop()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def _advance(self, context: bpy.types.Context, patience: float) -> Status:
        try:
            self._task.advance(patience)
        except BaseException as ending:
            self.cancel(context)
            if not isinstance(ending, StopIteration | SkysmithError):
                raise
            is_done = isinstance(ending, StopIteration)
            if ending.args and ending.args[0]:
                self.report({"INFO" if is_done else "ERROR"}, str(ending))
            for area in context.screen.areas:
                area.tag_redraw()
            return {"FINISHED" if is_done else "CANCELLED"}
        context.workspace.status_text_set(f"{self._task.status}    Esc to cancel")
        return {"RUNNING_MODAL"}


class Task:
    """Steps in progress. Its thread ends when it does."""

    def __init__(self, steps: Steps, status: str) -> None:
        self.status, self._steps = status, steps
        self._pool, self._is_stopped = ThreadPoolExecutor(1), threading.Event()
        self._job: Future[Any] | None = None

    def advance(self, patience: float) -> None:
        """Go on to a pause, or a job that outlasts `patience`. The end is a StopIteration."""
        while self._job is None or wait([self._job], patience).done:
            result, self._job = self._job and self._job.result(), None
            job = self._listened(self._steps.send, result)
            if job is None:
                return
            self._job = self._pool.submit(self._listened, job)

    def stop(self) -> None:
        self._is_stopped.set()
        self._pool.shutdown()
        self._steps.close()

    def _listened(self, function: Callable[..., Any], *arguments: Any) -> Any:
        def listen(stage: str, done: float) -> None:
            if self._is_stopped.is_set():
                raise CancelledError
            self.status = f"{stage}: {done:.0%}"

        with parallel.listening(listen):
            return function(*arguments)
