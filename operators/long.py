"""Operators whose work may take a while: they show progress, and Esc cancels them."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Any

import bpy

from ..core import parallel
from ..core.errors import SkysmithError
from ..core.worker import Worker
from . import standby
from .base import SkysmithOperator, Status

Steps = Generator[Callable[[], Any] | None, Any, str | None]
"""Yields a job for a `Worker` and is sent its result, or yields None to pause."""
POLL_SECONDS = 0.02


class LongOperator(SkysmithOperator):
    """Scripts and the redo panel run the steps straight through; a user's click does not wait."""

    def steps(self) -> Steps:
        """The work, changing the scene only at its end. Returns what to tell the user."""
        raise NotImplementedError

    def warn(self, name: str, messages: Sequence[str]) -> None:
        for message in messages:
            self.report({"WARNING"}, f"{name}: {message}")

    def run(self, context: bpy.types.Context) -> str | None:
        result = None
        with closing(self.steps()) as steps:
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
        self._timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        outcome = self._advance(context)
        if outcome == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        # Other events are swallowed, so that the scene cannot change under the work.
        return self._advance(context) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        if not hasattr(self, "_task"):  # Blender also calls this when a dialog is dismissed.
            return
        self._task.stop()
        standby.expect_job()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def _advance(self, context: bpy.types.Context) -> Status:
        shown = self._task.status if self._task.has_begun else None
        try:
            self._task.advance()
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
        if self._task.status != shown:
            context.workspace.status_text_set(f"{self._task.status}    Esc to cancel")
        return {"RUNNING_MODAL"}


class Task:
    """Steps in progress. Its worker ends when it does."""

    def __init__(self, steps: Steps, status: str) -> None:
        self.status, self.has_begun, self._steps = status, False, steps
        self._worker: Worker[Any] | None = None

    def advance(self) -> None:
        """Take the next step, unless a job is still running. The end is a StopIteration."""
        if self._worker and not self._worker.is_done():
            if self._worker.progress:
                self._show(*self._worker.progress)
            return
        self.has_begun = True
        with parallel.listening(self._show):
            job = self._steps.send(self._worker.result() if self._worker else None)
        self._worker = Worker(job) if job else None

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._steps.close()

    def _show(self, stage: str, done: float) -> None:
        self.status = f"{stage}: {done:.0%}"
