"""Moving a sky's sun into a Sun light, and back."""

from collections.abc import Sequence
from typing import cast

import bpy
from bpy.types import Node, NodeSocket, NodeSocketBool, NodeSocketVector, Object, Scene, SunLight
from mathutils import Vector

from ...errors import SkysmithError
from .. import schema
from ..drivers import Variables, drive
from ..skybox import level_scene, sync_skybox
from . import sky_world
from .sky_world import SUN_ROLE, SkyWorld


def extract_sun(scene: Scene | None = None) -> Object:
    """Light the scene by a Sun light in place of the sky's sun, which stays visible."""
    scene = level_scene(scene)
    sky = sky_world.editable(scene)
    if (node := sky.find("sun")) is None:
        raise SkysmithError(
            "This sky has no sun: no one small source stands out from the rest. "
            "An 8-bit image cannot hold one; use an EXR or HDR."
        )
    sun = next(iter(sky.sun_lights(bpy.data.objects)), None) or _new_light(sky, node)
    # Every scene that shares the world loses its sun, so each needs the light.
    for user in bpy.data.scenes:
        is_level = user == scene or not (user.library or schema.role_of(user))
        if user.world == sky.world and is_level and sun not in user.objects.values():
            user.collection.objects.link(sun)
    _extracted(node).default_value = True
    sync_skybox(scene)
    return sun


def restore_sun(scene: Scene | None = None) -> None:
    """Take `extract_sun` back."""
    scene = level_scene(scene)
    put_back(sky_world.editable(scene))
    sync_skybox(scene)


def put_back(sky: SkyWorld) -> bool:
    """Remove the sky's Sun light, and say whether it had one."""
    suns = sky.sun_lights(bpy.data.objects)
    bpy.data.batch_remove({*suns, *(sun.data for sun in suns)})
    if node := sky.find("sun"):
        _extracted(node).default_value = False
    return bool(suns)


def _extracted(node: Node) -> NodeSocketBool:
    return cast(NodeSocketBool, node.inputs["Extracted"])


def _vector(node: Node, name: str) -> Vector:
    return Vector(cast(Sequence[float], cast(NodeSocketVector, node.inputs[name]).default_value))


def _new_light(sky: SkyWorld, node: Node) -> Object:
    irradiance = _vector(node, "Irradiance")[:]
    light = cast(SunLight, bpy.data.lights.new("Sky Sun", "SUN"))
    light.energy, light.angle = max(irradiance), schema.SunNodeRecord(node).angle
    light.color = [channel / light.energy for channel in irradiance]
    drive(light, "energy", f"value * {light.energy!r}", _variable(sky, sky.strength))

    sun = schema.tag(bpy.data.objects.new("Sky Sun", light), SUN_ROLE)
    schema.SunLightRecord(sun).world = sky.world
    direction = _vector(node, "Direction")
    sun.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()
    for axis in range(3):
        drive(sun, "delta_rotation_euler", "value", _variable(sky, sky.rotation, f"[{axis}]"), axis)
    return sun


def _variable(sky: SkyWorld, socket: NodeSocket, part: str = "") -> Variables:
    return {"value": (sky.world, f"node_tree.{socket.path_from_id('default_value')}{part}")}
