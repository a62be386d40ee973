"""The Sun light that takes the place of a sky's sun."""

from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Euler, Vector

from .. import schema
from ..drivers import drive
from . import grading
from .sky_world import SUN_ROLE, SkyWorld

FOLLOWED = {
    "strength": ("light", "Strength", 1),
    "w": ("grade", "Warmth", 0),
    "t": ("grade", "Tint", 0),
    "s": ("grade", "Saturation", 1),
    "c": ("grade", "Contrast", 1),
}
"""The drivers' variables: a node, its input, and the value that changes nothing."""


def take_over(scene: Scene, sky: SkyWorld) -> Object:
    """Give the sun's light to a Sun light, or return the one that has it."""
    sun = own_light(sky)
    if sun is None:
        put_back(sky)
        sun = schema.tag(
            bpy.data.objects.new("Sky Sun", bpy.data.lights.new("Sky Sun", "SUN")), SUN_ROLE
        )
        schema.SunLightRecord(sun).world = sky.world
        drive_light(sky, sun.data)
        for axis in range(3):
            variables = {"value": sky.path("mapping", "Rotation", axis)}
            drive(sun, "delta_rotation_euler", "value", variables, axis)
        attach(sky, sun)
        follow(sky)
    # Every scene that shares the world loses its sun, so each needs the light.
    for user in bpy.data.scenes:
        is_level = user == scene or not (user.library or schema.role_of(user))
        if user.world == sky.world and is_level and sun not in user.objects.values():
            user.collection.objects.link(sun)
    return sun


def attach(sky: SkyWorld, sun: Object) -> None:
    """By a driver, the light is appended with the world, and deleting it brings the sun back."""
    sun[schema.SHINES] = True
    extracted = sky.socket("sun", "Extracted")
    drive(extracted, "default_value", "value", {"value": (sun, f'["{schema.SHINES}"]')})
    extracted.default_value = True


def own_light(sky: SkyWorld) -> Object | None:
    """A copy of a world points at its original's light, which is not the copy's to change."""
    sun = sky.sun_light
    return sun if sun and schema.SunLightRecord(sun).world == sky.world else None


def put_back(sky: SkyWorld) -> None:
    if sun := own_light(sky):
        light = sun.data
        bpy.data.objects.remove(sun)
        if light and not light.users:
            bpy.data.batch_remove([light])
    elif borrowed := sky.sun_light:
        for scene in (scene for scene in bpy.data.scenes if scene.world == sky.world):
            if borrowed in scene.collection.objects.values():
                scene.collection.objects.unlink(borrowed)
    if extracted := sky.socket("sun", "Extracted"):
        extracted.driver_remove("default_value")
        extracted.default_value = False


def follow(sky: SkyWorld) -> None:
    """Aim the light at the sky's present sun. What the user has changed about it stays."""
    sun: Any = own_light(sky)
    if sun is None:
        return
    record, fit = schema.SunLightRecord(sun), schema.SunNodeRecord(sky.node("sun"))
    if not sky.has_sun and not sun.hide_render:
        record.is_idle = sun.hide_render = sun.hide_viewport = True
    if not sky.has_sun:
        return
    if record.is_idle:
        record.is_idle = sun.hide_render = sun.hide_viewport = False
    if sun.data.type == "SUN" and record.angle in (0, sun.data.angle):
        sun.data.angle = fit.angle
        record.angle = sun.data.angle
    aim = Vector(fit.towards).to_track_quat("Z", "Y").to_euler()
    if record.rotation in ([], list(sun.rotation_euler)):
        sun.rotation_euler = aim
    else:
        offset = Euler(record.rotation).to_matrix().transposed() @ sun.rotation_euler.to_matrix()
        sun.rotation_euler = (aim.to_matrix() @ offset).to_euler(sun.rotation_euler.order)
    record.rotation = list(aim[:])


def drive_light(sky: SkyWorld, light: Any, drives_energy: bool = True) -> None:
    controls = {name: sky.path(role, socket) for name, (role, socket, _) in FOLLOWED.items()}
    measured = {name: sky.path("sun", "Measured", index) for index, name in enumerate("rgb")}
    if drives_energy:
        (gain,) = grading.expressions(grading.highlight_gain, "c")
        variables = {name: controls[name] for name in ("strength", "c")} | measured
        variables["own"] = sky.path("sun", "Light Strength")
        drive(light, "energy", f"own*strength*max(r,g,b)*{gain}", variables)
    for index, channel in enumerate(grading.expressions(grading.balanced, "rgbwts")):
        variables = {name: controls[name] for name in "wts"} | measured
        variables["own"] = sky.path("sun", "Light Color", index)
        drive(light, "color", f"own*{channel}/max(r,g,b,1e-9)", variables, index)
