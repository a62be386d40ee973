"""Moving a sky's sun into a Sun lamp, and back."""

from typing import Any, cast

import bpy
from mathutils import Vector

from ...errors import SkysmithError
from .. import tags
from ..drivers import Variables, drive
from ..skybox import level_scene, sync_skybox
from . import sky_world
from .sky_world import LAMP_WORLD, SUN_ANGLE, SkyWorld


def extract_sun(scene: Any = None) -> Any:
    """Light the scene by a Sun lamp in place of the sky's sun, which stays visible. Returns it."""
    scene = level_scene(scene)
    sky = sky_world.editable(scene)
    if sky.node("sun") is None:
        raise SkysmithError(
            "This sky has no sun: no one small source stands out from the rest. "
            "An 8-bit image cannot hold one; use an EXR or HDR."
        )
    lamp = next(iter(sky.lamps(bpy.data.objects)), None) or _new_lamp(sky)
    # Every scene that shares the world loses its sun, so each needs the lamp.
    for user in bpy.data.scenes:
        is_level = user == scene or not (user.library or tags.role_of(user))
        if user.world == sky.world and is_level and lamp not in user.objects.values():
            user.collection.objects.link(lamp)
    sky.node("sun").inputs["Extracted"].default_value = True
    sync_skybox(scene)
    return lamp


def restore_sun(scene: Any = None) -> None:
    """Take `extract_sun` back."""
    scene = level_scene(scene)
    put_back(sky_world.editable(scene))
    sync_skybox(scene)


def put_back(sky: SkyWorld) -> bool:
    """Remove the sky's lamp, and say whether it had one."""
    lamps = sky.lamps(bpy.data.objects)
    bpy.data.batch_remove({*lamps, *(lamp.data for lamp in lamps)})
    if node := sky.node("sun"):
        node.inputs["Extracted"].default_value = False
    return bool(lamps)


def _new_lamp(sky: SkyWorld) -> Any:
    sun = sky.node("sun")
    irradiance = sun.inputs["Irradiance"].default_value
    light = cast(bpy.types.SunLight, bpy.data.lights.new("Sky Sun", "SUN"))
    light.energy, light.angle = max(irradiance), sun[SUN_ANGLE]
    light.color = [channel / light.energy for channel in irradiance]
    drive(light, "energy", f"value * {light.energy!r}", _variable(sky, sky.strength))

    lamp = tags.tag(bpy.data.objects.new("Sky Sun", light), "sun_lamp")
    lamp[LAMP_WORLD] = sky.world
    direction = Vector(sun.inputs["Direction"].default_value)
    lamp.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()
    for axis in range(3):
        drive(
            lamp, "delta_rotation_euler", "value", _variable(sky, sky.rotation, f"[{axis}]"), axis
        )
    return lamp


def _variable(sky: SkyWorld, socket: Any, part: str = "") -> Variables:
    return {"value": (sky.world, f"node_tree.{socket.path_from_id('default_value')}{part}")}
