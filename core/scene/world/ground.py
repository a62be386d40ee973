"""A floor that shows the lower half of the sky and takes shadows.

In Cycles it is a shadow catcher in front of the world's own ground projection. Reflections, and
EEVEE, see its material: matte, and of just the colour that the sky's light turns into the picture.
"""

from math import cos, pi, sin
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, NodeSocket, Object, Scene
from mathutils import Vector

from ...projections import texels
from .. import compat, schema
from ..drivers import drive
from ..nodes import Builder
from . import images, node_groups
from .sky_world import COLOR_CONTROLS, SkyWorld

ROLE = "ground"
SIDES = 64
FADE = 0.3
"""From this share of its radius the floor fades into the backdrop."""


def add(scene: Scene, sky: SkyWorld, location: Vector) -> Object:
    """Or move the one that the sky has."""
    floor: Any = sky.ground
    if floor is None:
        radius = sky.socket("backdrop", "Radius").default_value
        turns = [2 * pi * side / SIDES for side in range(SIDES)]
        mesh = bpy.data.meshes.new("Sky Ground")
        mesh.from_pydata([(cos(turn), sin(turn), 0) for turn in turns], [], [range(SIDES)])
        floor = schema.tag(bpy.data.objects.new("Sky Ground", mesh), ROLE)
        floor.scale, floor.is_shadow_catcher = (radius,) * 3, True
        # Without it EEVEE reflects no object, and has no shadow but a sun's.
        schema.GroundRecord(floor).started_raytracing = not scene.eevee.use_raytracing
        scene.eevee.use_raytracing = True
        attach(sky, floor)
    if floor not in scene.objects.values():
        scene.collection.objects.link(floor)
    floor.location = location
    return floor


def remove(scene: Scene, sky: SkyWorld) -> None:
    if (borrowed := sky.ground) and not _own(sky):
        # A copy of a world points at its original's ground.
        if schema.GroundRecord(borrowed).started_projection:
            sky.socket("backdrop", "Ground").default_value = False
        for home in {scene.collection, *scene.collection.children_recursive}:
            if borrowed in home.objects.values():
                home.objects.unlink(borrowed)
    floor: Any = detach(sky)
    if floor:
        if schema.GroundRecord(floor).started_raytracing:
            scene.eevee.use_raytracing = False
        mesh = floor.data
        bpy.data.objects.remove(floor)
        if not mesh.users:
            bpy.data.meshes.remove(mesh)


def attach(sky: SkyWorld, floor: Any) -> None:
    record, switch = schema.GroundRecord(floor), sky.socket("backdrop", "Ground")
    record.world, record.started_projection = sky.world, not switch.default_value
    switch.default_value = True
    for axis in range(3):
        driver = drive(sky.socket("backdrop", "Center"), "default_value", "value", {}, axis)
        variable = driver.variables.new()
        variable.name, variable.type = "value", "TRANSFORMS"
        target: Any = variable.targets[0]
        target.id, target.transform_type = floor, f"LOC_{'XYZ'[axis]}"
    if not any(floor.data.materials):
        floor.data.materials.clear()
        floor.data.materials.append(_material(sky))
    follow(sky)


def detach(sky: SkyWorld) -> Object | None:
    """Returns the sky's own ground, without our material."""
    floor: Any = _own(sky)
    if sky.ground:
        center = sky.socket("backdrop", "Center")
        center.driver_remove("default_value")
        center.default_value = (0, 0, 0)
    if floor:
        if schema.GroundRecord(floor).started_projection:
            sky.socket("backdrop", "Ground").default_value = False
        bpy.data.batch_remove(_materials(floor))
    return floor


def follow(sky: SkyWorld) -> None:
    """Give the material the sky's present image, and the light that falls on the floor."""
    for material in _materials(floor) if (floor := _own(sky)) else ():
        tree: Any = material.node_tree
        parts = [schema.find(tree.nodes, role) for role in ("mapping", "texture", "skylight")]
        if not all(parts):
            continue
        nodes, (mapping, texture, skylight) = Builder(tree), parts
        if old := schema.find(tree.nodes, "look_up"):
            tree.nodes.remove(old)
        for name in ("image", "interpolation", "projection"):
            setattr(texture, name, getattr(sky.texture, name))
        vector, (projection, size) = mapping.outputs[0], images.layout_of(sky)
        if projection.faces > 1:
            group, inputs = node_groups.look_up(projection), {"Vector": vector, "Face Size": size}
            look_up = nodes.node("ShaderNodeGroup", inputs, node_tree=group, hide=True)
            look_up.location = texture.location.x, texture.location.y + 50
            vector = schema.tag(look_up, "look_up").outputs[0]
        nodes.feed(texture.inputs[0], vector)
        nodes.feed(skylight.inputs["Color"], (*images.in_working_space(_white_floor(sky))[:], 1))


def _own(sky: SkyWorld) -> Object | None:
    floor = sky.ground
    return floor if floor and schema.GroundRecord(floor).world == sky.world else None


def _materials(floor: Any) -> list[Material]:
    return [material for material in floor.data.materials if schema.role_of(material) == ROLE]


def _white_floor(sky: SkyWorld) -> list[float]:
    """The colour of a white floor under the image."""
    environment = images.read(sky)
    coarse = environment.convert("cube", min(environment.size, 64))
    up = np.array(sky.rotation.default_value.to_matrix()[2])
    heights = np.maximum(texels.directions(coarse.projection, coarse.shape) @ up, 0)
    weights = heights * texels.solid_angles(coarse.projection, coarse.shape)
    light = (coarse.linear() * weights[..., None]).sum(axis=(0, 1, 2))
    if sky.has_painted_sun and sky.sun_light:
        towards, irradiance = (
            np.array(sky.socket("sun", name).default_value) for name in ("Direction", "Irradiance")
        )
        light = light + irradiance * max(towards @ up, 0)
    return np.maximum(light / pi, 1e-9).tolist()


def _material(sky: SkyWorld) -> Material:
    """Strength and the user's own grading change the light and the picture alike, so drop out."""
    material = schema.tag(bpy.data.materials.new("Sky Ground"), ROLE)
    nodes = Builder(compat.ensure_shader_tree(material))
    nodes.tree.nodes.clear()

    def follows(socket: NodeSocket, role: str, name: str, index: int = -1) -> None:
        path = sky.path(role, name, None if index < 0 else index)
        drive(socket, "default_value", "value", {"value": path}, index)

    def control(role: str, name: str) -> NodeSocket:
        output = nodes.node("ShaderNodeValue", label=name).outputs[0]
        follows(output, role, name)
        return output

    def graded(names: list[str]) -> Any:
        node = nodes.node("ShaderNodeGroup", node_tree=node_groups.grade(), hide=True)
        for name in names:
            follows(node.inputs[name], "grade", name)
        return node

    position = nodes.node("ShaderNodeNewGeometry", hide=True).outputs["Position"]
    center = nodes.node("ShaderNodeObjectInfo", hide=True).outputs["Location"]
    height = control("backdrop", "Height")
    eye = nodes.vector("ADD", center, nodes.join((0, 0, height)))
    ray = nodes.vector("NORMALIZE", nodes.vector("SUBTRACT", position, eye))
    mapping = nodes.node("ShaderNodeMapping", {"Vector": ray}, vector_type="TEXTURE", hide=True)
    for name in ("Rotation", "Scale"):
        for axis in range(3):
            follows(mapping.inputs[name], "mapping", name, axis)
    inputs: dict[Any, Any] = {"Vector": schema.tag(mapping, "mapping").outputs[0]}
    texture = schema.tag(nodes.node("ShaderNodeTexEnvironment", inputs, hide=True), "texture")
    picture = graded([socket.name for socket in sky.node("grade").inputs[1:]])
    nodes.feed(picture.inputs["Color"], texture.outputs["Color"])
    skylight = schema.tag(graded(list(COLOR_CONTROLS)), "skylight")
    is_seen = nodes.node("ShaderNodeLightPath", hide=True).outputs["Is Camera Ray"]
    brightness = nodes.scalar("MIX", is_seen, 1, control("light", "Backdrop"))
    albedo = nodes.vector("DIVIDE", picture.outputs[0], skylight.outputs[0])
    albedo = nodes.vector("SCALE", albedo, brightness)

    # EEVEE casts no shadows from the sky at large, and its floor may differ from the backdrop.
    is_eevee, inputs = node_groups.is_eevee(nodes), {"Distance": height}
    occlusion = nodes.node("ShaderNodeAmbientOcclusion", inputs, hide=True).outputs["AO"]
    albedo = nodes.either(is_eevee, nodes.vector("SCALE", albedo, occlusion), albedo)
    local = nodes.node("ShaderNodeTexCoord", hide=True).outputs["Object"]
    inputs = {"Value": nodes.vector("DISTANCE", local, (0, 0, 0)), "From Min": FADE}
    fade = nodes.node("ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP", hide=True)
    inputs = {
        0: nodes.scalar("MULTIPLY", fade.outputs[0], is_eevee),
        1: nodes.node("ShaderNodeBsdfDiffuse", {"Color": albedo}).outputs[0],
        2: nodes.node("ShaderNodeBsdfTransparent", hide=True).outputs[0],
    }
    mix = nodes.node("ShaderNodeMixShader", inputs)
    nodes.node("ShaderNodeOutputMaterial", {"Surface": mix.outputs[0]})
    nodes.arrange()
    return material
