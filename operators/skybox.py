"""The 3D skybox's buttons."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from ..core.errors import SkysmithError
from ..core.scene.skybox import (
    Skybox,
    create_skybox,
    get_skybox,
    handlers,
    remove_skybox,
    rig,
    sync,
    viewport,
)
from ..core.scene.skybox.editing import toggle_editing
from .base import SkysmithOperator

_SETTINGS = ("scale", "full_size", "origin")


def _collection_names(_operator: Any, _context: bpy.types.Context, _text: str) -> list[str]:
    return [collection.name for collection in bpy.data.collections if not rig.is_ours(collection)]


def _status(skybox: Skybox) -> str:
    if not skybox.is_measured:
        return "The skybox is ready. Its scenery will be measured before the next render"
    if skybox.full_size_reason:
        return f"The skybox is drawn full size, because {skybox.full_size_reason}"
    return "The skybox is drawn as a layer behind the level"


class SKYSMITH_OT_create_skybox(SkysmithOperator):
    """Show miniature scenery as if it were full size and far away, behind the level"""

    bl_idname = "skysmith.create_skybox"
    bl_label = "Create 3D Skybox"

    source: EnumProperty(
        name="Scenery",
        description="Where the scenery is",
        items=(
            ("COLLECTION", "Collection", "Everything in one collection"),
            ("SELECTION", "Selection", "The selected objects, which move to a new collection"),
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
    )
    full_size: BoolProperty(
        name="Modelled Full Size",
        description="The scenery is not a miniature yet: scale it down, so that it looks the same",
    )
    origin: FloatVectorProperty(
        name="Origin",
        description="The point in the scenery where the level's origin lies: Source's sky_camera",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode first")
        return context.mode == "OBJECT"

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if not (self.collection or context.collection.is_embedded_data):
            self.collection = context.collection.name
        elif not self.collection and context.selected_objects:
            self.source = "SELECTION"
        # What the dialog shows is what it applies, touched or not.
        self.scale, self.full_size = self.scale, self.full_size
        return context.window_manager.invoke_props_dialog(self, confirm_text="Create")

    def draw(self, _context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.row().prop(self, "source", expand=True)
        if self.source == "COLLECTION":
            layout.prop(self, "collection", icon="OUTLINER_COLLECTION")
        for name in _SETTINGS:
            layout.prop(self, name)

    def run(self, context: bpy.types.Context) -> str:
        is_selection = self.source == "SELECTION"
        skybox = create_skybox(
            context.selected_objects if is_selection else self.collection or context.collection,
            scene=context.scene,
            **{
                name: getattr(self, name)
                for name in _SETTINGS
                if self.properties.is_property_set(name)
            },
        )
        return _status(skybox)


class SkyboxOperator(SkysmithOperator):
    """Acts on the skybox of the current scene, or of the level whose miniature is being edited."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        level = rig.level_of(context.scene)
        if rig.RECORD not in level:
            cls.poll_message_set("This scene has no 3D skybox")
        elif level.library:
            cls.poll_message_set("This scene is linked from another file")
        elif context.mode != "OBJECT":
            cls.poll_message_set("Switch to Object Mode first")
        else:
            return True
        return False

    def skybox(self, context: bpy.types.Context) -> Skybox:
        skybox = get_skybox(context.scene)
        if skybox is None:
            raise SkysmithError("The skybox's scenery is gone. Create the skybox again.")
        return skybox


class SKYSMITH_OT_remove_skybox(SkyboxOperator):
    """Remove the 3D skybox, and put the scenery and the scene back as they were"""

    bl_idname = "skysmith.remove_skybox"
    bl_label = "Remove 3D Skybox"

    def run(self, context: bpy.types.Context) -> None:
        remove_skybox(context.scene)


class SKYSMITH_OT_edit_skybox(SkyboxOperator):
    """Switch between the level and the miniature, in which the level is shown to scale"""

    bl_idname = "skysmith.edit_skybox"
    bl_label = "Edit Miniature"
    bl_options = {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        skybox = self.skybox(context)
        sync.sync(skybox)
        toggle_editing(skybox, context.window)


class SKYSMITH_OT_check_skybox(SkyboxOperator):
    """Measure the scenery again, refit the clip planes, and list what would break the picture"""

    bl_idname = "skysmith.check_skybox"
    bl_label = "Check 3D Skybox"

    def run(self, context: bpy.types.Context) -> str | None:
        skybox = self.skybox(context)
        problems = sync.sync(skybox)
        for problem in problems:
            self.report({"WARNING"}, problem.message)
        return None if problems else f"No problems. {_status(skybox)}"


class SKYSMITH_OT_repair_skybox(SkyboxOperator):
    """Change the settings that break the skybox's picture"""

    bl_idname = "skysmith.repair_skybox"
    bl_label = "Repair 3D Skybox"

    def run(self, context: bpy.types.Context) -> str:
        skybox = self.skybox(context)
        repaired = sync.repair(skybox)
        return f"Problems repaired: {repaired}. Left to fix by hand: {len(skybox.problems)}"


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        SKYSMITH_OT_create_skybox,
        SKYSMITH_OT_remove_skybox,
        SKYSMITH_OT_edit_skybox,
        SKYSMITH_OT_check_skybox,
        SKYSMITH_OT_repair_skybox,
    )
)


def register() -> None:
    _register_classes()
    handlers.install()
    viewport.install()


def unregister() -> None:
    viewport.uninstall()
    handlers.uninstall()
    _unregister_classes()
