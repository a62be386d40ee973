"""What in the scenery can shrink under one parent, and what would then look different."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import bpy
from bpy.types import Object

from .. import compat
from .references import references, users_of
from .rig import cameras, layers, parts
from .rig.parts import Rig

# What works in world space, with lengths that a parent's scale does not reach.
_SIMULATIONS = {"CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT"}
_MEASURING = {"VERTEX_WEIGHT_PROXIMITY", "MESH_DEFORM", "MESH_TO_VOLUME", "UV_PROJECT"}
_SCALABLE_CONSTRAINTS = (
    *("COPY_LOCATION", "COPY_ROTATION", "COPY_TRANSFORMS", "LIMIT_ROTATION", "FOLLOW_PATH"),
    *("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK"),
)
_WORLD_NODES = ("GeometryNodeSelfObject", "GeometryNodeInputActiveCamera")
# Through these, everything leads to everything.
_HOLDERS = ("SCENE", "COLLECTION", "WINDOWMANAGER", "SCREEN", "WORKSPACE", "LIBRARY")


class Ties:
    """Holds until the file changes."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._uses: dict[Any, set[Any]] = defaultdict(set)
        for data, users in bpy.data.user_map().items():
            for user in users if data.id_type not in _HOLDERS else ():
                self._uses[user].add(data)
        self._named_by, self._spaces = cache(_named_by), cache(_spaces)
        self._reads_lengths = cache(_reads_lengths)

        objects = rig.scenery.all_objects[:]
        shown = {obj for obj in layers.scenery_objects(rig) if not obj.hide_render}
        kits = set().union(*map(self._instanced_by, objects)) - shown
        staying = kits.union(cameras.cameras_of(rig.scene))
        self.carried = [obj for obj in objects if obj not in staying]
        """Without what renders only through instances, since it shrinks with those."""

    @property
    def obstacle(self) -> str:
        """Why the scenery, or anything else, would look different if it shrank. Or nothing."""
        return next(self._obstacles(), "")

    def _obstacles(self) -> Iterator[str]:
        rig, carried = self.rig, set(self.carried)
        for obj in self.carried:
            yield from (f'"{obj.name}" has {what}' for what in self._in_world_space(obj))
        moved = carried | {obj for obj in bpy.data.objects if layers.has_ancestor(obj, carried)}
        level = (obj for obj in layers.level_objects(rig) if not obj.hide_render)
        for obj in moved.intersection([*level, *cameras.cameras_of(rig.scene)]) - carried:
            yield f'"{obj.name}" is in the level, and a child of the scenery'
        for scene in (one for one in bpy.data.scenes if parts.level_of(one) != rig.scene):
            for obj in moved.intersection(scene.objects):
                yield f'"{obj.name}" is in scene "{parts.level_of(scene).name}" too'
        for obj in (obj for obj in bpy.data.objects if obj.users and not parts.is_ours(obj)):
            instanced = self._instanced_by(obj)
            # Particles are resized to suit their source.
            scattered = (self._named_by(one.settings) for one in obj.particle_systems)
            for other in (instanced & moved).difference(*(scattered if obj in moved else ())):
                yield f'"{obj.name}" instances "{other.name}", which would shrink'
            for other in self._targets_of(obj) - instanced:
                if (obj in moved) != (other in moved):
                    yield f'"{obj.name}" depends on "{other.name}", and only one would shrink'

    def _in_world_space(self, obj: Any) -> Iterator[str]:
        kinds, systems = {one.type for one in obj.modifiers}, obj.particle_systems
        if obj.rigid_body or kinds & _SIMULATIONS or not all(map(_only_scatters, systems)):
            yield "physics or hair"
        is_global = any(getattr(one, "texture_coords", None) == "GLOBAL" for one in obj.modifiers)
        if is_global or kinds & _MEASURING:
            yield "a modifier that works in world space"
        on_bones = (one for bone in getattr(obj.pose, "bones", ()) for one in bone.constraints)
        worldly = (one for one in on_bones if one.owner_space == "WORLD" and one.type != "IK")
        if any(one.type not in _SCALABLE_CONSTRAINTS for one in (*obj.constraints, *worldly)):
            yield "a constraint that works in world space"
        if len(spaces := self._spaces_of(obj)) > 1 or "WORLD" in spaces:
            yield "nodes that may work in world space"
        if any(map(self._reads_lengths, self._parts_of(obj))):
            yield "a driver that works in world space"

    def _spaces_of(self, obj: Any) -> set[str]:
        trees = (one.node_group for one in obj.modifiers if one.type == "NODES")
        return set().union(*map(self._spaces, filter(None, trees)))

    def _named(self, obj: Object) -> set[Object]:
        targets = (target for target, _ in references(obj) if target and target != obj.parent)
        return set().union(*map(self._named_by, targets))

    def _instanced_by(self, obj: Object) -> set[Object]:
        """The objects that it shows as part of itself, wherever it is."""
        return set() if "RELATIVE" in self._spaces_of(obj) else self._named(obj)

    def _targets_of(self, obj: Any) -> set[Object]:
        """Every object that it, its data or its materials point at."""
        operands = (getattr(one, "collection", None) for one in obj.modifiers)
        found = self._named(obj).union(*map(self._named_by, filter(None, operands)))
        used = (data for part in self._parts_of(obj) for data in self._uses[part])
        return found.union(data for data in used if data.id_type == "OBJECT")

    def _parts_of(self, obj: Object) -> set[Any]:
        """Itself and all the data that it uses, short of other objects."""
        found, pending = {obj}, [obj]
        while pending:
            new = [data for data in self._uses[pending.pop()] - found if data.id_type != "OBJECT"]
            found.update(new)
            pending += new
        return found


def _named_by(data: Any) -> set[Object]:
    """The objects that a collection, a node tree or particles name. An object names itself."""
    if data.id_type == "OBJECT":
        return {data}
    holders = users_of([data], through_objects=False)
    return {one for holder in holders for one, _ in references(holder) if isinstance(one, Object)}


def _spaces(tree: Any) -> set[str]:
    """How Geometry Nodes read other objects: in their ORIGINAL space, RELATIVE or the WORLD's."""
    trees = (one for one in users_of([tree], through_objects=False) if one.id_type == "NODETREE")
    return {
        "WORLD" if node.bl_idname in _WORLD_NODES else node.transform_space
        for one in trees
        for node in one.nodes
        if node.bl_idname in _WORLD_NODES or node.type in ("OBJECT_INFO", "COLLECTION_INFO")
        if one.type == "GEOMETRY"
    }


def _only_scatters(system: Any) -> bool:
    settings = system.settings
    is_still = settings.type == "HAIR" or settings.physics_type == "NO"
    return is_still and settings.render_type in ("OBJECT", "COLLECTION")


def _reads_lengths(data: Any) -> bool:
    owners = filter(None, (data, getattr(data, "node_tree", None)))
    drivers = (curve.driver for owner in owners for curve in compat.animation_curves(owner))
    return any(_is_world_length(one) for driver in drivers if driver for one in driver.variables)


def _is_world_length(variable: Any) -> bool:
    target = variable.targets[0]
    if variable.type == "SINGLE_PROP":
        return target.data_path.startswith(("dimensions", "matrix_world"))
    is_length = variable.type == "TRANSFORMS" and not target.transform_type.startswith("ROT")
    return (is_length or variable.type == "LOC_DIFF") and target.transform_space == "WORLD_SPACE"
