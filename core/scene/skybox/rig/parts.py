"""What a skybox is made of, and how its parts are found.

level scene                          sky scene
  scenery (excluded)                   Edit layer: the scenery, the origin and the camera
  stage: an instance of the scenery    Sky layer:  empty, until a render fills it with proxies
"""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Collection, Constraint, Object, Scene, ViewLayer, Window

from ... import compat, schema
from ...drivers import Variables, drive
from ..settings import Settings

PREFIX = "skybox_"
SKY = "skybox_scene"
STAGE = "skybox_stage"
ORIGIN = "skybox_origin"
EDIT = "skybox_edit"
RENDER = "skybox_render"
INSTANCE = "skybox_instance"
CAMERA = "skybox_camera"
PART = "skybox_part"
PROXY = "skybox_proxy"

# Driver expressions, in `Rig.variables`: the scenery's units to the level's, and back.
ENLARGE = "(max(scale, 0.001) / shrunk_by)"
SHRINK = "(shrunk_by / max(scale, 0.001))"

# The origin, turned with the scenery.
_TURNED_ORIGIN = ("(x * cos(turn) - y * sin(turn))", "(x * sin(turn) + y * cos(turn))", "z")
_KINDS = (
    *("objects", "collections", "node_groups", "materials", "particles", "cameras", "lights"),
    *("meshes", "curves", "hair_curves", "pointclouds", "volumes", "metaballs"),
)


class Rig(Settings):
    """A level's skybox. Any part may have been deleted: see `build.is_intact`."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    @property
    def record(self) -> schema.SkyboxRecord:
        return schema.SkyboxRecord(self.scene[schema.SKYBOX])

    @property
    def origin(self) -> Any:
        return self.record.origin

    @property
    def sky(self) -> Any:
        """The scene in which the miniature is rendered and edited."""
        if self.record.sky is None or schema.role_of(self.record.sky) == SKY:
            return self.record.sky
        # After an undo, the pointer to a scene that had been deleted can lead to another.
        skies = (scene for scene in bpy.data.scenes if schema.role_of(scene) == SKY)
        return next((sky for sky in skies if level_of(sky) == self.scene), None)

    @property
    def scenery(self) -> Any:
        """The user's collection."""
        return self.record.scenery

    @property
    def stage(self) -> Any:
        """The collection that stands for the skybox in the level's view layers."""
        return self.record.stage

    @property
    def instance(self) -> Any:
        """The empty that shows the scenery in the level's viewport, and to exporters."""
        return self.stage and schema.find(self.stage.objects, INSTANCE)

    @property
    def camera(self) -> Any:
        """The camera that Edit Miniature looks through."""
        return schema.find(self.collection(EDIT).objects, CAMERA)

    @property
    def engine(self) -> str:
        return self.scene.render.engine

    @property
    def is_eevee(self) -> bool:
        return self.engine == compat.EEVEE

    @property
    def is_workbench(self) -> bool:
        return self.engine == "BLENDER_WORKBENCH"

    @property
    def is_editable(self) -> bool:
        return not self.scene.library and self.record.version <= schema.FORMAT_VERSION

    @property
    def variables(self) -> Variables:
        """For drivers: ENLARGE and SHRINK use these."""
        return {name: (self.origin, f'["{name}"]') for name in ("scale", "shrunk_by")}

    def layer(self, role: str) -> Any:
        """The sky scene's EDIT or RENDER view layer."""
        return self.sky and schema.find(self.sky.view_layers, role)

    def collection(self, role: str) -> Any:
        """What only the sky scene's EDIT or RENDER view layer shows."""
        return self.sky and schema.find(self.sky.collection.children, role)

    def place(self, empty: Object, size: str = "", turn: str = "", shift: str = "") -> None:
        """Drive an object's scale, its heading, and its location as a multiple of the origin's."""
        heading = {"turn": (self.origin, '["rotation"]')}
        position = {axis: (self.origin, f"location[{index}]") for index, axis in enumerate("xyz")}
        if turn:
            drive(empty, "rotation_euler", turn, heading, 2)
        for index, coordinate in enumerate(_TURNED_ORIGIN):
            if size:
                drive(empty, "scale", size, self.variables, index)
            if shift:
                variables = {**self.variables, **heading, **position}
                drive(empty, "location", f"{shift} * {coordinate}", variables, index)


def is_ours(data: Any) -> bool:
    return (schema.role_of(data) or "").startswith(PREFIX)


def ours_among(candidates: Iterable[Any]) -> list[Any]:
    return list(filter(is_ours, schema.tagged(candidates)))


def level_of(scene: Any) -> Scene:
    """The scene itself, or for a sky scene the level that it serves."""
    return schema.SkySceneRecord(scene).level or scene


def rig_of(scene: Any) -> Rig | None:
    return Rig(scene) if scene.get(schema.SKYBOX) is not None else None


def editable_rigs() -> list[Rig]:
    return [rig for rig in map(rig_of, bpy.data.scenes) if rig and rig.is_editable]


def windows() -> list[Window]:
    return [window for manager in bpy.data.window_managers for window in manager.windows]


def windows_showing(scene: Scene) -> list[Window]:
    return [window for window in windows() if window.scene == scene]


def rendered_layers(scene: Scene) -> list[ViewLayer]:
    return [layer for layer in scene.view_layers if layer.use] or [scene.view_layers[0]]


def new_collection(name: str, role: str, parent: Collection | None = None) -> Collection:
    collection = schema.tag(bpy.data.collections.new(name), role)
    if parent:
        parent.children.link(collection)
    return collection


def link_all(collection: Collection, objects: Iterable[Object]) -> Collection:
    link = collection.objects.link
    for obj in dict.fromkeys(objects):
        link(obj)
    return collection


def copy_transforms(follower: Object, target: Object, mix_mode: str = "REPLACE") -> Constraint:
    constraint: Any = follower.constraints.new("COPY_TRANSFORMS")
    constraint.target, constraint.mix_mode = target, mix_mode
    return constraint


def new_object(name: str, role: str, collection: Collection, data: Any = None) -> Object:
    created = schema.tag(bpy.data.objects.new(name, data), role)
    collection.objects.link(created)
    return created


def new_instancer(name: str, role: str, collection: Collection, shown: Collection | None) -> Object:
    empty = new_object(name, role, collection)
    empty.instance_type, empty.instance_collection = "COLLECTION", shown
    empty.empty_display_size, empty.hide_select = 1e-4, True
    return empty


def our_data() -> list[ID]:
    """All the data-blocks that skyboxes have made in this file, other than scenes."""
    blocks = (data for kind in _KINDS for data in ours_among(getattr(bpy.data, kind)))
    return [data for data in blocks if not data.library]


def discard(*parts: ID | None) -> None:
    """Delete those of `parts` that we made, and whatever of ours is left without a user."""
    bpy.data.batch_remove({part for part in parts if part and is_ours(part)})
    while unused := [data for data in our_data() if not data.users]:
        bpy.data.batch_remove(unused)
