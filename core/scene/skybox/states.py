"""Digests that change whenever data is edited, so that copies of it can be made again."""

import hashlib
from collections.abc import Container
from functools import cache
from typing import Any

import bpy

from .. import compat
from .properties import comparable, values_of

# What only the interface shows, what changes with time, and what leads back up.
_IGNORED = {
    *("location", "location_absolute", "width", "height", "hide", "show_expanded", "is_active"),
    *("frame_current", "rna_type", "node", "parent"),
}
_LISTS = {"inputs", "outputs", "elements", "curves", "points"}
_PLACEMENT = {
    *("matrix_world", "matrix_local", "matrix_basis", "matrix_parent_inverse", "dimensions"),
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
}


def digest(*state: Any) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()


def of_object(item: Any) -> list[Any]:
    """Without its placement, and without what is in its data and materials."""
    return [
        values_of(item, _PLACEMENT),
        [repr((item.data, item.instance_collection)), _in_depth(item.light_linking)],
        (_animation(item), compat.is_animated(item, "color")),
        _custom_values(item),
        [(_in_depth(one), _custom_values(compat.node_inputs(one))) for one in item.modifiers],
    ]


def of_shader(owner: Any, skip: Container[str] = ()) -> list[Any]:
    """A material or a light, with its nodes and their groups."""
    return [values_of(owner, skip), _tree(compat.shader_tree(owner))]


def _tree(tree: Any) -> list[Any]:
    if tree is None:
        return []
    links = [
        (link.from_socket.path_from_id(), link.to_socket.path_from_id(), link.is_muted)
        for link in tree.links
    ]
    nodes = [(_in_depth(node), _tree(getattr(node, "node_tree", None))) for node in tree.nodes]
    return [links, _animation(tree), nodes]


def _in_depth(struct: Any, depth: int = 3) -> Any:
    """A struct's values and those of the structs that it owns. Other data is only named."""
    if struct is None or isinstance(struct, str | bpy.types.ID):
        return repr(struct)
    state = values_of(struct, _IGNORED)
    for name, is_list in _parts(struct.__class__) if depth else ():
        parts = getattr(struct, name)
        state += [_in_depth(part, depth - 1) for part in (parts if is_list else [parts])]
    return state


@cache
def _parts(kind: Any) -> list[tuple[str, bool]]:
    return [
        (rna.identifier, rna.type == "COLLECTION")
        for rna in kind.bl_rna.properties
        if rna.identifier not in _IGNORED
        and (
            rna.type == "POINTER"
            or (rna.type == "STRING" and not rna.is_readonly)
            or (rna.type == "COLLECTION" and rna.identifier in _LISTS)
        )
    ]


def _custom_values(owner: Any) -> list[Any]:
    return [
        (key, repr(value) if hasattr(value, "keys") else comparable(value))
        for key, value in owner.items()
    ]


def _animation(owner: Any) -> Any:
    animation = owner.animation_data
    return animation and (repr(animation.action), len(animation.drivers))
