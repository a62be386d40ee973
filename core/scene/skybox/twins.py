"""Collections that look like the user's objects when instanced at another size.

Most objects are simply linked in. Lamps and some materials depend on size or place, so their
objects get stand-ins, as do collection instances that hold any.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
from mathutils import Matrix

from .. import compat
from ..drivers import drive, follow
from . import layers, rig, states
from .materials import COLOUR, Adapter
from .properties import assign, copy_transforms, store

# On the twin of an instanced collection: that collection.
_SOURCE = "skysmith_source"
_LAMP_SIZES = ("shadow_soft_size", "size", "size_y", "cutoff_distance")
_LAMP_LOOKS = ("color", "spot_size", "spot_blend", "spread", "exposure", "temperature")


def set_members(collection: Any, wanted: Iterable[Any]) -> None:
    """Make `wanted` the collection's objects, and delete stand-ins that are left over."""
    present, kept = set(collection.objects), dict.fromkeys(wanted)
    for item in kept:
        if item not in present:
            collection.objects.link(item)
    leftovers = present - kept.keys()
    for item in leftovers:
        collection.objects.unlink(item)
        if rig.is_ours(item):
            _let_go_of_shared(item)
    rig.discard(*leftovers)


def _let_go_of_shared(stand_in: Any) -> None:
    if stand_in.instance_collection and stand_in.instance_collection.users > 1:
        stand_in.instance_collection = None
    for slot in stand_in.material_slots:
        if rig.is_ours(slot.material) and slot.material.users > 1:
            slot.material = None


@dataclass
class Resizer:
    """Fills twins for instancing at the size and place that `adapter` is for."""

    adapter: Adapter
    # An object whose scale undoes the change of size, if there is one.
    counterweight: Any
    # Whether to look for edits that the existing stand-ins do not follow by themselves.
    thorough: bool
    _twins: dict[tuple[Any, bool], Any] = field(default_factory=dict)
    _filled: set[Any] = field(default_factory=set)
    _mixed: dict[Any, bool] = field(default_factory=dict)

    def fill(self, twin: Any, objects: Iterable[Any], lamps: bool = False) -> None:
        """Mirror either the lamps that have to be resized, or everything else."""
        stand_ins = {source_of(item): item for item in twin.objects if rig.is_ours(item)}
        for stand_in in stand_ins.values():
            if nested := layers.instanced_by(stand_in):
                self._twins.setdefault((nested.get(_SOURCE), lamps), nested)
            for slot in stand_in.material_slots:
                self.adapter.remember(slot.material)
        set_members(
            twin,
            [
                self._stand_in(item, stand_ins.get(item), lamps) if self._differs(item) else item
                for item in objects
                if self._belongs(item, lamps)
            ],
        )

    def _belongs(self, item: Any, lamps: bool) -> bool:
        if self.counterweight is None:
            return True
        if item.type == "LIGHT":
            return lamps
        if lamps:
            return bool(layers.instanced_by(item)) and self._differs(item)
        return item.type not in ("LIGHT_PROBE", "CAMERA")

    def _differs(self, item: Any) -> bool:
        """Whether an instance of the object itself would look wrong."""
        if item.type == "LIGHT" or (item.type == "VOLUME" and item.data.render.space == "WORLD"):
            return self.counterweight is not None
        if collection := layers.instanced_by(item):
            if collection not in self._mixed:
                self._mixed[collection] = any(map(self._differs, collection.all_objects))
            return self._mixed[collection]
        needs_copy = any(self.adapter.needs_copy(slot.material) for slot in item.material_slots)
        return needs_copy and self._can_stand_in_for(item)

    def _can_stand_in_for(self, item: Any) -> bool:
        """A stand-in has no parent and no children, and is in no lamp's list of receivers."""
        family = filter(None, (item, item.parent))
        is_instancing = any(one.instance_type in ("VERTS", "FACES") for one in family)
        is_deformed = item.parent and item.parent_type in ("ARMATURE", "LATTICE")
        return not (is_instancing or is_deformed or item in self._light_linked)

    @cached_property
    def _light_linked(self) -> set[Any]:
        links = (item.light_linking for item in bpy.data.objects)
        lists = {
            one for link in links for one in (link.receiver_collection, link.blocker_collection)
        }
        return {item for one in lists if one for item in one.all_objects}

    def _stand_in(self, source: Any, existing: Any, lamps: bool) -> Any:
        state = self._state_of(source) if self.thorough or not existing else existing[rig.STATE]
        stand_in = existing if existing and existing[rig.STATE] == state else self._copy(source)
        store(stand_in, rig.STATE, state)
        if collection := layers.instanced_by(source):
            assign(stand_in, instance_collection=self._nested_twin(collection, lamps))
        return stand_in

    def _nested_twin(self, collection: Any, lamps: bool) -> Any:
        """One for all the instances of a collection."""
        twin = self._twins.get((collection, lamps))
        if twin is None:
            twin = self._twins[collection, lamps] = rig.new_collection(
                f"{collection.name} (skybox)"
            )
            twin[_SOURCE] = collection
        if twin not in self._filled:
            self._filled.add(twin)
            assign(twin, instance_offset=collection.instance_offset)
            self.fill(twin, layers.instanced_objects(collection), lamps)
        return twin

    def _copy(self, source: Any) -> Any:
        copy = rig.private_copy(source)
        for collection in copy.users_collection if copy.rigid_body else ():
            collection.objects.unlink(copy)
        copy.parent, copy.matrix_basis = None, Matrix()
        copy.constraints.clear()
        copy_transforms(copy, source)
        if source.type == "LIGHT":
            self._resize_lamp(copy, source.data)
        else:
            self._adapt_materials(copy, source)
        return copy

    def _resize_lamp(self, copy: Any, source: Any) -> None:
        # Engines disagree on what scale does to a lamp, so it is cancelled and the data resized.
        unscale = copy.constraints.new("COPY_SCALE")
        unscale.target, unscale.use_offset = self.counterweight, True
        if source.type == "SUN":
            return
        light = copy.data = rig.private_copy(source)
        size = self.adapter.factor
        light.animation_data_clear()
        power = f"{size} * {size}" if compat.has_fixed_power(source) else "1"
        factors = {"energy": power}
        factors |= dict.fromkeys(_LAMP_SIZES, size) | dict.fromkeys(_LAMP_LOOKS, "1")
        for name, factor in factors.items():
            if hasattr(source, name):
                follow(light, source, name, factor, **self.adapter.variables)

    def _adapt_materials(self, copy: Any, source: Any) -> None:
        for slot in copy.material_slots:
            if self.adapter.needs_copy(material := slot.material):
                slot.link = "OBJECT"
                slot.material = self.adapter.copy_of(material)
        copy[COLOUR] = source.color[:]
        for index in range(4) if compat.is_animated(source, "color") else ():
            drive(copy, f'["{COLOUR}"]', "value", {"value": (source, f"color[{index}]")}, index)

    def _state_of(self, source: Any) -> str:
        """Covers what a stand-in copies, and leaves out what it follows live."""
        materials = [self.adapter.state_of(slot.material) for slot in source.material_slots]
        followed = {"energy", *_LAMP_SIZES, *_LAMP_LOOKS}
        lamp = source.type == "LIGHT" and states.of_shader(source.data, followed)
        return states.digest(states.of_object(source), materials, lamp)


def source_of(stand_in: Any) -> Any:
    return stand_in.constraints[0].target if stand_in.constraints else None
