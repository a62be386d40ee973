"""What is detected in the chosen files, shown in a dialog before they are imported."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
import bpy.utils.previews
from bpy.types import Region, UILayout

from ..core.errors import SkysmithError
from ..core.worker import Worker
from . import standby
from .drawing import draw_text
from .long import POLL_SECONDS

if TYPE_CHECKING:
    from ..core.importing.candidates import Preview

RANKS = ("FIRST", "SECOND", "THIRD", "FOURTH")


class DetectionPreview:
    """A worker decodes the files, and a timer redraws the dialog once it has."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, str]] = []
        """Each with its icon."""
        self.choices: list[tuple[str, int]] = []
        """Each reading's label and the icon that shows it."""
        self._icons: Any = None
        self._question: object = None
        self._worker: Worker[Preview] | None = None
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
            from ..core.importing.candidates import preview

            self._worker = Worker(partial(preview, paths, **overrides))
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
        if self._icons is not None:
            bpy.utils.previews.remove(self._icons)
        self._worker, self._icons, self.choices = None, None, []

    def draw(self, context: bpy.types.Context, layout: UILayout | None, owner: Any) -> None:
        self._popup = context.region_popup
        if self.lines:
            box = layout.box()
            for text, icon in self.lines:
                draw_text(box, text, _width(context) - 20, icon)
            grid = box.grid_flow(row_major=True, columns=2, even_columns=True)
            for rank, (label, picture) in zip(RANKS, self.choices, strict=False):
                column = grid.column(align=True)
                column.template_icon(picture, scale=5.5)
                if len(self.choices) > 1:
                    column.prop_enum(owner, "candidate", rank, text=label, translate=False)

    def _show(self, preview: "Preview") -> None:
        from ..core.layouts import LAYOUTS
        from ..core.scene.world.images import set_preview

        found = preview.detection
        self.lines = [(found.verdict, "CHECKMARK" if found.is_sure else "QUESTION")]
        self.lines += [(reason, "DOT") for reason in found.reasons]
        self.lines += [(note, "INFO") for note in found.notes]
        if not found.is_sure:
            self.lines.append(("Pick the picture that looks right.", "INFO"))
        self._icons = bpy.utils.previews.new()
        for rank, one, pixels in zip(RANKS, found.choices, preview.pictures, strict=False):
            set_preview(self._icons.new(rank), pixels)
            label = (
                LAYOUTS[one.spec.layout].label if one is found else one.spec.compared_to(found.spec)
            )
            self.choices.append((label, self._icons[rank].icon_id))

    def _poll(self, worker: "Worker[Preview]") -> float | None:
        if worker is not self._worker:
            return None
        if not worker.is_done():
            return POLL_SECONDS
        try:
            self._show(worker.result())
        except SkysmithError as error:
            self.lines = [(str(error), "ERROR")]
        standby.expect_job()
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
