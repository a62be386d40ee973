"""What is detected in the chosen files, shown in a dialog before they are imported."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Region, UILayout

from ..core.errors import SkysmithError
from ..core.worker import Worker
from .drawing import draw_text
from .long import POLL_SECONDS

if TYPE_CHECKING:
    from ..core.detection import Detection


class DetectionPreview:
    """A worker decodes the files, and a timer redraws the dialog once it has."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, str]] = []
        """Each with its icon."""
        self._question: object = None
        self._worker: Worker[Detection] | None = None
        self._popup: Region | None = None
        self._is_closed = False

    def ask(self, paths: list[str], overrides: dict[str, Any]) -> bool:
        """Start on these files, unless they are the last ones. Say whether they are new."""
        if self._is_closed or (paths, overrides) == self._question:
            return False
        self._stop()
        self._question, self.lines = (paths, overrides), []
        if not any(Path(path).is_file() for path in paths):
            return True
        try:
            from ..core.importing import detect

            self._worker = Worker(partial(detect, paths, **overrides))
        except SkysmithError as error:
            self.lines = [(str(error), "ERROR")]
        else:
            self.lines = [("Detecting...", "TIME")]
            bpy.app.timers.register(partial(self._poll, self._worker))
        return True

    def close(self) -> None:
        """The dialog is going, and its region with it. The redo panel needs no preview."""
        self._stop()
        self._popup, self._is_closed, self.lines = None, True, []

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def draw(self, context: bpy.types.Context, layout: UILayout | None) -> None:
        self._popup = context.region_popup
        if self.lines:
            box = layout.box()
            for text, icon in self.lines:
                draw_text(box, text, _width(context) - 20, icon)

    def _poll(self, worker: "Worker[Detection]") -> float | None:
        if worker is not self._worker:
            return None
        if not worker.is_done():
            return POLL_SECONDS
        try:
            found = worker.result()
        except SkysmithError as error:
            self.lines = [(str(error), "ERROR")]
        else:
            verdict = f"{found.spec.label} ({found.confidence:.0%} sure)"
            self.lines = [(verdict, "CHECKMARK"), *((reason, "DOT") for reason in found.reasons)]
        if self._popup:
            self._popup.tag_redraw()
            self._popup.tag_refresh_ui()
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "FILE_BROWSER":
                    area.tag_redraw()
        return None


def _width(context: bpy.types.Context) -> float:
    if context.area and context.area.type == "FILE_BROWSER":
        return context.region.width
    return 300 * context.preferences.system.ui_scale  # Blender's own, for a dialog.
