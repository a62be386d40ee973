"""The Sun light that takes the place of a sky's sun."""

import re
import secrets
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Driver, Object, Scene
from mathutils import Euler, Vector

from .. import schema
from ..drivers import drive, read_world, reads_only_world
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
    sun = own_light(sky) or _new_light(sky)
    # Every scene that shares the world loses its sun, so each needs the light.
    for user in bpy.data.scenes:
        is_level = user == scene or not (user.library or schema.role_of(user))
        if user.world == sky.world and is_level and sun not in user.objects.values():
            user.collection.objects.link(sun)
    return sun


def _new_light(sky: SkyWorld) -> Object:
    """For a copy of a world, it is like the original's."""
    sun: Any = sky.sun_light
    if sun:
        sun = sun.copy()
        sun.data = sun.data.copy()
    else:
        sun = bpy.data.objects.new("Sky Sun", bpy.data.lights.new("Sky Sun", "SUN"))
    schema.SunLightRecord(schema.tag(sun, SUN_ROLE)).world = sky.world
    drive_light(sky, sun.data)
    for axis in range(3):
        turn = drive(sun, "delta_rotation_euler", "value", {}, axis)
        _read_control(turn, "value", sky, "mapping", "Rotation", 0, axis)
    attach(sky, sun)
    follow(sky)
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


def is_edited(sun: Any) -> bool:
    """In the ways that take some work."""
    record, light = schema.SunLightRecord(sun), sun.data
    is_keyed = any(one.animation_data and one.animation_data.action for one in (sun, light))
    links = sun.light_linking
    return bool(
        not re.fullmatch(r"Sky Sun(\.\d+)?", sun.name)
        or record.angle != getattr(light, "angle", None)
        or record.rotation != list(sun.rotation_euler)
        or any((is_keyed, sun.constraints, sun.parent, sun.children))
        or any((links.receiver_collection, links.blocker_collection))
    )


def release_copies(sky: SkyWorld) -> None:
    """The user's copies of the light stay as they are now, under any sky."""
    sun: Any = own_light(sky)
    lights = (obj for obj in schema.tagged(bpy.data.objects) if schema.role_of(obj) == SUN_ROLE)
    for copy in (obj for obj in lights if obj != sun and not obj.library):
        owners = [copy] + [copy.data] * (not sun or copy.data != sun.data)
        for owner in owners if schema.SunLightRecord(copy).world == sky.world else ():
            for curve in owner.animation_data.drivers[:] if owner.animation_data else ():
                if any(map(reads_only_world, curve.driver.variables)):
                    owner.animation_data.drivers.remove(curve)


def put_back(sky: SkyWorld) -> None:
    release_copies(sky)
    schema.WorldRecord(sky.world).sun_key = 0
    if sun := own_light(sky):
        light = sun.data
        bpy.data.objects.remove(sun)
        if light and not light.users:
            bpy.data.batch_remove([light])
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
    """It reads the scene's world, so it follows a copy of this one, and is dark under any other."""
    # A driver holds whole numbers exactly up to 2 ** 24.
    key = schema.WorldRecord(sky.world).sun_key = 1 + secrets.randbelow(2**23)
    sky.world.update_tag()

    def read(driver: Driver, names: Iterable[str]) -> Driver:
        for name in names:
            _read_control(driver, name, sky, *FOLLOWED[name])
        for index, name in enumerate("rgb"):
            _read_control(driver, name, sky, "sun", "Measured", 0, index)
        return driver

    if drives_energy:
        (gain,) = grading.expressions(grading.highlight_gain, "c")
        energy = drive(light, "energy", f"(key=={key})*own*strength*max(r,g,b)*{gain}", {})
        read_world(energy, "key", f'["{schema.SUN_KEY}"]', 0)
        _read_control(read(energy, ("strength", "c")), "own", sky, "sun", "Light Strength", 1)
    for index, channel in enumerate(grading.expressions(grading.balanced, "rgbwts")):
        color = drive(light, "color", f"own*{channel}/max(r,g,b,1e-9)", {}, index)
        _read_control(read(color, "wts"), "own", sky, "sun", "Light Color", 1, index)


def _read_control(
    driver: Driver,
    label: str,
    sky: SkyWorld,
    role: str,
    name: str,
    neutral: float,
    index: int | None = None,
) -> None:
    read_world(driver, label, sky.path(role, name, index)[1], neutral)
