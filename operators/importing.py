"""File > Import > Environment, and files dropped on Blender."""

from functools import cached_property, partial
from typing import cast

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy_extras.io_utils import poll_file_object_drop

from ..core.formats.extensions import READABLE
from ..core.scene.skybox import level_scene
from ..core.worker import temporary_folder
from .base import Status
from .drawing import draw
from .import_options import ChoosesFiles, ChoosesTexture, OverridesDetection
from .long import LongOperator, Steps
from .preview import RANKS, DetectionPreview
from .properties import ONCE, pitch_field, roll_field, rotation_field


class SKYSMITH_OT_import_environment(
    ChoosesFiles, ChoosesTexture, OverridesDetection, LongOperator
):
    """Make any sky image the scene's world. Its layout is detected, and your old world is kept"""

    bl_idname = "skysmith.import_environment"
    bl_label = "Import Environment"

    rotation: rotation_field(options=ONCE)
    pitch: pitch_field(options=ONCE)
    roll: roll_field(options=ONCE)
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

    candidate: EnumProperty(
        name="Reading",
        description="Which of the likely readings of the files to take",
        items=[(name, name.title(), "Read the files in this way") for name in RANKS],
        options={"HIDDEN", *ONCE},
    )

    @cached_property
    def preview(self) -> DetectionPreview:
        return DetectionPreview()

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Status:
        self.check(context)
        return cast(Status, self.invoke_popup(context, confirm_text="Import"))

    def check(self, _context: bpy.types.Context) -> bool:
        """Blender calls this when the choice of file or an option changes."""
        if is_new := self.preview.ask(self.paths(), self.overrides()):
            self.candidate = RANKS[0]
        return is_new

    def cancel(self, context: bpy.types.Context) -> None:
        self.preview.close()
        super().cancel(context)

    def draw(self, context: bpy.types.Context) -> None:
        self.preview.draw(context, self.layout, self)
        draw(self.layout, self, "texture", "size", "filter", "rotation", "pitch", "roll")
        draw(self.layout, self, "strength", "pack")
        self.draw_overrides(self.layout)

    def steps(self) -> Steps:
        self.preview.close()
        from ..core.importing import candidates
        from ..core.scene.world import importing, preparing

        keywords = self.overrides()
        if rank := RANKS.index(self.candidate):
            keywords |= yield partial(candidates.options_of, rank, self.paths(), **keywords)
        keywords |= self.texture_keywords()
        with temporary_folder() as folder:
            prepared = yield partial(preparing.from_files, folder, self.paths(), **keywords)
            angles = self.rotation, self.pitch, self.roll
            importing.install(level_scene(), prepared, angles, self.strength, self.pack)
        self.warn(prepared.name, prepared.warnings)
        detected = prepared.record["detected"]
        doubt = "" if detected["confidence"] >= 0.5 else " (unsure: see Source in the sidebar)"
        return f"Imported {prepared.name}: {detected['label']}{doubt}"


class SKYSMITH_FH_environment(bpy.types.FileHandler):
    bl_label = "Import as Environment"
    bl_import_operator = SKYSMITH_OT_import_environment.bl_idname
    bl_file_extensions = ";".join(READABLE)

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return poll_file_object_drop(context)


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
