"""Really scales full-size scenery down, and back, so that it looks the same through the skybox."""

from typing import Any

import bpy
from bpy.types import ID, Light, Material, Object, ParticleSettings
from mathutils import Matrix, Vector

from .. import compat, schema
from ..nodes import Builder
from . import shaders
from .proxies.placement import LIGHT_SIZES
from .references import references, users_of
from .rig import parts
from .rig.layers import has_ancestor
from .rig.parts import Rig
from .ties import Ties

# On a node that was put in to resize a value.
_RESIZER = "shrink_resizer"


def shrink(rig: Rig) -> bool:
    """Under one parent, so that keys, drivers and constraints stay as they are.

    Says whether it did, which it does not where that would change any picture.
    """
    record, ties = rig.record, Ties(rig)
    if ties.obstacle:
        return False
    record.shrink_scale, record.shrink_origin = rig.scale, rig.origin.location[:]
    parent = record.shrink_parent = bpy.data.objects.new("Miniature", None)
    parent.matrix_basis = _shrinking(rig)
    rig.scenery.objects.link(parent)
    for obj in ties.carried:
        if not obj.parent:
            _place_under(obj, parent, Matrix())
    _resize(ties.carried, parent.matrix_basis.copy())
    return True


def scale_back(rig: Rig) -> None:
    """What was added to the miniature since grows with it."""
    record, growth = rig.record, _shrinking(rig).inverted()
    parent = record.shrink_parent or bpy.data.objects.new("Miniature", None)
    if parent not in rig.scenery.all_objects[:]:
        rig.scenery.objects.link(parent)
    members = {parent, *Ties(rig).carried}
    objects = [x for x in rig.scenery.all_objects if x in members or has_ancestor(x, members)]
    objects.remove(parent)
    for obj in objects:
        if not obj.parent:
            _place_under(obj, parent, parent.matrix_basis.inverted())
        elif not has_ancestor(obj, members):
            above = obj.parent.matrix_world
            obj.matrix_parent_inverse = (
                above.inverted_safe() @ growth @ above @ obj.matrix_parent_inverse
            )
    parent.matrix_basis = growth @ parent.matrix_basis
    _resize(objects, growth)
    record.shrink_scale, record.shrink_origin, record.shrink_parent = 1.0, [], None
    _dissolve(parent)


def hand_over(rig: Rig, heir: Rig) -> None:
    """To another skybox of the same scenery, so that the last one to go scales it back."""
    for name in ("shrink_scale", "shrink_origin", "shrink_parent"):
        setattr(heir.record, name, getattr(rig.record, name))


def _shrinking(rig: Rig) -> Matrix:
    return Matrix.Translation(rig.record.shrink_origin) @ Matrix.Scale(
        1 / rig.record.shrink_scale, 4
    )


def _place_under(obj: Object, parent: Object, inverse: Matrix) -> None:
    obj.parent, obj.parent_type = parent, "OBJECT"
    obj.matrix_parent_inverse = inverse


def _dissolve(parent: Object) -> None:
    """It stays for the animated objects that it still resizes."""
    if compat.animation_curves(parent) or parent.parent:
        return
    kept = False
    for child in parent.children:
        carried = parent.matrix_basis @ child.matrix_parent_inverse
        if all(row.length < 1e-4 for row in (carried - Matrix())[:]):
            child.parent = None
        elif compat.animation_curves(child) or child.constraints:
            kept = True
        else:
            child.parent, child.matrix_basis = None, carried @ child.matrix_basis
    if not kept:
        bpy.data.objects.remove(parent)


def _resize(objects: list[Object], transform: Matrix) -> None:
    factor, done = transform.to_scale()[0], set()
    members = _own_sized_data(objects)
    for data in members:
        if isinstance(data, Object) and data.type == "LIGHT":
            # Engines disagree on what scale does to a light, so it is cancelled.
            data.delta_scale = data.delta_scale / factor
        elif isinstance(data, Light) and data.type != "SUN":
            _multiply(data, "energy", factor**2 if compat.has_fixed_power(data) else 1)
            for name in (name for name in LIGHT_SIZES if hasattr(data, name)):
                _multiply(data, name, factor)
        elif isinstance(data, ParticleSettings):
            # Particles take their size from what they instance, and not from their emitter.
            sources = users_of([data]).keys() & objects
            _multiply(data, "particle_size", 1 if sources and data.use_scale_instance else factor)
        elif isinstance(data, Material):
            for socket, power in shaders.sized_inputs(data):
                if socket not in done:
                    done.add(socket)
                    _resize_input(socket, factor**power)
            for output in set(shaders.position_outputs(data)) - done:
                done.add(output)
                _move_position(output, transform.inverted())


def _is_sized(data: Any) -> bool:
    if isinstance(data, Material):
        return bool(shaders.sized_inputs(data) or shaders.position_outputs(data))
    return isinstance(data, Light | ParticleSettings | bpy.types.ShaderNodeTree)


def _own_sized_data(objects: list[Object]) -> list[Any]:
    """All that has to be resized. The scenery gets its own copy of what others use too."""
    inside = users_of(objects)
    others = [obj for obj in bpy.data.objects if obj not in inside and not parts.is_ours(obj)]
    shared = users_of([*others, *bpy.data.worlds]).keys() - objects
    owned: dict[Any, Any] = {}

    def own(data: Any) -> Any:
        if data is None or (isinstance(data, bpy.types.Volume) and data.render.space == "OBJECT"):
            return data
        if data not in owned:
            owned[data] = data
            if data in shared or data.library:
                owned[data] = _copy(data)
            for target, point_at in list(references(owned[data])):
                is_needed = target and any(map(_needs_resizing, users_of([target])))
                if (is_needed or (_is_sized(data) and _is_sized(target))) and own(target) != target:
                    point_at(owned[target])
        return owned[data]

    for obj in objects:
        own(obj)
    return list(owned.values())


def _needs_resizing(data: Any) -> bool:
    return isinstance(data, Material | Light | ParticleSettings) and _is_sized(data)


def _copy(data: ID) -> ID:
    copy = data.copy()
    copy.name = f"{data.name} (miniature)"
    return copy


def _multiply(struct: Any, name: str, factor: float) -> None:
    """A value with its keys, or its driver."""
    owner, path, value = struct.id_data, struct.path_from_id(name), getattr(struct, name)
    is_array = hasattr(value, "__len__")
    setattr(struct, name, [one * factor for one in value] if is_array else value * factor)
    if not compat.is_animated(owner, path):
        return
    animation = owner.animation_data
    if animation.action and (animation.action.users > 1 or animation.action.library):
        animation.action = animation.action.copy()
    for curve in (curve for curve in compat.animation_curves(owner) if curve.data_path == path):
        for key in curve.keyframe_points:
            for point in (key.co, key.handle_left, key.handle_right):
                point.y *= factor
        if curve.driver and not curve.keyframe_points:
            line: Any = next(iter(curve.modifiers), None) or curve.modifiers.new("GENERATOR")
            line.coefficients = [value * factor for value in line.coefficients]


def _resize_input(socket: Any, factor: float) -> None:
    if not socket.is_linked:
        _multiply(socket, "default_value", factor)
    elif schema.role_of(source := socket.links[0].from_node) == _RESIZER:
        _bypass(source)
    else:
        nodes = Builder(socket.id_data)
        product = nodes.vector("SCALE", socket.links[0].from_socket, factor)
        schema.tag(product.node, _RESIZER).location = socket.node.location - Vector((180, 0))
        nodes.feed(socket, product)


def _move_position(output: Any, transform: Matrix) -> None:
    """Shaders go on getting the positions that they were made for."""
    sockets = [link.to_socket for link in output.links]
    if resizer := schema.find((socket.node for socket in sockets), _RESIZER):
        _bypass(resizer)
        return
    nodes = Builder(output.id_data)
    moved = nodes.vector("MULTIPLY_ADD", output, transform.to_scale(), transform.translation)
    schema.tag(moved.node, _RESIZER).location = output.node.location + Vector((180, 0))
    for socket in sockets:
        nodes.feed(socket, moved)


def _bypass(node: Any) -> None:
    tree = node.id_data
    for source in node.inputs[0].links:
        for link in node.outputs[0].links:
            tree.links.new(source.from_socket, link.to_socket)
    tree.nodes.remove(node)
