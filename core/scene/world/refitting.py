"""Bringing the sun, its light and the ground in line with what the world now shows."""

from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.types import Scene
from mathutils import Vector

from ...arrays import Array
from .. import schema
from . import building, fingerprint, ground, images, preparing, sun_light, upgrading
from .measuring import Probe
from .node_groups import SPREAD
from .sky_world import SkyWorld
from .sun_fit import SunFit, fit_sun


def refit(scene: Scene, sky: SkyWorld) -> None:
    """After the user has changed the world's image or its nodes."""
    upgrading.complete(upgrading.upgraded(sky))
    with fingerprint.carried_over(sky):
        if not sky.sun_light:
            sun_light.put_back(sky)  # A world of format 1 is appended without its light.
        if images.is_shown_as_imported(sky) and schema.SunNodeRecord(sky.node("sun")).fit:
            building.set_sun(sky, building.stored_sun(sky))
        else:
            read_image(sky)
    with fingerprint.carried_over(sky):
        follow_picture(scene, sky)


def read_image(sky: SkyWorld) -> None:
    environment = images.read(sky)
    if sky.image and sky.texture.projection == "EQUIRECTANGULAR":
        building.set_image(sky, sky.image, environment.projection, environment.size)
    building.set_sun(sky, fit_sun(environment))
    images.set_preview(sky.world.preview_ensure(), preparing.preview_of(environment))


def follow_picture(scene: Scene, sky: SkyWorld) -> None:
    """After `building.set_sun`."""
    sun = building.stored_sun(sky) if sky.find("sun") else None
    if sun and sky.tree.get_output_node("CYCLES") and not fingerprint.has_stock_wiring(sky):
        with ExitStack() as undo:
            _measure(Probe(undo, scene), sky, sun)
    if sky.sun_light and not sun_light.own_light(sky):
        sun_light.take_over(scene, sky)
    sun_light.follow(sky)
    ground.follow(sky)


def _measure(probe: Probe, sky: SkyWorld, sun: SunFit) -> None:
    def setting(name: str) -> Array:
        return np.array(sky.socket("sun", name).default_value)

    def put(name: str, value: Any) -> None:
        sky.socket("sun", name).default_value = value

    towards = probe.locate(sun.direction)
    unturned = sky.rotation.default_value.to_matrix().transposed() @ Vector(towards.tolist())
    own = Vector(probe.at(towards, probe.sky.socket("sun", "Vector")).tolist()).normalized()
    # Within the search's own precision, the image knows better.
    if (own - Vector(sun.direction)).length > 1e-3:
        put("Direction", own)
    if (unturned - Vector(sun.direction)).length > 1e-3:
        schema.SunNodeRecord(sky.node("sun")).towards = list(unturned[:])

    raw = probe.nodes.node("NodeReroute", {0: probe.sky.node("texture").outputs["Color"]}).inputs[0]
    color = probe.sky.socket("sun", "Color")
    # What the nodes do to the sky beside the sun. For a painted sun, that is all of them.
    before, after = (
        probe.view(towards, SPREAD, socket, 16) for socket in (raw, color if sun.cone else None)
    )
    gain = np.median(after / np.maximum(before, 1e-9), axis=(0, 1)).clip(0)
    if not sun.cone:
        put("Measured", setting("Irradiance") * gain)
    else:
        put("Ceiling", ceiling := setting("Ceiling") * gain)
        cut = probe.nodes.node("NodeReroute", {0: probe.sky.node("sun").outputs[0]}).inputs[0]
        put("Irradiance", probe.sunlight(towards, sun.cone, ceiling, cut) / np.maximum(gain, 1e-9))
        put("Measured", probe.sunlight(towards, sun.cone, ceiling))
    # The light's drivers read these sockets, and what is plugged into them has been measured.
    for role, name, value in sun_light.FOLLOWED.values():
        if sky.socket(role, name) and sky.socket(role, name).is_linked:
            sky.socket(role, name).default_value = value
