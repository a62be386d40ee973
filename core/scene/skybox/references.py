"""The data-blocks that an object's picture depends on, and where they are named."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from bpy.types import ID, Object

from .. import compat
from .rig import layers

_SOCKETS = ("OBJECT", "COLLECTION", "MATERIAL")


class Reference(NamedTuple):
    target: Any
    point_at: Callable[[Any], None]


def references(data: Any) -> Iterator[Reference]:
    """In the same order for a data-block and its copy. An empty material slot has no target."""
    match data.id_type:
        case "OBJECT":
            yield from _of_object(data)
        case "COLLECTION":
            yield from (_member(data.objects, obj) for obj in data.objects[:])
            yield from (_member(data.children, child) for child in data.children[:])
        case "PARTICLE":
            yield from _attributes(data, "instance_object", "instance_collection")
        case "NODETREE":
            yield from _of_nodes(data)
        case "MATERIAL" | "WORLD" | "LIGHT":
            yield from _of_nodes(compat.shader_tree(data))
        case _:
            materials = getattr(data, "materials", ())
            yield from (_item(materials, index) for index in range(len(materials)))


def users_of(roots: Iterable[ID], through_objects: bool = True) -> dict[Any, Any]:
    """All that `roots` are made of, themselves included, each with the first root that uses it."""
    found: dict[Any, Any] = {root: root for root in roots}
    for root in list(found):
        pending = [root]
        while pending:
            for target, _ in references(pending.pop()):
                if (
                    target
                    and target not in found
                    and (through_objects or not isinstance(target, Object))
                ):
                    found[target] = root
                    pending.append(target)
    return found


def _of_object(obj: Any) -> Iterator[Reference]:
    yield from _attributes(obj, "data")
    if layers.instanced_by(obj):
        yield from _attributes(obj, "instance_collection")
    if obj.parent and obj.parent.instance_type in ("VERTS", "FACES"):
        yield from _attributes(obj, "parent")
    for slot in obj.material_slots:
        if slot.link == "OBJECT":
            yield from _attributes(slot, "material")
    for modifier in obj.modifiers:
        if modifier.type == "PARTICLE_SYSTEM":
            yield from _attributes(modifier.particle_system, "settings")
        elif modifier.type == "NODES":
            yield from _attributes(modifier, "node_group")
            for holder, name, key in compat.node_inputs(modifier):
                found = _attributes(holder, name) if name else [_item(holder, key)]
                yield from (one for one in found if isinstance(one.target, ID))


def _of_nodes(tree: Any) -> Iterator[Reference]:
    for node in tree.nodes if tree else ():
        yield from _attributes(node, "node_tree")
        if tree.type == "GEOMETRY":
            yield from _attributes(node, "material", "object", "collection")
            for socket in node.inputs:
                if socket.type in _SOCKETS:
                    yield from _attributes(socket, "default_value")


def _attributes(holder: Any, *names: str) -> Iterator[Reference]:
    for name in names:
        if target := getattr(holder, name, None):
            yield Reference(target, lambda new, name=name: setattr(holder, name, new))  # type: ignore[misc]


def _item(holder: Any, key: int | str) -> Reference:
    return Reference(holder[key], lambda new: holder.__setitem__(key, new))


def _member(members: Any, old: ID) -> Reference:
    def replace(new: ID) -> None:
        members.link(new)
        members.unlink(old)

    return Reference(old, replace)
