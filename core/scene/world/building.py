"""Wires a prepared sky into a world's nodes.

    Backdrop -> Mapping -> Blur -> Look-up -> Environment Texture -> Sun -> Light -> Output

The look-up is there only for an atlas, and the sun only if the sky has one.
"""

import json
from typing import Any

import bpy
from bpy.types import Image, Node, NodeSocket, NodeTree

from ...lighting import Sun
from .. import compat, schema
from ..nodes import Builder
from . import images, node_groups
from .preparing import Prepared
from .sky_world import ROLE, SkyWorld

REPLACED = ("look_up", "sun", "eevee_output")


def new_world(name: str) -> SkyWorld:
    """A world with the nodes that hold the user's controls, and no picture yet."""
    world = schema.tag(bpy.data.worlds.new(name), ROLE)
    nodes = Builder(compat.ensure_shader_tree(world))
    nodes.tree.nodes.clear()
    backdrop = _group_node(nodes, "backdrop", node_groups.backdrop())
    inputs = {"Vector": backdrop.outputs["Vector"]}
    # As a texture mapping, its rotation is the sky's own and not the look-up's.
    mapping = schema.tag(nodes.node("ShaderNodeMapping", inputs, vector_type="TEXTURE"), "mapping")
    inputs = {"Vector": mapping.outputs[0], "Blur": backdrop.outputs["Blur"]}
    _group_node(nodes, "scatter", node_groups.scatter(), inputs)
    schema.tag(nodes.node("ShaderNodeTexEnvironment"), "texture")
    light = _group_node(nodes, "light", node_groups.light())
    nodes.node("ShaderNodeOutputWorld", {"Surface": light.outputs["Surface"]})
    return SkyWorld(world)


def show(sky: SkyWorld, prepared: Prepared, image: Image) -> None:
    """Put a picture in the world, in place of any that was there. The controls are kept."""
    nodes, texture, old_image = Builder(sky.tree), sky.node("texture"), sky.image
    for node in filter(None, map(sky.find, REPLACED)):
        nodes.tree.nodes.remove(node)
    sky.texture.image = image
    if old_image and schema.role_of(old_image) == "sky_image" and not old_image.users:
        bpy.data.images.remove(old_image)

    vector: NodeSocket = sky.node("scatter").outputs[0]
    if prepared.projection.faces > 1:
        inputs = {"Vector": vector, "Face Size": prepared.size}
        vector = _group_node(
            nodes, "look_up", node_groups.look_up(prepared.projection), inputs
        ).outputs[0]
    nodes.feed(texture.inputs["Vector"], vector)
    color = _add_sun(sky, nodes, prepared.sun) if prepared.sun else texture.outputs["Color"]
    nodes.feed(sky.node("light").inputs["Color"], color)
    nodes.arrange()
    schema.WorldRecord(sky.world).imported = json.dumps(prepared.record)
    images.set_preview(sky.world, prepared.preview)


def _add_sun(sky: SkyWorld, nodes: Builder, sun: Sun) -> NodeSocket:
    light, backdrop = sky.node("light"), sky.node("backdrop")
    inputs = {
        "Color": sky.node("texture").outputs["Color"],
        "Vector": sky.node("mapping").outputs[0],
        "Scatter": sky.node("scatter").outputs[0],
        "Blur": backdrop.outputs["Blur"],
        "Direction": sun.direction,
        "Cone": sun.cone,
        "Ceiling": images.in_working_space(sun.ceiling),
        "Irradiance": images.in_working_space(sun.irradiance),
    }
    node = _group_node(nodes, "sun", node_groups.sun(), inputs)
    nodes.feed(light.inputs["EEVEE Color"], node.outputs["EEVEE Color"])
    output = nodes.node(
        "ShaderNodeOutputWorld", {"Surface": light.outputs["EEVEE"]}, target="EEVEE"
    )
    schema.tag(output, "eevee_output")
    schema.SunNodeRecord(node).angle = sky.world.sun_angle = sun.angle
    return node.outputs["Color"]


def _group_node(
    nodes: Builder, role: str, group: NodeTree, inputs: dict[str, Any] | None = None
) -> Node:
    return schema.tag(nodes.node("ShaderNodeGroup", inputs, node_tree=group, width=220), role)
