"""The sky's panels."""

from typing import cast

import bpy
from bpy.types import Node, NodeSocketBool, UILayout

from ..core.errors import SkysmithError
from ..core.scene.world import sky_world
from ..core.scene.world.sky_world import SkyWorld
from ..operators.drawing import draw_text
from ..operators.sky import shows_world
from .base import SidebarPanel


def _socket(layout: UILayout | None, node: Node, name: str, text: str | None = None) -> None:
    """The node's own socket, so that the value has one home and can be animated."""
    if not node.inputs[name].is_linked:
        layout.prop(node.inputs[name], "default_value", text=text or name)


def _is_on(node: Node, name: str) -> bool:
    return cast(NodeSocketBool, node.inputs[name]).default_value


def _advice(context: bpy.types.Context) -> str:
    try:
        sky_world.check_version(context.scene)
    except SkysmithError as error:
        return str(error)
    return "Or drop any sky image on the viewport."


class SKYSMITH_PT_sky(SidebarPanel):
    bl_label = "Sky"
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        layout, sky = self.layout, sky_world.of(context.scene)
        layout.operator("skysmith.import_environment", icon="IMPORT")
        if sky is None:
            draw_text(layout, _advice(context), context.region.width)
            return
        if sky.world.preview:
            layout.template_icon(sky.world.preview.icon_id, scale=7)
        row = layout.row(align=True)
        row.operator("skysmith.step_sky", text="", icon="TRIA_LEFT").direction = "PREVIOUS"
        row.prop(sky.world, "name", text="")
        row.operator("skysmith.step_sky", text="", icon="TRIA_RIGHT").direction = "NEXT"

        if not shows_world(context.space_data.shading):
            layout.operator("skysmith.show_sky", icon="SHADING_TEXTURE")

        column = layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(sky.rotation, "default_value", index=2, text="Rotation")
        _socket(column, sky.node("light"), "Strength")
        if sun := sky.find("sun"):
            is_extracted = _is_on(sun, "Extracted")
            layout.operator(
                "skysmith.restore_sun" if is_extracted else "skysmith.extract_sun", icon="LIGHT_SUN"
            )


class SkySubpanel(SidebarPanel):
    bl_parent_id = "SKYSMITH_PT_sky"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return sky_world.of(context.scene) is not None

    def draw(self, context: bpy.types.Context) -> None:
        if sky := sky_world.of(context.scene):
            self.draw_sky(sky, context.region.width)

    def draw_sky(self, sky: SkyWorld, width: int) -> None:
        raise NotImplementedError


class SKYSMITH_PT_sky_source(SkySubpanel):
    bl_label = "Source"

    def draw_sky(self, sky: SkyWorld, width: int) -> None:
        layout, record = self.layout, sky.record
        if not record:
            layout.label(text="Baked from a render")
            return
        detected = record["detected"]
        draw_text(
            layout, f"{detected['label']} ({detected['confidence']:.0%} sure)", width, "CHECKMARK"
        )
        for reason in detected["reasons"]:
            draw_text(layout, reason, width, "DOT")
        column = layout.column(align=True)
        for index, other in enumerate(record["alternatives"][:2]):
            column.operator(
                "skysmith.use_alternative", text=f"Or: {other['difference']}", translate=False
            ).index = index
        row = layout.row(align=True)
        row.operator("skysmith.mirror_sky", text="Mirror")
        if record["has_faces"]:
            row.operator_menu_enum("skysmith.turn_face", "face", text="Turn Face")
        row = layout.row(align=True)
        row.operator("skysmith.override_detection", text="Layout...")
        row.operator("skysmith.change_texture", text="Texture...")


class SKYSMITH_PT_sky_backdrop(SkySubpanel):
    bl_label = "Backdrop"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_sky(self, sky: SkyWorld, _width: int) -> None:
        layout, backdrop = self.layout, sky.node("backdrop")
        layout.use_property_split, layout.use_property_decorate = True, False
        _socket(layout, sky.node("light"), "Backdrop", "Brightness")
        _socket(layout, backdrop, "Blur")
        _socket(layout, backdrop, "Ground")
        column = layout.column()
        column.active = _is_on(backdrop, "Ground")
        _socket(column, backdrop, "Height")
        _socket(column, backdrop, "Radius")


class SKYSMITH_PT_export(SidebarPanel):
    bl_label = "Export"
    bl_order = 20
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator("skysmith.export_environment", text="Export...", icon="EXPORT")
        self.layout.operator("skysmith.bake_world", text="Bake to World...", icon="RENDER_STILL")
        self.layout.operator(
            "skysmith.convert_environments", text="Convert Files...", icon="FILE_REFRESH"
        )


register, unregister = bpy.utils.register_classes_factory(
    (SKYSMITH_PT_sky, SKYSMITH_PT_sky_source, SKYSMITH_PT_sky_backdrop, SKYSMITH_PT_export)
)
