"""Wires a prepared sky into a world's nodes.

    Backdrop -> Mapping -> Blur -> Look-up -> Environment Texture -> Sun -> Light -> Output

The look-up is there only for an atlas, and the sun only if the sky has one.
"""

import json
from typing import Any

import bpy

from ...lighting import Sun
from .. import compat, tags
from ..nodes import Builder
from . import groups, images
from .preparing import Prepared
from .sky_world import ORIGIN, ROLE, SUN_ANGLE, SkyWorld

REPLACED = ("look_up", "sun", "eevee_output")


def new_world(name: str) -> SkyWorld:
    """A world with the nodes that hold the user's controls, and no picture yet."""
    world = tags.tag(bpy.data.worlds.new(name), ROLE)
    nodes = Builder(compat.ensure_shader_tree(world))
    nodes.tree.nodes.clear()
    backdrop = _group_node(nodes, "backdrop", groups.backdrop())
    inputs = {"Vector": backdrop.outputs["Vector"]}
    # As a texture mapping, its rotation is the sky's own and not the look-up's.
    mapping = tags.tag(nodes.node("ShaderNodeMapping", inputs, vector_type="TEXTURE"), "mapping")
    inputs = {"Vector": mapping.outputs[0], "Blur": backdrop.outputs["Blur"]}
    _group_node(nodes, "scatter", groups.scatter(), inputs)
    tags.tag(nodes.node("ShaderNodeTexEnvironment"), "texture")
    light = _group_node(nodes, "light", groups.light())
    nodes.node("ShaderNodeOutputWorld", {"Surface": light.outputs["Surface"]})
    return SkyWorld(world)


def show(sky: SkyWorld, prepared: Prepared, image: Any) -> None:
    """Put a picture in the world, in place of any that was there. The controls are kept."""
    nodes, texture, old_image = Builder(sky.world.node_tree), sky.node("texture"), sky.image
    for node in filter(None, map(sky.node, REPLACED)):
        nodes.tree.nodes.remove(node)
    texture.image = image
    if tags.role_of(old_image) == "sky_image" and not old_image.users:
        bpy.data.images.remove(old_image)

    vector = sky.node("scatter").outputs[0]
    if prepared.projection.faces > 1:
        inputs = {"Vector": vector, "Face Size": prepared.size}
        vector = _group_node(nodes, "look_up", groups.look_up(prepared.projection), inputs).outputs[
            0
        ]
    nodes.feed(texture.inputs["Vector"], vector)
    color = _add_sun(sky, nodes, prepared.sun) if prepared.sun else texture.outputs["Color"]
    nodes.feed(sky.node("light").inputs["Color"], color)
    nodes.arrange()
    sky.world[ORIGIN] = json.dumps(prepared.origin)
    images.set_preview(sky.world, prepared.preview)


def _add_sun(sky: SkyWorld, nodes: Builder, sun: Sun) -> Any:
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
    node = _group_node(nodes, "sun", groups.sun(), inputs)
    nodes.feed(light.inputs["EEVEE Color"], node.outputs["EEVEE Color"])
    output = nodes.node(
        "ShaderNodeOutputWorld", {"Surface": light.outputs["EEVEE"]}, target="EEVEE"
    )
    tags.tag(output, "eevee_output")
    node[SUN_ANGLE] = sky.world.sun_angle = sun.angle
    return node.outputs["Color"]


def _group_node(nodes: Builder, role: str, group: Any, inputs: dict[str, Any] | None = None) -> Any:
    return tags.tag(nodes.node("ShaderNodeGroup", inputs, node_tree=group, width=220), role)
