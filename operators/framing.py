"""Frame All, without the skybox. Blender's own takes in every instance that can be seen."""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ..core.scene.skybox.rig import parts
from .base import Status

_keymap_items: list[tuple[Any, Any]] = []


class SKYSMITH_OT_frame_level(bpy.types.Operator):
    """View all the objects of the level, and leave out the 3D skybox round it"""

    bl_idname = "skysmith.frame_level"
    bl_label = "Frame Level"

    center: BoolProperty(
        name="Center", description="Also reset the 3D cursor", options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        """Where this fails, the key goes on to Frame All."""
        rig = parts.rig_of(context.scene)
        return bool(rig and rig.instance and rig.instance.visible_get() and context.region_data)

    def execute(self, context: Context) -> Status:
        instance = parts.rig_of(context.scene).instance
        instance.hide_set(True)
        try:
            bpy.ops.view3d.view_all("INVOKE_DEFAULT", center=self.center)
        finally:
            instance.hide_set(False)
        return {"FINISHED"}


def _draw_menu(menu: Any, context: Context) -> None:
    if parts.rig_of(context.scene):
        menu.layout.operator(SKYSMITH_OT_frame_level.bl_idname)


def register() -> None:
    bpy.utils.register_class(SKYSMITH_OT_frame_level)
    bpy.types.VIEW3D_MT_view.prepend(_draw_menu)  # type: ignore[arg-type]
    if keys := bpy.context.window_manager.keyconfigs.addon:
        keymap = keys.keymaps.new("3D View", space_type="VIEW_3D")
        for key, center in (("HOME", False), ("C", True)):
            item: Any = keymap.keymap_items.new("skysmith.frame_level", key, "PRESS", shift=center)  # type: ignore[arg-type]
            item.properties.center = center
            _keymap_items.append((keymap, item))


def unregister() -> None:
    while _keymap_items:
        keymap, item = _keymap_items.pop()
        keymap.keymap_items.remove(item)
    bpy.types.VIEW3D_MT_view.remove(_draw_menu)  # type: ignore[arg-type]
    bpy.utils.unregister_class(SKYSMITH_OT_frame_level)
