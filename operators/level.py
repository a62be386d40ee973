"""File > Export > Level with 3D Skybox."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..core.scene.skybox import get_skybox
from .base import Status
from .drawing import draw, draw_files
from .long import LongOperator, Steps
from .properties import ONCE


class SKYSMITH_OT_export_level(LongOperator):
    """Write the level, its 3D skybox and its sky, with the code that draws them in a game engine"""

    bl_idname = "skysmith.export_level"
    bl_label = "Export Level"
    bl_options = {"PRESET"}

    directory: StringProperty(name="Folder", description="Where to write", subtype="DIR_PATH")
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    engine: EnumProperty(
        name="Engine",
        description="The game engine to write for",
        items=[
            ("GODOT", "Godot 4", "A project that runs, with a scene to instance in your own"),
            ("THREEJS", "three.js", "A module, and a page to fly round in"),
            ("UNITY", "Unity", "A component for the built-in pipeline and URP, to put in Assets"),
        ],
    )
    sky_size: IntProperty(
        name="Sky Size",
        description="The edge of each face of the sky",
        subtype="PIXEL",
        default=1024,
        min=4,
        max=4096,
    )
    overwrite: BoolProperty(
        name="Overwrite", description="Replace files that already exist", options=ONCE
    )

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        cls.poll_message_set("The scene has no 3D skybox")
        return get_skybox() is not None

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Status:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, _context: bpy.types.Context) -> None:
        from ..core.export import level

        draw(self.layout, self, "engine", "sky_size", "overwrite")
        folder = Path(bpy.path.abspath(self.directory))
        draw_files(self.layout, level.paths(folder, self.engine.lower()))

    def steps(self) -> Steps:
        from ..core.scene import engines

        written = yield from engines.steps(
            self.directory, self.engine, self.sky_size, self.overwrite, None
        )
        return f"Wrote {len(written)} files to {written[0].parent}"


def _menu_entry(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator(SKYSMITH_OT_export_level.bl_idname, text="Level with 3D Skybox")


def register() -> None:
    bpy.utils.register_class(SKYSMITH_OT_export_level)
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)  # type: ignore[arg-type]


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)  # type: ignore[arg-type]
    bpy.utils.unregister_class(SKYSMITH_OT_export_level)
