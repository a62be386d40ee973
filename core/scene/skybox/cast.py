"""Sorts out the objects that need no closer look, as most of a large scene's are such.

A plain object is a mesh that nothing moves, changes or masks. Its place and its vertices can be
read without a dependency graph, and only its materials can make it differ from another.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bpy.types import Object
from mathutils import Matrix

from .references import users_of


@dataclass
class Cast:
    """The objects that render in one scene."""

    objects: list[Object]

    @cached_property
    def places(self) -> dict[Object, Matrix]:
        """The world matrix of each plain object."""
        parents: dict[Object, Matrix | None] = {}
        found = ((obj, _place(obj, parents)) for obj in self.objects if _is_plain(obj))
        return {obj: place for obj, place in found if place is not None}

    @cached_property
    def examples(self) -> dict[Any, Object]:
        """For each plain object, the first that has the same materials."""
        first: dict[Any, Object] = {}
        return {obj: first.setdefault((*obj.data.materials[:],), obj) for obj in self.places}

    @cached_property
    def distinct(self) -> list[Object]:
        """Without the plain objects that an example stands for."""
        examples = self.examples
        return [obj for obj in self.objects if examples.get(obj, obj) is obj]

    def data(self, *others: Any) -> dict[Any, Any]:
        """Every kind of data that they and `others` are made of, each with one that uses it."""
        return users_of([*self.distinct, *filter(None, others)])

    def replacing(self, proxies: dict[Any, Object]) -> "Cast":
        return Cast([proxies.get(obj, obj) for obj in self.objects]) if proxies else self


def _is_plain(obj: Any) -> bool:
    if obj.type != "MESH" or obj.modifiers or obj.is_holdout or obj.is_shadow_catcher:
        return False
    mesh = obj.data
    if mesh.shape_keys or mesh.animation_data or mesh.is_editmode:
        return False
    return "OBJECT" not in [slot.link for slot in obj.material_slots]


def _place(obj: Any, parents: dict[Object, Matrix | None]) -> Matrix | None:
    """None if anything but its own values may place it. `matrix_world` can be out of date."""
    if obj.animation_data or obj.constraints or obj.rigid_body or obj.instance_type != "NONE":
        return None
    if (parent := obj.parent) is None:
        return obj.matrix_basis
    if obj.parent_type != "OBJECT" or parent.type not in ("MESH", "EMPTY"):
        return None
    if parent not in parents:
        parents[parent] = _place(parent, parents)
    above = parents[parent]
    return None if above is None else above @ obj.matrix_parent_inverse @ obj.matrix_basis
