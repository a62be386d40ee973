"""The 3D skybox's buttons."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event

from ..core.errors import SkysmithError
from ..core.scene.skybox import (
    Skybox,
    create_skybox,
    get_skybox,
    new_skybox,
    remove_skybox,
    sync,
    ties,
)
from ..core.scene.skybox.rig import layers, parts
from ..core.scene.skybox.runtime import editing, handlers
from ..core.scene.skybox.settings import SETTINGS
from .base import SkysmithOperator, Status
from .drawing import draw, draw_text


def _collection_names(_operator: Any, _context: Any, _text: str) -> list[str]:
    return [collection.name for collection in bpy.data.collections if not parts.is_ours(collection)]


def _status(skybox: Skybox) -> str:
    if not skybox.is_measured:
        return "The skybox is ready. Its scenery will be measured before the next render"
    if skybox.full_size_reason:
        return f"The skybox is drawn full size, because {skybox.full_size_reason}"
    return "The skybox is drawn as a layer behind the level"


def _toggle_editing(skybox: Skybox, context: Context) -> None:
    if context.window is None:
        raise SkysmithError("There is no window to show the miniature in.")
    is_leaving = context.scene == skybox.sky
    sync.refresh(skybox)
    editing.switch(skybox, context.window)
    # The level is shown in the miniature only while a window is there.
    skybox.check() if is_leaving else sync.refresh(skybox)


class LevelOperator(SkysmithOperator):
    """Acts on the current scene, or on the level whose miniature is being edited."""

    needs_skybox = True

    @classmethod
    def poll(cls, context: Context) -> bool:
        level = parts.level_of(context.scene)
        if cls.needs_skybox and parts.rig_of(level) is None:
            cls.poll_message_set("This scene has no 3D skybox")
        elif level.library:
            cls.poll_message_set("This scene is linked from another file")
        elif context.mode != "OBJECT":
            cls.poll_message_set("Switch to Object Mode first")
        elif bpy.app.is_job_running("RENDER"):
            cls.poll_message_set("Wait for the render to finish")
        else:
            return True
        return False

    def skybox(self, context: Context) -> Skybox:
        skybox = get_skybox(context.scene)
        if skybox is None:
            raise SkysmithError("The skybox's scenery is gone. Create the skybox again.")
        skybox.ensure_editable()
        return skybox


class SKYSMITH_OT_new_skybox(LevelOperator):
    """Start an empty 3D skybox, and open its miniature to model the scenery there"""

    bl_idname = "skysmith.new_skybox"
    bl_label = "New Skybox"
    bl_options = {"UNDO"}
    needs_skybox = False

    def run(self, context: Context) -> str:
        _toggle_editing(new_skybox(scene=context.scene), context)
        return "Whatever you add here is scenery"


class SKYSMITH_OT_create_skybox(LevelOperator):
    """Show miniature scenery as if it were full size and far away, behind the level"""

    bl_idname = "skysmith.create_skybox"
    bl_label = "Create 3D Skybox"
    needs_skybox = False

    source: EnumProperty(
        name="Scenery",
        description="Where the scenery is",
        items=(
            ("COLLECTION", "Collection", "Everything in one collection"),
            ("SELECTION", "Selection", "The selected objects, which move to a new collection"),
            ("SKY_CAMERA", "Round sky_camera", "The miniature of an imported Source map"),
            ("NONE", "None Yet", "Open an empty miniature, and model the scenery there"),
        ),
        options={"SKIP_SAVE"},
    )
    collection: StringProperty(
        name="Collection",
        description="The collection that holds the scenery. If empty, the active collection",
        search=_collection_names,
        options={"SKIP_SAVE"},
    )
    scale: FloatProperty(
        name="Scale",
        description="How many times larger the scenery looks than its miniature. Source uses 16",
        default=32,
        soft_min=1,
        soft_max=1024,
        options={"SKIP_SAVE"},
    )
    shrink: BoolProperty(
        name="Shrink Scenery",
        description="The scenery is not a miniature yet: scale it down, so that it looks the same",
        options={"SKIP_SAVE"},
    )
    full_size: BoolProperty(
        name="Count as Shrunk",
        description="Leave scenery that is not a miniature as it is, and count it as scaled down",
        options={"SKIP_SAVE", "HIDDEN"},
    )
    origin: FloatVectorProperty(
        name="Origin",
        description="The point in the scenery where the level's origin lies: Source's sky_camera",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    found = ""

    def invoke(self, context: Context, _event: Event) -> Status:
        if not (self.collection or self.properties.is_property_set("source")):
            self.suggest(context)
        return context.window_manager.invoke_props_dialog(self, confirm_text="Create")

    def suggest(self, context: Any) -> None:
        from ..core.scene.skybox.analysis import suggestion

        scene, selected = context.scene, context.selected_objects
        if objects := self.round_sky_camera(context):
            self.source, self.scale = "SKY_CAMERA", suggestion.SOURCE_SCALE
            self.origin = objects[0].matrix_world.translation
            self.found = f'{len(objects) - 1} objects lie round "{objects[0].name}".'
        elif self.is_scenery(context, context.collection):
            self.collection = context.collection.name
        elif any(map(layers.is_drawn, selected)) and not suggestion.is_whole_level(scene, selected):
            self.source = "SELECTION"
        else:
            self.source = "NONE"

    def round_sky_camera(self, context: Any) -> list[bpy.types.Object]:
        """The sky_camera and then its scenery, or nothing."""
        from ..core.scene.skybox.analysis import suggestion

        context.view_layer.update()
        marker = suggestion.find_sky_camera(context.view_layer.objects)
        objects = suggestion.around_sky_camera(context.scene, marker) if marker else []
        return [marker, *objects] if marker and objects else []

    def is_scenery(self, context: Any, collection: Any) -> bool:
        from ..core.scene.skybox.analysis import suggestion

        objects = collection.all_objects[:]
        is_level = context.scene.camera in objects or suggestion.is_whole_level(
            context.scene, objects
        )
        return any(map(layers.is_drawn, objects)) and not (collection.is_embedded_data or is_level)

    def draw(self, _context: Context) -> None:
        draw(self.layout, self, "source")
        if self.source == "COLLECTION":
            self.layout.prop(self, "collection", icon="OUTLINER_COLLECTION")
        elif self.source == "SKY_CAMERA" and self.found:
            draw_text(self.layout, self.found, 300, "INFO")
        draw(self.layout, self, "scale", *["shrink"] * (self.source != "NONE"), "origin")

    def run(self, context: Context) -> str:
        names = ("scale", "origin", *("shrink", "full_size") * (self.source != "NONE"))
        given = {
            name: getattr(self, name) for name in names if self.properties.is_property_set(name)
        }
        if self.source == "NONE":
            _toggle_editing(new_skybox(scene=context.scene, **given), context)
            return "Whatever you add here is scenery"
        skybox = create_skybox(self.scenery(context), scene=context.scene, **given)
        if self.shrink and not skybox.is_shrunk:
            why = ties.Ties(skybox).obstacle
            self.report({"WARNING"}, f"The scenery keeps its size, as {why}. It looks the same")
        return _status(skybox)

    def scenery(self, context: Context) -> Any:
        if self.source == "SELECTION":
            return context.selected_objects
        if self.source == "SKY_CAMERA":
            if objects := self.round_sky_camera(context):
                return objects
            raise SkysmithError("There is no empty called sky_camera with scenery round it.")
        if self.collection or self.is_scenery(context, context.collection):
            return self.collection or context.collection
        raise SkysmithError(
            f'"{context.collection.name}" is not scenery: it is empty, or holds the camera or the '
            "whole level. Choose a collection, or start with New Skybox."
        )


class SKYSMITH_OT_remove_skybox(LevelOperator):
    """Remove the 3D skybox, and put the scenery and the scene back as they were"""

    bl_idname = "skysmith.remove_skybox"
    bl_label = "Remove 3D Skybox"

    scale_back: BoolProperty(
        name="Scale Back",
        description="Give scenery that was shrunk its full size again",
        default=True,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        skybox = get_skybox(context.scene)
        if skybox and skybox.origin and context.scene == skybox.sky and context.window:
            editing.switch(self.skybox(context), context.window)
        remove_skybox(context.scene, scale_back=self.scale_back)


class SKYSMITH_OT_edit_skybox(LevelOperator):
    """Switch between the level and the miniature, in which the level is shown to scale"""

    bl_idname = "skysmith.edit_skybox"
    bl_label = "Edit Miniature"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        _toggle_editing(self.skybox(context), context)


class SKYSMITH_OT_toggle_skybox(LevelOperator):
    """Switch one of the skybox's settings on or off"""

    bl_idname = "skysmith.toggle_skybox"
    bl_label = "Toggle Skybox Setting"
    bl_options = {"UNDO", "INTERNAL"}

    setting: EnumProperty(
        name="Setting",
        description="The setting to switch",
        items=[
            (name, label, SETTINGS[name].display["description"])
            for name, label in (("haze", "Haze"), ("sky_pass", "Own Pass"))
        ],
    )

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return SETTINGS[properties.setting].display["description"]

    def run(self, context: Context) -> None:
        skybox = self.skybox(context)
        setattr(skybox, self.setting, not getattr(skybox, self.setting))


class SKYSMITH_OT_check_skybox(LevelOperator):
    """Measure the scenery again, refit the clip planes, and list what would break the picture"""

    bl_idname = "skysmith.check_skybox"
    bl_label = "Check 3D Skybox"

    def run(self, context: Context) -> str | None:
        skybox = self.skybox(context)
        skybox.check()
        for problem in skybox.problems:
            self.report({"WARNING"}, problem)
        return None if skybox.problems else f"No problems. {_status(skybox)}"


class SKYSMITH_OT_repair_skybox(LevelOperator):
    """Rebuild missing parts, and change the settings that break the skybox's picture"""

    bl_idname = "skysmith.repair_skybox"
    bl_label = "Repair 3D Skybox"

    def run(self, context: Context) -> str:
        skybox = self.skybox(context)
        repaired = skybox.check(repair=True)
        return f"Problems repaired: {repaired}. Left to fix by hand: {len(skybox.problems)}"


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        SKYSMITH_OT_new_skybox,
        SKYSMITH_OT_create_skybox,
        SKYSMITH_OT_remove_skybox,
        SKYSMITH_OT_edit_skybox,
        SKYSMITH_OT_toggle_skybox,
        SKYSMITH_OT_check_skybox,
        SKYSMITH_OT_repair_skybox,
    )
)


def register() -> None:
    _register_classes()
    handlers.register()


def unregister() -> None:
    handlers.unregister()
    _unregister_classes()
