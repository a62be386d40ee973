"""Drawing that dialogs and panels share."""

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import UILayout


def draw(layout: UILayout | None, owner: object, *names: str) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    for name in names:
        if name == "size" and hasattr(owner, "is_size_automatic"):
            row = layout.row(heading="Size")
            row.prop(owner, "is_size_automatic")
            if not owner.is_size_automatic:
                layout.prop(owner, name, text=" ")
        else:
            layout.prop(owner, name)


def draw_text(layout: UILayout | None, text: str, width: float, icon: str = "NONE") -> None:
    """A label that wraps. `width` is in pixels."""
    letters = width / (6.5 * bpy.context.preferences.system.ui_scale) - 5 - 3 * (icon != "NONE")
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 12))):
        shown = "BLANK1" if number and icon != "NONE" else icon
        column.label(text=line, icon=shown, translate=False)  # type: ignore[arg-type]


def draw_files(layout: UILayout | None, paths: Sequence[Path], most: int = 12) -> None:
    """The files that an export will write. Those that exist are red."""
    column = layout.box().column(align=True)
    for path in paths[:most]:
        row = column.row()
        row.alert = os.path.lexists(path)
        row.label(text=path.name, icon="ERROR" if row.alert else "FILE", translate=False)
    if len(paths) > most:
        column.label(text=f"and {len(paths) - most} more", icon="BLANK1")
