"""Corrections to the current sky."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import EnumProperty, IntProperty

from ..core.errors import SkysmithError
from ..core.scene.schema import ImportRecord
from ..core.scene.skybox import level_scene
from ..core.scene.world import sky_world
from ..core.worker import temporary_folder
from .base import SkysmithOperator, Status
from .drawing import draw
from .import_options import ChoosesTexture, OverridesDetection
from .long import LongOperator, Steps
from .properties import pitch_field

FACE_NAMES = ("Right", "Left", "Up", "Down", "Front", "Back")


class SkyOperator(SkysmithOperator):
    """Is greyed out, with the reason, unless the world is one of our skies."""

    needs_files = False

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        try:
            sky = sky_world.editable(context.scene)
            if cls.needs_files:
                sky.require_record()
        except SkysmithError as error:
            cls.poll_message_set(str(error))
            return False
        return True


class Correction(SkyOperator, LongOperator):
    """Reads the sky's files again with `changes`, and keeps its controls."""

    needs_files = True

    def changes(self, record: ImportRecord) -> dict[str, Any]:
        raise NotImplementedError

    def steps(self) -> Steps:
        from ..core.scene.world import importing

        sky = sky_world.editable()
        with temporary_folder() as folder:
            prepared = yield importing.preparation(
                sky, folder, **self.changes(sky.require_record())
            )
            importing.replace(level_scene(), prepared)
        self.warn(prepared.name, prepared.warnings)
        return None


class SKYSMITH_OT_change_texture(ChoosesTexture, Correction):
    """Build another kind or size of texture from the original files"""

    bl_idname = "skysmith.change_texture"
    bl_label = "Change Texture"

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Status:
        record = sky_world.editable(context.scene).require_record()
        self.texture, self.size = record["texture"].upper(), record["size"] or 0
        self.filter = record.get("filter", "linear").upper()
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, _context: bpy.types.Context) -> None:
        draw(self.layout, self, *self.texture_keywords())

    def changes(self, _record: ImportRecord) -> dict[str, Any]:
        return self.texture_keywords()


class SKYSMITH_OT_override_detection(OverridesDetection, Correction):
    """Say by hand how the sky's files are laid out"""

    bl_idname = "skysmith.override_detection"
    bl_label = "Set Layout"

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Status:
        record = sky_world.editable(context.scene).require_record()
        self.show_overrides(record["overrides"] | {"colorspace": record["colorspace"]})
        return context.window_manager.invoke_props_dialog(self, width=340)

    def changes(self, _record: ImportRecord) -> dict[str, Any]:
        return {"layout": None, "colorspace": None} | self.overrides()


class SKYSMITH_OT_use_alternative(Correction):
    """Read the sky's files in this other way"""

    bl_idname = "skysmith.use_alternative"
    bl_label = "Use Other Reading"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(name="Rank", description="0 is the runner-up", min=0)

    def changes(self, record: ImportRecord) -> dict[str, Any]:
        if self.index >= len(record["alternatives"]):
            raise SkysmithError("There is no such other reading. Set the layout by hand.")
        return record["alternatives"][self.index]["options"]


class SKYSMITH_OT_mirror_sky(Correction):
    """Exchange left and right. No test can tell a mirrored sky, but its lettering can"""

    bl_idname = "skysmith.mirror_sky"
    bl_label = "Mirror Sky"

    def changes(self, record: ImportRecord) -> dict[str, Any]:
        return {"mirror": not record["detected"]["options"]["mirror"]}


class SKYSMITH_OT_turn_face(Correction):
    """Turn one of the cube's faces a quarter turn clockwise"""

    bl_idname = "skysmith.turn_face"
    bl_label = "Turn Face"

    face: EnumProperty(
        name="Face",
        description="The face to turn",
        items=[(name.upper(), name, f"Turn the {name.lower()} face") for name in FACE_NAMES],
    )

    def changes(self, record: ImportRecord) -> dict[str, Any]:
        from ..core.layouts import LayoutSpec

        spec = LayoutSpec(**record["detected"]["options"])
        return spec.with_face_turned(FACE_NAMES.index(self.face.title())).options


class SKYSMITH_OT_step_sky(Correction):
    """Show the next or the previous sky in this one's folder, with the same controls"""

    bl_idname = "skysmith.step_sky"
    bl_label = "Step Through Skies"
    bl_options = {"UNDO"}

    direction: EnumProperty(
        name="Direction",
        description="Which way to go through the folder",
        items=[
            ("NEXT", "Next", "The next sky by name"),
            ("PREVIOUS", "Previous", "The one before"),
        ],
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return f"Show the {properties.direction.lower()} sky in this one's folder"

    def steps(self) -> Steps:
        from ..core.scene.world import importing

        sky = sky_world.editable()
        with temporary_folder() as folder:
            prepared = yield importing.stepping(sky, folder, 1 if self.direction == "NEXT" else -1)
            importing.replace(level_scene(), prepared)
        return f"{prepared.name}: {prepared.record['detected']['label']}"


class SKYSMITH_OT_adopt_world(SkysmithOperator):
    """Give Skysmith's controls to this world, which keeps its nodes and its look"""

    bl_idname = "skysmith.adopt_world"
    bl_label = "Adopt World"

    def run(self, context: bpy.types.Context) -> None:
        from ..core.scene.world.api import adopt_world

        adopt_world(context.scene)


class SKYSMITH_OT_refit_sky(SkyOperator):
    """Fit the sun, its light and the ground to the world's present image and nodes"""

    bl_idname = "skysmith.refit_sky"
    bl_label = "Refit"

    run = SKYSMITH_OT_adopt_world.run


def shows_world(shading: bpy.types.View3DShading) -> bool:
    shown = {"MATERIAL": shading.use_scene_world, "RENDERED": shading.use_scene_world_render}
    return shown.get(shading.type, False)


class SKYSMITH_OT_show_sky(SkysmithOperator):
    """Switch this viewport to a shading mode that shows the scene's world"""

    bl_idname = "skysmith.show_sky"
    bl_label = "Show in Viewport"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.space_data and context.space_data.type == "VIEW_3D")

    def run(self, context: bpy.types.Context) -> None:
        shading = context.space_data.shading
        if shading.type == "RENDERED":
            shading.use_scene_world_render = True
        else:
            shading.type, shading.use_scene_world = "MATERIAL", True


def _set_pitch(angles: Any, pitch: float) -> None:
    angles.default_value[1] = 0 - pitch


@persistent
def _after_loading(*_: Any) -> None:
    """Undo starts afresh after this, so data may be changed here."""
    if any(sky.is_outdated for sky in filter(None, map(sky_world.of_world, bpy.data.worlds))):
        from ..core.scene.world import upgrading

        upgrading.upgrade_all()


_register, _unregister = bpy.utils.register_classes_factory(
    (
        SKYSMITH_OT_change_texture,
        SKYSMITH_OT_override_detection,
        SKYSMITH_OT_use_alternative,
        SKYSMITH_OT_mirror_sky,
        SKYSMITH_OT_turn_face,
        SKYSMITH_OT_step_sky,
        SKYSMITH_OT_adopt_world,
        SKYSMITH_OT_refit_sky,
        SKYSMITH_OT_show_sky,
    )
)


def register() -> None:
    _register()
    # A Mapping's Y lowers the front. This stores nothing, so it cannot be keyed itself.
    bpy.types.NodeSocketVectorEuler.skysmith_pitch = pitch_field(  # type: ignore[attr-defined]
        get=lambda angles: 0 - angles.default_value[1], set=_set_pitch, options=set()
    )
    bpy.app.handlers.load_post.append(_after_loading)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_after_loading)
    del bpy.types.NodeSocketVectorEuler.skysmith_pitch  # type: ignore[attr-defined]
    _unregister()
