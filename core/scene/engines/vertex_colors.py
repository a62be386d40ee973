"""Procedural base colours, which glTF would leave white, baked to the vertices for an export."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Material, Object, Scene

from ...errors import SkysmithError
from .. import compat
from ..nodes import Builder
from ..rendering import override
from ..skybox.proxies.simulations import is_simulated
from .scratch import show_alone

ATTRIBUTE = "Baked Color"
# The exporter reads these by itself.
_PLAIN = ("RGB", "VERTEX_COLOR", "ATTRIBUTE")


def bake(undo: ExitStack, level: Scene, objects: list[Object]) -> None:
    """Until `undo` closes, those objects that need it have a baked mesh in place of their own."""
    procedural = set(filter(_procedural_color, bpy.data.materials))
    alike: dict[Any, list[Object]] = {}
    for obj in objects:
        materials = [slot.material for slot in obj.material_slots]
        if obj.type == "MESH" and not obj.library and procedural.intersection(materials):
            alike.setdefault(obj if obj.modifiers else (obj.data, *materials), []).append(obj)
    for users in alike.values():
        mesh = _baked_mesh(undo, level, users[0]) if users[0].mode == "OBJECT" else None
        for obj in users if mesh else ():
            for modifier in obj.modifiers:
                override(undo, modifier, show_viewport=False)
            for slot in obj.material_slots:
                override(undo, slot, link="DATA")
            undo.callback(setattr, obj, "active_material_index", obj.active_material_index)
            override(undo, obj, data=mesh)


def _procedural_color(material: Material | None) -> Any:
    """The Base Color socket, if nodes compute it without an image."""
    tree = compat.shader_tree(material)
    shaders = [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"] if tree else []
    socket = next((one.inputs["Base Color"] for one in shaders if one.outputs[0].is_linked), None)
    if not (socket and socket.links) or socket.links[0].from_node.type in _PLAIN:
        return None
    pending, seen = [socket.links[0].from_node], set()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += [link.from_node for one in node.inputs for link in one.links]
            pending += node.node_tree.nodes if node.type == "GROUP" and node.node_tree else ()
    return None if any(node.type == "TEX_IMAGE" for node in seen) else socket


def _baked_mesh(undo: ExitStack, level: Scene, original: Object) -> Any:
    """None where one mesh cannot stand for the object, as it has instances or no faces."""
    with ExitStack() as baking:
        obj: Any = original.copy()
        baking.callback(bpy.data.objects.remove, obj)
        obj.hide_select = obj.hide_render = obj.hide_viewport = False
        # A copy would start its simulations afresh.
        source = original if is_simulated(original) and not original.hide_viewport else obj
        scene: Any = show_alone(baking, "Bake", level, [*{obj, source}])
        graph = bpy.context.evaluated_depsgraph_get()
        if any(one.is_instance and one.parent.original == source for one in graph.object_instances):
            return None
        mesh: Any = bpy.data.meshes.new_from_object(source.evaluated_get(graph), depsgraph=graph)
        undo.callback(bpy.data.meshes.remove, mesh)
        materials = [slot.material for slot in obj.material_slots]
        # Blender drops an object's own materials when it gets a mesh with fewer slots.
        if not (mesh.polygons and hasattr(scene, "cycles")) or len(mesh.materials) != len(
            materials
        ):
            return None
        obj.modifiers.clear()
        obj.data = mesh
        for slot, material in zip(obj.material_slots, materials, strict=True):
            slot.link, slot.material = "DATA", _glowing(baking, material)
        domain = "POINT" if len(materials) == 1 else "CORNER"
        layer = mesh.color_attributes.new(ATTRIBUTE, "FLOAT_COLOR", domain)
        mesh.color_attributes.active_color, name = layer, layer.name
        scene.render.engine, scene.cycles.samples = "CYCLES", 1
        scene.world = None  # Cycles would load its image, and build an importance map.
        obj.select_set(True)
        context: Any = bpy.context
        context.view_layer.objects.active = obj
        try:
            with context.temp_override(active_object=obj, selected_objects=[obj]):
                bpy.ops.object.bake(type="EMIT", target="VERTEX_COLORS")
        except RuntimeError as error:
            raise SkysmithError(f'"{original.name}" cannot be baked: {error}'.strip()) from None
        for index, material in enumerate(materials):
            mesh.materials[index] = _painted(undo, material, name)
    return mesh


def _glowing(undo: ExitStack, material: Material | None) -> Material:
    """Emits a procedural base colour, or else white, which leaves any other as it is."""
    copy = material.copy() if _procedural_color(material) else bpy.data.materials.new("White")
    undo.callback(bpy.data.materials.remove, copy)
    socket, nodes = _procedural_color(copy), Builder(compat.ensure_shader_tree(copy))
    color = socket.links[0].from_socket if socket else (1, 1, 1, 1)
    glow = nodes.node("ShaderNodeEmission", {"Color": color}).outputs[0]
    for node in nodes.tree.nodes:
        if node.type == "OUTPUT_MATERIAL":
            nodes.feed(node.inputs["Surface"], glow)
    return copy


def _painted(undo: ExitStack, material: Material | None, attribute: str) -> Material | None:
    if not _procedural_color(material):
        return material
    copy = material.copy()
    undo.callback(bpy.data.materials.remove, copy)
    nodes = Builder(compat.ensure_shader_tree(copy))
    painted = nodes.node("ShaderNodeVertexColor", layer_name=attribute)
    nodes.feed(_procedural_color(copy), painted.outputs[0])
    return copy
