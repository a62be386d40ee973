"""File > Import > Environment, and files dropped on Blender."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty

from ..core.errors import SkysmithError
from ..core.formats.extensions import READABLE
from ..core.scene.skybox import level_scene
from .base import Status
from .drawing import draw, draw_text
from .import_options import ChoosesFiles, ChoosesTexture, OverridesDetection
from .long import LongOperator, Steps
from .properties import ONCE, rotation_field

AUTO_DETECT_BYTES = 40 * 2**20
"""Larger files are not decoded on a mere click in the file browser."""


class SKYSMITH_OT_import_environment(
    ChoosesFiles, ChoosesTexture, OverridesDetection, LongOperator
):
    """Make any sky image the scene's world. Its layout is detected, and the old world is kept"""

    bl_idname = "skysmith.import_environment"
    bl_label = "Import Environment"

    rotation: rotation_field(options=ONCE)
    strength: FloatProperty(
        name="Strength",
        description="How brightly the sky shines",
        default=1,
        min=0,
        options=ONCE,
    )
    pack: BoolProperty(
        name="Pack Lat-long",
        description="Store a lat-long in the .blend file, as other textures always are",
        default=True,
    )
    inspect: BoolProperty(
        name="Detect Large Files",
        description="Read files of over 40 MB as soon as they are clicked, to show their layout",
        options={"HIDDEN"},
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Status:
        if not self.paths():
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        self.check(context)
        return context.window_manager.invoke_props_dialog(self, width=340, confirm_text="Import")

    def check(self, _context: bpy.types.Context) -> bool:
        """Blender calls this when the choice of file or an option changes."""
        question = self.paths(), self.overrides(), self.inspect
        if question == getattr(self, "_question", None):
            return False
        self._question, self._findings = question, _findings(*question)
        return True

    def draw(self, context: bpy.types.Context) -> None:
        findings = getattr(self, "_findings", [])
        if findings is None:
            self.layout.prop(self, "inspect", toggle=True)
        elif findings:
            is_browser = context.area and context.area.type == "FILE_BROWSER"
            box, width = self.layout.box(), context.region.width if is_browser else 340
            for text, icon in findings:
                draw_text(box, text, width - 20, icon)
        draw(self.layout, self, "texture", "size", "rotation", "strength", "pack")
        self.draw_overrides(self.layout)

    def steps(self) -> Steps:
        from ..core.scene.world import importing, preparing

        keywords = self.texture_keywords() | self.overrides()
        prepared = yield partial(preparing.from_files, self.paths(), **keywords)
        importing.install(level_scene(), prepared, self.rotation, self.strength, self.pack)
        return f"Imported {prepared.name}: {prepared.origin['detected']['label']}"


def _findings(
    paths: list[str], overrides: dict[str, Any], inspect: bool
) -> list[tuple[str, str]] | None:
    """Lines and their icons, or None if the files are too large to read unasked."""
    files = [Path(path) for path in paths if Path(path).is_file()]
    if not files:
        return []
    if not inspect and sum(file.stat().st_size for file in files) > AUTO_DETECT_BYTES:
        return None
    try:
        from ..core.importing import detect

        found = detect(paths, **overrides)
    except SkysmithError as error:
        return [(str(error), "ERROR")]
    verdict = f"{found.spec.label} ({found.confidence:.0%} sure)"
    return [(verdict, "CHECKMARK"), *((reason, "DOT") for reason in found.reasons)]


class SKYSMITH_FH_environment(bpy.types.FileHandler):
    bl_label = "Import as Environment"
    bl_import_operator = SKYSMITH_OT_import_environment.bl_idname
    bl_file_extensions = ";".join(READABLE)

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return bool(context.area and context.area.type in ("VIEW_3D", "OUTLINER"))


def _menu_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(
        SKYSMITH_OT_import_environment.bl_idname, text="Environment (.exr, .hdr, .png, ...)"
    )


_register, _unregister = bpy.utils.register_classes_factory(
    (SKYSMITH_OT_import_environment, SKYSMITH_FH_environment)
)


def register() -> None:
    _register()
    bpy.types.TOPBAR_MT_file_import.append(_menu_entry)  # type: ignore[arg-type]


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_menu_entry)  # type: ignore[arg-type]
    _unregister()
