"""One proxy for many plain objects that differ from their originals only in their materials.

Blender takes longer to copy or delete an object the more there are, so 20,000 copies take a minute.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import zip_longest
from operator import attrgetter
from typing import Any

import bpy
from bpy.types import Material, NodeSocket, Object
from mathutils import Matrix

from ... import schema
from ...nodes import Builder
from .. import shaders
from ..cast import Cast
from ..rig import parts
from ..rig.parts import PROXY, Rig
from . import identity
from .copies import new_proxy

_FEWEST = 8
# A batch has these once for all its members. They are the starts of properties' names.
_SHARED = ("visible_", "hide_probe_", "shadow_terminator_", "lightgroup", "pass_index")
_SHARED_IN_CYCLES = ("use_camera_cull", "use_distance_cull", "shadow_", "ao_", "is_caustics_")
_PLACE = "place"


def batches(
    cast: Cast, shown: dict[Object, Object], apart: Container[Object]
) -> Iterator[tuple[Object, list[Object]]]:
    """Each batch with its members. `shown` has the proxies of the cast's examples."""
    examples = {x for x in cast.distinct if x in cast.places and shown[x] != x and _is_uniform(x)}
    if not examples or _names_objects():
        return
    shared = _shared_settings(next(iter(examples)))
    groups: dict[Any, list[Object]] = defaultdict(list)
    for obj, example in cast.examples.items():
        if example in examples and obj not in shown and obj not in apart:
            # Swapping materials makes a mesh of each object's own, unless they are instances.
            groups[example, obj.data.users > 1 and obj.data, shared(obj)].append(obj)
    for (example, mesh, _), members in groups.items():
        if len(members) >= _FEWEST:
            batch = _new_batch(members[0])
            nodes = Builder(add_nodes(batch))
            geometry = _one_mesh(nodes, members[0]) if mesh else _own_meshes(nodes, members)
            geometry = _swap_materials(nodes, geometry, example.data, shown[example].data)
            if mesh:
                geometry = _scatter(nodes, geometry, batch.data, [cast.places[x] for x in members])
            nodes.node("NodeGroupOutput", {0: geometry})
            yield batch, members


def add_nodes(obj: Any) -> Any:
    """Give a proxy a Geometry Nodes modifier, and return its empty tree."""
    tree: Any = schema.tag(bpy.data.node_groups.new(obj.name, "GeometryNodeTree"), PROXY)
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    obj.modifiers.new("Instance", "NODES").node_group = tree
    return tree


def _is_uniform(obj: Any) -> bool:
    """Whether its materials look the same on any object."""
    return not any(map(_depends_on_object, filter(None, obj.data.materials)))


def _depends_on_object(material: Material) -> bool:
    attributes = (node for node in shaders.used_nodes(material) if node.type == "ATTRIBUTE")
    return (
        identity.is_read_by(material)
        or any(node.attribute_type != "GEOMETRY" for node in attributes)
        or bool(shaders.closures(material, "Volume"))
    )


def _names_objects() -> bool:
    """Whether a render may have to tell one object from the next."""
    levels = [rig.scene for rig in parts.editable_rigs()]
    layers = (layer for level in levels for layer in level.view_layers)
    return any(Rig(level).is_workbench for level in levels) or any(
        layer.use_pass_cryptomatte_object or layer.use_pass_cryptomatte_asset for layer in layers
    )


def _shared_settings(obj: Any) -> "attrgetter[Any]":
    names = [
        name for name in dir(obj) if name.startswith(_SHARED) and name in obj.bl_rna.properties
    ]
    if hasattr(obj, "cycles"):
        names += [f"cycles.{x}" for x in dir(obj.cycles) if x.startswith(_SHARED_IN_CYCLES)]
    links = (f"light_linking.{kind}_collection" for kind in ("receiver", "blocker"))
    return attrgetter(*names, *links)


def _new_batch(member: Object) -> Any:
    batch = new_proxy(member)
    batch.data = schema.tag(bpy.data.meshes.new(batch.name), PROXY)
    batch.parent, batch.matrix_basis = None, Matrix()
    return batch


def _one_mesh(nodes: Builder, member: Object) -> NodeSocket:
    return nodes.node("GeometryNodeObjectInfo", {0: member}).outputs["Geometry"]


def _own_meshes(nodes: Builder, members: list[Object]) -> NodeSocket:
    collection = parts.link_all(parts.new_collection(nodes.tree.name, PROXY), members)
    return nodes.node("GeometryNodeCollectionInfo", {0: collection}).outputs[0]


def _swap_materials(nodes: Builder, geometry: NodeSocket, mesh: Any, proxy: Any) -> NodeSocket:
    for old, new in dict(zip_longest(mesh.materials, proxy.materials)).items():
        if not mesh.materials:
            geometry = nodes.node("GeometryNodeSetMaterial", {0: geometry, 2: new}).outputs[0]
        elif old != new:
            inputs = {0: geometry, "Old": old, "New": new}
            geometry = nodes.node("GeometryNodeReplaceMaterial", inputs).outputs[0]
    return geometry


def _scatter(nodes: Builder, geometry: NodeSocket, mesh: Any, places: list[Any]) -> NodeSocket:
    mesh.vertices.add(len(places))
    values = [value for place in places for column in place.transposed() for value in column]
    mesh.attributes.new(_PLACE, "FLOAT4X4", "POINT").data.foreach_set("value", values)
    points = nodes.node("NodeGroupInput").outputs[0]
    placed = nodes.node("GeometryNodeInstanceOnPoints", {0: points, "Instance": geometry})
    place = nodes.node("GeometryNodeInputNamedAttribute", {0: _PLACE}, data_type="FLOAT4X4")
    inputs = {0: placed.outputs[0], "Transform": place.outputs[0]}
    return nodes.node("GeometryNodeSetInstanceTransform", inputs).outputs[0]
