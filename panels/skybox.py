"""The 3D Skybox panel."""

from typing import Any

import bpy

from ..core.scene.skybox import Skybox, rig
from ..operators.drawing import draw_text
from .base import SidebarPanel


def _skybox(context: bpy.types.Context) -> Skybox | None:
    """The skybox to show, unless it is waiting to be rebuilt."""
    skybox = rig.skybox_of(rig.level_of(context.scene))
    return skybox if skybox and skybox.origin and skybox.sky and skybox.scenery else None


def _settings(layout: Any, skybox: Skybox, heading: str = "", **labels: str) -> Any:
    column = layout.column(heading=heading, align=True)
    column.use_property_split, column.use_property_decorate = True, False
    for name, label in labels.items():
        column.prop(skybox.origin, f'["{name}"]', text=label)
    return column


class SKYSMITH_PT_skybox(SidebarPanel):
    bl_label = "3D Skybox"
    bl_order = 10

    def draw_header(self, context: bpy.types.Context) -> None:
        if skybox := _skybox(context):
            self.layout.prop(skybox.origin, '["enabled"]', text="")

    def draw(self, context: bpy.types.Context) -> None:
        layout, skybox = self.layout, _skybox(context)
        if skybox is None:
            layout.operator("skysmith.create_skybox", text="Create 3D Skybox...", icon="ADD")
            return
        is_editing = context.scene == skybox.sky
        row = layout.row(align=True)
        label = "Back to Level" if is_editing else "Edit Miniature"
        row.operator("skysmith.edit_skybox", text=label, icon="SCENE_DATA", depress=is_editing)
        row.operator("skysmith.remove_skybox", text="", icon="X")
        layout.label(text=skybox.scenery.name, icon="OUTLINER_COLLECTION", translate=False)
        placement = _settings(layout, skybox, scale="Scale", rotation="Rotation")
        placement.separator()
        placement.prop(skybox.origin, "location", text="Origin")
        _settings(layout, skybox, mode="Mode")
        self.draw_findings(context, skybox)

    def draw_findings(self, context: bpy.types.Context, skybox: Skybox) -> None:
        layout, width = self.layout, context.region.width
        if skybox.full_size_reason and skybox.mode != "FULL_SIZE":
            draw_text(layout, f"Drawn full size: {skybox.full_size_reason}.", width, "INFO")
        for problem in skybox.problems:
            draw_text(layout.box(), problem, width - 20, "ERROR")
        row = layout.row(align=True)
        row.operator("skysmith.check_skybox", text="Check", icon="CHECKMARK")
        if skybox.problems:
            row.operator("skysmith.repair_skybox", text="Repair", icon="TOOL_SETTINGS")


class SkyboxSubpanel(SidebarPanel):
    bl_parent_id = "SKYSMITH_PT_skybox"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _skybox(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        if skybox := _skybox(context):
            self.draw_settings(self.layout, skybox)

    def draw_settings(self, layout: Any, skybox: Skybox) -> None:
        raise NotImplementedError


class SKYSMITH_PT_skybox_visibility(SkyboxSubpanel):
    bl_label = "Visibility"

    def draw_settings(self, layout: Any, skybox: Skybox) -> None:
        _settings(layout, skybox, "Show In", preview="Viewport", reflections="Reflections")
        _settings(layout, skybox, "Shadows", shadows="On Level", level_shadows="From Level")


class SKYSMITH_PT_skybox_haze(SkyboxSubpanel):
    bl_label = "Haze"

    def draw_header(self, context: bpy.types.Context) -> None:
        if skybox := _skybox(context):
            self.layout.prop(skybox.origin, '["haze"]', text="")

    def draw_settings(self, layout: Any, skybox: Skybox) -> None:
        layout.active = skybox.haze
        _settings(layout, skybox, haze_color="Color", haze_amount="Amount")
        _settings(layout, skybox, haze_start="Start", haze_end="End")


class SKYSMITH_PT_skybox_layer(SkyboxSubpanel):
    bl_label = "Sky Layer"

    def draw_settings(self, layout: Any, skybox: Skybox) -> None:
        layout.active = skybox.is_layered or skybox.sky_pass
        _settings(layout, skybox, samples="Samples")
        _settings(layout, skybox, sky_pass="Own Pass")
        _settings(layout, skybox, clipping="Clipping")
        if skybox.clipping == "MANUAL":
            _settings(layout, skybox, clip_start="Start", clip_end="End")
        elif camera := skybox.sky.camera:
            near, far = (
                x * skybox.magnification for x in (camera.data.clip_start, camera.data.clip_end)
            )
            row = layout.row()
            row.alignment = "RIGHT"
            row.label(text=f"{near:,.1f} to {far:,.0f}", translate=False)


PANELS = (
    SKYSMITH_PT_skybox,
    SKYSMITH_PT_skybox_visibility,
    SKYSMITH_PT_skybox_haze,
    SKYSMITH_PT_skybox_layer,
)
register, unregister = bpy.utils.register_classes_factory(PANELS)
