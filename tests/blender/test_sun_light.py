import math
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Vector

import skysmith
from skysmith.core.projections import texels
from skysmith.core.scene.world import sky_world
from support.rendering import census, ground, panorama, studio_light
from support.skies import flux, painted


def floor_light(engine):
    return ground(engine, 64 if engine == "cycles" else 2).mean(axis=(0, 1))


def hot_sky():
    """An even sky, which EEVEE can light by exactly, and a sun far past what half floats hold."""
    pixels = np.full((512, 1024, 3), 0.5, np.float32)
    pixels[150, 300] = (744_000, 600_000, 400_000)
    sky = skysmith.Environment("latlong", [pixels])
    height = np.maximum(texels.directions(sky.projection, sky.shape)[0, ..., 2:], 0)
    return sky, flux(skysmith.Environment("latlong", [pixels * height])) / math.pi


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
@pytest.mark.parametrize("texture", ["latlong", "cube"])
def test_a_default_import_gives_all_of_a_hot_suns_light(engine, texture):
    sky, truth = hot_sky()
    skysmith.import_environment(sky, texture)
    assert not bpy.data.objects
    assert floor_light(engine) == pytest.approx(truth, rel=0.02)


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_the_light_stays_when_the_sun_becomes_a_lamp(engine):
    skysmith.import_environment(studio_light("sunrise"), rotation=40, strength=0.5)
    before = floor_light(engine)
    assert bpy.ops.skysmith.extract_sun() == {"FINISHED"}
    assert floor_light(engine) == pytest.approx(before, rel=0.02)
    bpy.data.objects["Sky Sun"].hide_render = True
    assert floor_light(engine)[0] < 0.8 * before[0]


def test_the_lamp_follows_the_world_and_the_sun_stays_visible(scene):
    skysmith.import_environment(studio_light("sunrise"))
    before, blocks = panorama(256), census()
    lamp = skysmith.extract_sun()
    assert skysmith.extract_sun() == lamp
    assert np.allclose(panorama(256), before, rtol=1e-4)

    sky, sun = sky_world.of(scene), skysmith.find_sun(skysmith.load(studio_light("sunrise")))
    sky.rotation.default_value, sky.strength.default_value = (0.2, 0, 1), 2
    evaluated = lamp.evaluated_get(bpy.context.evaluated_depsgraph_get())
    expected = Vector(sun.direction)
    expected.rotate(sky.rotation.default_value)
    assert evaluated.matrix_world.col[2].xyz.angle(expected) < 1e-3
    assert np.array(evaluated.data.color) * evaluated.data.energy == pytest.approx(
        2 * np.array(sun.irradiance), rel=1e-3
    )

    bpy.ops.skysmith.restore_sun()
    assert [block for block in census() if block not in blocks and "Panorama" not in block[1]] == []


def test_a_new_sky_takes_the_old_suns_lamp_away():
    skysmith.import_environment(studio_light("sunrise"))
    skysmith.extract_sun()
    skysmith.import_environment(studio_light("city"))
    assert not bpy.data.lights


def test_a_sky_with_no_sun_says_so():
    skysmith.import_environment(painted("cube", 16))
    with pytest.raises(RuntimeError, match="no sun"):
        bpy.ops.skysmith.extract_sun()


def test_a_blurred_backdrop_keeps_its_sun_and_has_no_speckles(scene):
    sky, _ = hot_sky()
    skysmith.import_environment(sky)
    sky_world.of(scene).node("backdrop").inputs["Blur"].default_value = math.radians(15)
    seen = panorama(samples=4)
    assert flux(skysmith.Environment("latlong", [seen])) == pytest.approx(flux(sky), rel=0.02)
    assert seen.max() < 400


def test_shrinking_sunrise_keeps_its_energy():
    sky = skysmith.load(studio_light("sunrise"))
    assert flux(sky.convert("cube", 32)) == pytest.approx(flux(sky), rel=0.005)


def test_a_world_saved_in_format_1_can_still_be_changed():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parent / "stored/worlds/v1_sun.blend"))
    sky = sky_world.editable()
    assert (sky.record["name"], sky.record["overrides"]) == ("sunny", {"mirror": True})
    assert sky.strength.default_value == 2 and sky.image.packed_file
    (stored,) = sky.sun_lights(bpy.data.objects)
    angle, rotation = stored.data.angle, stored.rotation_euler[:]
    skysmith.restore_sun()
    assert not bpy.data.objects
    again = skysmith.extract_sun()
    assert (again.data.angle, again.rotation_euler[:]) == (angle, rotation) and angle > 0
