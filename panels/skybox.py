"""The 3D Skybox panel."""

from typing import Any

import bpy

from ..core.scene.skybox import Skybox, get_skybox
from ..core.scene.skybox.rig import build
from ..operators.drawing import draw_text
from .base import SidebarPanel


def _skybox(context: bpy.types.Context) -> Skybox | None:
    """The skybox whose settings can be shown."""
    skybox = get_skybox(context.scene)
    return skybox if skybox and skybox.is_editable and build.is_intact(skybox) else None


def _toggle(layout: Any, skybox: Skybox, setting: str, text: str = "") -> None:
    """A checkbox for a setting that changes the rig, which only an operator may do."""
    icon = "CHECKBOX_HLT" if getattr(skybox, setting) else "CHECKBOX_DEHLT"
    layout.operator("skysmith.toggle_skybox", text=text, icon=icon, emboss=False).setting = setting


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
            self.draw_without_rig(context)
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

    def draw_without_rig(self, context: bpy.types.Context) -> None:
        layout, skybox = self.layout, get_skybox(context.scene)
        if skybox is None:
            layout.operator("skysmith.new_skybox", icon="ADD")
            layout.operator(
                "skysmith.create_skybox", text="Create from Scenery...", icon="OUTLINER_COLLECTION"
            )
        elif not skybox.is_editable:
            text = "This skybox is linked from another file, or was saved by a newer Skysmith."
            draw_text(layout, text, context.region.width, "INFO")
        else:
            text = "A part of this skybox is missing, or belongs to another scene."
            draw_text(layout, text, context.region.width, "INFO")
            row = layout.row(align=True)
            row.operator("skysmith.repair_skybox", text="Repair", icon="TOOL_SETTINGS")
            row.operator("skysmith.remove_skybox", text="", icon="X")

    def draw_findings(self, context: bpy.types.Context, skybox: Skybox) -> None:
        layout, width = self.layout, context.region.width
        if skybox.full_size_reason and skybox.mode != "FULL_SIZE":
            draw_text(layout, f"Drawn full size: {skybox.full_size_reason}.", width, "INFO")
        # The miniature is measured on leaving it, and until then may be as empty as it likes.
        problems = skybox.problems if context.scene == skybox.scene else []
        for problem in problems:
            draw_text(layout.box(), problem, width - 20, "ERROR")
        row = layout.row(align=True)
        row.operator("skysmith.check_skybox", text="Check", icon="CHECKMARK")
        if problems:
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
            _toggle(self.layout, skybox, "haze")

    def draw_settings(self, layout: Any, skybox: Skybox) -> None:
        layout.active = skybox.haze
        _settings(layout, skybox, haze_color="Color", haze_amount="Amount")
        _settings(layout, skybox, haze_start="Start", haze_end="End")


class SKYSMITH_PT_skybox_layer(SkyboxSubpanel):
    bl_label = "Sky Layer"

    def draw_settings(self, layout: Any, skybox: Skybox) -> None:
        layout.active = skybox.is_layered or skybox.sky_pass
        _settings(layout, skybox, samples="Samples")
        split = layout.split(factor=0.4)
        split.label()
        row = split.row()
        row.alignment = "LEFT"
        _toggle(row, skybox, "sky_pass", "Own Pass")
        _settings(layout, skybox, clipping="Clipping")
        if skybox.clipping == "MANUAL":
            _settings(layout, skybox, clip_start="Start", clip_end="End")
        elif skybox.clip_planes:
            near, far = skybox.clip_planes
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
