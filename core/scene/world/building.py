"""Wires a prepared sky into a world's nodes.

    Backdrop -> Mapping -> Blur -> Look-up -> Texture -> Sun -> Color -> Light -> Output

The look-up is there only for an atlas. All else stays whatever the picture, so the user's own
nodes can go anywhere.
"""

import json
from dataclasses import asdict

import bpy
from bpy.types import Image, NodeSocket

from ...projections import Projection
from .. import compat, schema
from ..nodes import Builder
from ..schema import ImportRecord
from . import images, node_groups, sources, wiring
from .sky_world import ROLE, SkyWorld
from .sun_fit import SunFit
from .wiring import group_node

NO_SUN = SunFit((0, 0, 1), (0, 0, 0), 0)


def new_world(name: str) -> SkyWorld:
    """A world with all the controls, and no picture yet."""
    sky = SkyWorld(schema.tag(bpy.data.worlds.new(name), ROLE))
    nodes = Builder(compat.ensure_shader_tree(sky.world))
    nodes.tree.nodes.clear()
    inputs = {"Vector": add_direction_nodes(nodes)}
    texture = schema.tag(nodes.node("ShaderNodeTexEnvironment", inputs), "texture")
    light = group_node(nodes, "light", node_groups.light(), {"Color": texture.outputs["Color"]})
    nodes.node("ShaderNodeOutputWorld", {"Surface": light.outputs["Surface"]})
    add_sun_node(sky, texture.outputs["Color"])
    add_grade_node(sky)
    nodes.arrange()
    return sky


def add_direction_nodes(nodes: Builder) -> NodeSocket:
    backdrop = group_node(nodes, "backdrop", node_groups.backdrop())
    inputs = {"Vector": backdrop.outputs["Vector"]}
    # As a texture mapping, its rotation is the sky's own and not the look-up's.
    mapping = schema.tag(nodes.node("ShaderNodeMapping", inputs, vector_type="TEXTURE"), "mapping")
    inputs = {"Vector": mapping.outputs[0], "Blur": backdrop.outputs["Blur"]}
    return group_node(nodes, "scatter", node_groups.scatter(), inputs).outputs[0]


def add_sun_node(sky: SkyWorld, after: NodeSocket) -> None:
    scatter = sky.node("scatter")
    sun = group_node(Builder(sky.tree), "sun", node_groups.sun(), {"Scatter": scatter.outputs[0]})
    for name in ("Vector", "Blur"):
        wiring.connect(wiring.source_of(scatter.inputs[name]), sun.inputs[name])
    wiring.insert_after(after, sun.inputs["Color"], sun.outputs[0])


def add_grade_node(sky: SkyWorld) -> None:
    grade = group_node(Builder(sky.tree), "grade", node_groups.grade())
    color = sky.socket("light", "Color")
    grade.inputs["Color"].default_value = color.default_value  # type: ignore[attr-defined]
    wiring.insert_before(color, grade.inputs["Color"], grade.outputs[0])


def set_image(sky: SkyWorld, image: Image, projection: Projection, size: int) -> None:
    """`size` is that of an atlas's faces."""
    sky.texture.image, sky.texture.projection = image, "EQUIRECTANGULAR"
    look_up = sky.find("look_up")
    if projection.faces == 1:
        if look_up:
            wiring.dissolve(look_up)
        return
    if look_up:
        wiring.regroup(look_up, node_groups.look_up(projection))
    else:
        look_up = group_node(Builder(sky.tree), "look_up", node_groups.look_up(projection))
        wiring.insert_before(sky.socket("texture", "Vector"), look_up.inputs[0], look_up.outputs[0])
    sky.socket("look_up", "Face Size").default_value = size


def set_record(sky: SkyWorld, record: ImportRecord | None) -> None:
    schema.WorldRecord(sky.world).imported = json.dumps(record)
    sources.hold(sky, record["paths"] if record else ())


def set_sun(sky: SkyWorld, sun: SunFit | None) -> None:
    """The sun as it is in the image."""
    if reference := sky.find("reference"):
        sky.tree.nodes.remove(reference)
    if (node := sky.find("sun")) is None:
        return
    record = schema.SunNodeRecord(node)
    record.fit, sun = json.dumps(sun and asdict(sun)), sun or NO_SUN
    record.towards, record.angle = list(sun.direction), sun.angle
    irradiance = images.in_working_space(sun.irradiance)
    values = {
        "Direction": sun.direction,
        "Cone": sun.cone,
        "Ceiling": images.in_working_space(sun.ceiling),
        "Irradiance": irradiance,
        "Measured": irradiance,
    }
    for name, value in values.items():
        sky.socket("sun", name).default_value = value
    if sun.cone:
        sky.world.sun_angle = sun.angle
        add_reference_node(sky)


def add_reference_node(sky: SkyWorld) -> None:
    """A copy of the texture, by which the sun node tells what the user's nodes do."""
    texture = sky.texture
    same = {name: getattr(texture, name) for name in ("image", "interpolation", "projection")}
    node = Builder(sky.tree).node("ShaderNodeTexEnvironment", label="Sun Reference", **same)
    node.name, node.hide, node.select, node.parent = node.label, True, False, texture.parent
    node.location = texture.location.x, texture.location.y - 260
    wiring.connect(
        wiring.source_of(sky.socket("texture", "Vector")), schema.tag(node, "reference").inputs[0]
    )
    wiring.connect(node.outputs[0], sky.socket("sun", "Reference"))


def stored_sun(sky: SkyWorld) -> SunFit | None:
    fit = json.loads(schema.SunNodeRecord(sky.node("sun")).fit or "null")
    return SunFit(**fit) if fit else None
