"""Giving a world of format 1 the present nodes. It looks the same afterwards."""

from pathlib import Path
from typing import Any

import bpy
from mathutils import Color, Vector

from .. import compat, schema
from . import building, checksums, images, node_groups, sky_world, sources, sun_light, wiring
from .sky_world import SUN_ROLE, SkyWorld


def upgrade_all() -> None:
    for sky in filter(None, map(sky_world.of_world, bpy.data.worlds)):
        if not sky.world.library:
            upgraded(sky)


def upgraded(sky: SkyWorld) -> SkyWorld:
    if not sky.is_outdated:
        return sky
    _join_outputs(sky)
    old_groups = set()
    for role in ("backdrop", "light", "sun"):
        node: Any = sky.find(role)
        if node:
            old_groups.add(node.node_tree)
            wiring.regroup(node, getattr(node_groups, role)())
    bpy.data.batch_remove([group for group in old_groups if not group.users])
    had_sun = sky.find("sun")
    complete(sky)
    if had_sun:
        _upgrade_sun(sky)
    if record := sky.record:
        sources.hold(sky, record["paths"])
    _vouch_for_image(sky)
    schema.tag(sky.world, sky_world.ROLE)
    return sky


def complete(sky: SkyWorld) -> None:
    """Add the nodes that a sky can do without."""
    if not sky.find("sun"):
        building.add_sun_node(sky, sky.node("texture").outputs["Color"])
    if not sky.find("grade"):
        building.add_grade_node(sky)


def _join_outputs(sky: SkyWorld) -> None:
    """EEVEE had an output of its own. It stays only if the user has built on it."""
    light, output = sky.node("light"), sky.find("eevee_output")
    is_stock = output and wiring.source_of(output.inputs["Surface"]) == light.outputs["EEVEE"]
    wiring.connect(light.outputs["Surface"], *wiring.targets_of(light.outputs["EEVEE"]))
    if output and is_stock:
        shared = sky.tree.get_output_node("CYCLES")
        volumes = [one and wiring.source_of(one.inputs["Volume"]) for one in (output, shared)]
        if shared and volumes[0] in (None, volumes[1]):
            sky.tree.nodes.remove(output)


def _upgrade_sun(sky: SkyWorld) -> None:
    fit, irradiance = schema.SunNodeRecord(sky.node("sun")), sky.socket("sun", "Irradiance")
    fit.towards = list(sky.socket("sun", "Direction").default_value)
    sky.socket("sun", "Measured").default_value = measured = irradiance.default_value[:]
    building.add_reference_node(sky)
    suns = (obj for obj in bpy.data.objects if schema.role_of(obj) == SUN_ROLE and not obj.library)
    # Objects are in order of their names, so a copy comes after its original.
    sun: Any = next((obj for obj in suns if schema.SunLightRecord(obj).world == sky.world), None)
    if not (sun and sky.socket("sun", "Extracted").default_value and any(measured)):
        return
    record, light = schema.SunLightRecord(sun), sun.data
    record.angle = Vector((fit.angle, 0))[0]  # As a light holds it, in single precision.
    record.rotation = list(Vector(fit.towards).to_track_quat("Z", "Y").to_euler()[:])
    sun_light.attach(sky, sun)
    own = Color(
        [
            now * max(measured) / max(was, 1e-9)
            for now, was in zip(light.color, measured, strict=True)
        ]
    )
    sky.socket("sun", "Light Color").default_value = (*own[:], 1)
    energy = light.animation_data and light.animation_data.drivers.find("energy")
    factor = energy.driver.expression.removeprefix("value * ") if energy else ""
    if is_stock := factor.replace(".", "", 1).isdigit():
        sky.socket("sun", "Light Strength").default_value = float(factor) / max(measured)
    if not compat.is_animated(light, "color"):
        sun_light.drive_light(sky, light, drives_energy=is_stock)


def _vouch_for_image(sky: SkyWorld) -> None:
    """Format 1 kept no checksum. Blender packs painted pixels anew, never as we packed them."""
    image, record = sky.image, sky.record
    if not (record and image and schema.role_of(image) and image.packed_file) or image.library:
        return
    checksum = images.checksum_of(image)
    images.unpack_as(image, bpy.path.basename(image.filepath), checksum)
    if image.filepath.endswith(("_atlas.exr", "_atlas.tif")):
        is_intact = _is_our_atlas(image.packed_file.data[:1024])
    else:
        is_intact = checksum == checksums.of_file(Path(record["paths"][0]))
    usual = "Linear Rec.709" if image.filepath.lower().endswith((".exr", ".hdr")) else "sRGB"
    if is_intact and image.colorspace_settings.name == usual:
        images.stamp(image, checksum)
        schema.WorldRecord(sky.world).checksum = checksum


def _is_our_atlas(header: bytes) -> bool:
    """Blender packs bytes as a PNG, and gives its OpenEXR files a pixel density."""
    return header.startswith(b"II") or (header.startswith(b"v/1") and b"xDensity" not in header)
