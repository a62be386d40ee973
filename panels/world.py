"""The sky's panels."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ..core.errors import SkysmithError
from ..core.scene.skybox import get_skybox
from ..core.scene.world import fingerprint, sky_world
from ..core.scene.world.sky_world import COLOR_CONTROLS, SkyWorld
from ..operators import library
from ..operators.browser import BROWSER
from ..operators.drawing import draw_text
from ..operators.ground import WITH_SKYBOX
from ..operators.sky import shows_world
from .base import SidebarPanel

SURE = 0.5


def _fields(layout: UILayout | None, align: bool = False) -> UILayout:
    column = layout.column(align=align)
    column.use_property_split, column.use_property_decorate = True, False
    return column


def _socket(layout: UILayout, sky: SkyWorld, role: str, name: str, text: str = "") -> None:
    """The node's own socket, so that the value has one home and can be animated."""
    if (socket := sky.socket(role, name)) and not socket.is_linked:
        layout.prop(socket, "default_value", text=text or name)


def _is_on(sky: SkyWorld, role: str, name: str) -> bool:
    return bool((socket := sky.socket(role, name)) and socket.default_value)


def _advice(context: Context) -> str:
    try:
        sky_world.check_version(context.scene)
    except SkysmithError as error:
        return str(error)
    return "Or drop any sky image on the viewport."


def _draw_library(layout: UILayout, context: Context) -> None:
    state: Any = context.window_manager.skysmith_library
    row = layout.row(align=True)
    row.prop(state, "search", text="", icon="VIEWZOOM")
    row.prop(
        state, "only_favorites", text="", icon="SOLO_ON" if state.only_favorites else "SOLO_OFF"
    )
    row.operator("skysmith.refresh_library", text="", icon="FILE_REFRESH")
    row.operator("skysmith.add_library_folder", text="", icon="NEWFOLDER")
    layout.template_icon_view(state, "sky", show_labels=True, scale=6, scale_popup=5)
    if BROWSER.problem:
        draw_text(layout, BROWSER.problem, context.region.width, "ERROR")
    elif BROWSER.status:
        layout.label(text=BROWSER.status, icon="TIME")
    elif not BROWSER.items(state.search, state.only_favorites):
        layout.label(text="No sky matches" if BROWSER.skies else "No skies were found", icon="INFO")


def _draw_name(layout: UILayout, context: Context, sky: SkyWorld) -> None:
    row, shown = layout.row(align=True), library.current(context.scene)
    row.operator("skysmith.step_sky", text="", icon="TRIA_LEFT").direction = "PREVIOUS"
    row.prop(sky.world, "name", text="")
    if shown:
        icon: Any = "SOLO_ON" if shown[0].identity in BROWSER.favorites else "SOLO_OFF"
        row.operator("skysmith.toggle_favorite", text="", icon=icon)
    row.operator("skysmith.step_sky", text="", icon="TRIA_RIGHT").direction = "NEXT"
    if shown and len(shown[0].variants) > 1:
        row = layout.grid_flow(row_major=True, columns=min(len(shown[0].variants), 4), align=True)
        for one in shown[0].variants:
            button = row.operator("skysmith.use_sky", text=one.label, depress=one == shown[1])
            button.filepath = one.path


def _draw_angles(layout: UILayout, sky: SkyWorld) -> None:
    """The dots key the Mapping's own angles, which the Pitch field only shows."""
    for index, label in ((2, "Rotation"), (1, "Pitch"), (0, "Roll")):
        row = layout.row(align=True)
        if label == "Pitch":
            row.prop(sky.rotation, "skysmith_pitch")
            # A dot works only beside a field of its own property, so that is there, as a sliver.
            unseen = row.row(align=True)
            unseen.ui_units_x, unseen.use_property_split = 0.1, False
            unseen.prop(sky.rotation, "default_value", index=index, text="", emboss=False)
        else:
            row.prop(sky.rotation, "default_value", index=index, text=label)
        row.prop_decorator(sky.rotation, "default_value", index=index)


def _draw_tools(layout: UILayout, context: Context, sky: SkyWorld) -> None:
    row = layout.row(align=True)
    row.operator("skysmith.turn_sky", text="Turn", icon="DRIVER_ROTATIONAL_DIFFERENCE")
    row.operator("skysmith.place_highlight", text="Highlight", icon="RESTRICT_SELECT_OFF")
    column, sun = layout.column(), sky.sun_light
    if sun and context.scene.objects.get(sun.name) == sun:
        label = "Remove Sun Light" if sky.has_painted_sun else "Put Sun Back"
        column.operator("skysmith.restore_sun", text=label, icon="LIGHT_SUN")
        fields = _fields(column)
        _socket(fields, sky, "sun", "Light Strength", "Sun")
        _socket(fields, sky, "sun", "Light Color", "Sun Color")
    elif sky.has_sun:
        label = "Add Sun Light" if sky.has_painted_sun else "Extract Sun"
        column.operator("skysmith.extract_sun", text=label, icon="LIGHT_SUN")
    column.operator(f"skysmith.{'remove' if sky.ground else 'add'}_ground", icon="VIEW_PERSPECTIVE")
    if sky.ground and get_skybox(context.scene):
        draw_text(column, WITH_SKYBOX, context.region.width, "INFO")
    if fingerprint.looks_edited(sky):
        column.operator("skysmith.refit_sky", text="Refit to Edits", icon="FILE_REFRESH")


class SKYSMITH_PT_sky(SidebarPanel):
    bl_label = "Sky"
    bl_order = 0

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        sky, has_library = sky_world.of(context.scene), BROWSER.open()
        layout.operator("skysmith.import_environment", icon="IMPORT")
        if has_library:
            _draw_library(layout, context)
        else:
            layout.operator("skysmith.add_library_folder", icon="NEWFOLDER")
            if sky and sky.world.preview:
                layout.template_icon(sky.world.preview.icon_id, scale=6)
        if sky is None:
            if sky_world.adoptable_texture(context.scene.world):
                layout.operator("skysmith.adopt_world", icon="NODETREE")
            draw_text(layout, _advice(context), context.region.width)
            return
        _draw_name(layout, context, sky)
        if not shows_world(context.space_data.shading):
            layout.operator("skysmith.show_sky", icon="SHADING_TEXTURE")
        if sky.is_outdated:
            layout.operator("skysmith.refit_sky", text="Add New Controls", icon="FILE_REFRESH")

        column = _fields(layout)
        _socket(column, sky, "light", "Strength")
        _draw_angles(column.column(align=True), sky)
        _draw_tools(layout, context, sky)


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


class SKYSMITH_PT_sky_color(SkySubpanel):
    bl_label = "Color"

    def draw_sky(self, sky: SkyWorld, _width: int) -> None:
        column = _fields(self.layout, align=True)
        for name in COLOR_CONTROLS:
            _socket(column, sky, "grade", name)
        if not sky.find("grade"):
            column.operator("skysmith.refit_sky", text="Add Color Controls")


class SourcePanel(SkySubpanel):
    """Blender keeps a panel open or closed by its class, so there is one for each."""

    bl_label = "Source"
    is_for_doubt = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not (sky := sky_world.of(context.scene)):
            return False
        record = sky.record
        return cls.is_for_doubt == bool(record and record["detected"]["confidence"] < SURE)

    def draw_sky(self, sky: SkyWorld, width: int) -> None:
        layout, record = self.layout, sky.record
        if not record:
            layout.label(text="It came from no file")
            return
        detected = record["detected"]
        label, confidence = detected["label"], detected["confidence"]
        if confidence >= SURE:
            draw_text(layout, f"{label} ({confidence:.0%} sure)", width, "CHECKMARK")
        else:
            draw_text(layout, f"{label} (unsure, {confidence:.0%})", width, "QUESTION")
        for reason in detected["reasons"]:
            draw_text(layout, reason, width, "DOT")
        for note in detected.get("notes", ()):
            draw_text(layout, note, width, "INFO")
        column = layout.column(align=True)
        others = record["alternatives"][:2] if detected["confidence"] < SURE else []
        for index, other in enumerate(others):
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


class SKYSMITH_PT_sky_source(SourcePanel):
    bl_options = {"DEFAULT_CLOSED"}


class SKYSMITH_PT_sky_unsure_source(SourcePanel):
    is_for_doubt = True


class SKYSMITH_PT_sky_backdrop(SkySubpanel):
    bl_label = "Backdrop"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_sky(self, sky: SkyWorld, _width: int) -> None:
        layout = _fields(self.layout)
        _socket(layout, sky, "light", "Backdrop", "Brightness")
        _socket(layout, sky, "backdrop", "Blur")
        _socket(layout, sky, "grade", "Own Backdrop", "Own Color")
        if _is_on(sky, "grade", "Own Backdrop"):
            column = layout.column(align=True)
            for name in COLOR_CONTROLS:
                _socket(column, sky, "grade", f"Backdrop {name}", name)
        _socket(layout, sky, "backdrop", "Ground", "Project Ground")
        column = layout.column()
        column.active = _is_on(sky, "backdrop", "Ground")
        _socket(column, sky, "backdrop", "Height")
        _socket(column, sky, "backdrop", "Radius")


class SKYSMITH_PT_export(SidebarPanel):
    bl_label = "Export"
    bl_order = 20
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator("skysmith.export_environment", text="Export Sky...", icon="EXPORT")
        self.layout.operator("skysmith.export_level", text="Export Level...", icon="SCENE_DATA")
        self.layout.operator("skysmith.bake_world", text="Bake to World...", icon="RENDER_STILL")
        self.layout.operator(
            "skysmith.convert_environments", text="Convert Files...", icon="FILE_REFRESH"
        )


register, unregister = bpy.utils.register_classes_factory(
    (
        SKYSMITH_PT_sky,
        SKYSMITH_PT_sky_unsure_source,
        SKYSMITH_PT_sky_color,
        SKYSMITH_PT_sky_backdrop,
        SKYSMITH_PT_sky_source,
        SKYSMITH_PT_export,
    )
)
