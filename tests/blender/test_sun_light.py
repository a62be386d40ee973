import math
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Vector

import skysmith
from skysmith.core.projections import texels
from skysmith.core.scene.world import sky_world
from support.rendering import census, graded, ground, panorama, studio_light
from support.skies import flux, painted
from support.skybox_scene import SMALL, Stage, error, render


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
    stored = sky.sun_light
    angle, rotation = stored.data.angle, stored.rotation_euler[:]
    skysmith.restore_sun()
    assert not bpy.data.objects
    again = skysmith.extract_sun()
    assert (again.data.angle, again.rotation_euler[:]) == (angle, rotation) and angle > 0


def small_sun(tmp_path, name="a", place=(40, 70), peak=(40_000, 30_000, 20_000)):
    pixels = np.full((128, 256, 3), 0.5, np.float32)
    pixels[place] = peak
    return skysmith.Environment("latlong", [pixels]).save(tmp_path / f"{name}.exr")[0]


def quick_light(engine="cycles"):
    world = bpy.context.scene.world
    world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 512
    return floor_light(engine)


def turn_before_the_texture(sky):
    mapping, vector = sky.tree.nodes.new("ShaderNodeMapping"), sky.texture.inputs[0]
    mapping.inputs["Rotation"].default_value = (0.3, 0.2, 1)
    sky.tree.links.new(vector.links[0].from_socket, mapping.inputs[0])
    sky.tree.links.new(mapping.outputs[0], vector)


def gamma(sky):
    node, source = sky.tree.nodes.new("ShaderNodeGamma"), sky.texture.outputs[0]
    node.inputs["Gamma"].default_value = 0.9
    sky.tree.links.new(node.outputs[0], source.links[0].to_socket)
    sky.tree.links.new(source, node.inputs[0])


def another_image(sky):
    folder = Path(sky.record["paths"][0]).parent
    sky.texture.image = bpy.data.images.load(str(small_sun(folder, "b", (20, 200))))


GRADINGS = {
    "before_the_sun": lambda sky: graded(sky.texture.outputs[0]),
    "after_the_sun": lambda sky: graded(sky.node("grade").outputs[0], 3),
    "gamma": gamma,
    "mapping": turn_before_the_texture,
    "image": another_image,
}


@pytest.mark.parametrize("grading", GRADINGS)
def test_the_sun_light_follows_the_users_nodes(scene, tmp_path, grading):
    skysmith.import_environment(small_sun(tmp_path), rotation=20, strength=0.5)
    GRADINGS[grading](sky_world.of(scene))
    before = quick_light()
    sun = skysmith.extract_sun()
    assert quick_light() == pytest.approx(before, rel=0.02)
    sun.hide_render = True
    assert quick_light()[0] < 0.5 * before[0]


def test_eevees_sun_follows_the_users_nodes(scene, tmp_path):
    skysmith.import_environment(small_sun(tmp_path))
    graded(sky_world.of(scene).texture.outputs[0])
    assert quick_light("eevee") == pytest.approx(quick_light(), rel=0.03)


def test_the_sun_light_follows_the_color_controls(scene, tmp_path):
    skysmith.import_environment(small_sun(tmp_path))
    sky, sun = sky_world.of(scene), skysmith.extract_sun()
    for name, value in {"Warmth": -0.6, "Tint": 0.4, "Saturation": 1.5, "Contrast": 0.8}.items():
        sky.socket("grade", name).default_value = value
    assert all(curve.driver.is_simple_expression for curve in sun.data.animation_data.drivers)
    extracted = quick_light()
    skysmith.restore_sun()
    assert extracted == pytest.approx(quick_light(), rel=0.02)


def test_the_users_sun_light_outlasts_a_sunless_sky(scene, tmp_path):
    painted("latlong", 32).save(tmp_path / "b.exr")
    small_sun(tmp_path, "c", (20, 200))
    skysmith.import_environment(tmp_path / "c.exr")
    truth = quick_light()
    skysmith.import_environment(small_sun(tmp_path))
    sun = skysmith.extract_sun()
    sun.name, sun.data.angle, sun.visible_glossy = "Key", 0.125, False
    bpy.ops.skysmith.step_sky()
    assert sun.hide_render
    bpy.ops.skysmith.step_sky()
    assert (sun.name, sun.data.angle, sun.visible_glossy) == ("Key", 0.125, False)
    assert not sun.hide_render and quick_light() == pytest.approx(truth, rel=0.02)


def test_a_copy_of_the_light_is_the_users_and_deleting_ours_brings_the_sun_back(scene, tmp_path):
    skysmith.import_environment(small_sun(tmp_path))
    before, sun = quick_light(), skysmith.extract_sun()
    copy = sun.copy()
    copy.name, copy.hide_render = "A Rim", True
    scene.collection.objects.link(copy)
    sun.select_set(True)
    bpy.ops.object.delete()
    assert quick_light() == pytest.approx(before, rel=0.02)
    assert skysmith.extract_sun() != copy
    assert quick_light() == pytest.approx(before, rel=0.02)
    skysmith.import_environment(painted("cube", 4))
    assert "A Rim" in scene.objects and copy.data


def test_the_sun_light_is_appended_with_its_world(tmp_path):
    skysmith.import_environment(small_sun(tmp_path))
    before = quick_light()
    skysmith.extract_sun()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "a.blend/World"), filename="a")
    bpy.context.scene.world = bpy.data.worlds["a"]
    assert quick_light() == pytest.approx(before, rel=0.02)
    skysmith.restore_sun()
    assert not bpy.data.lights


def test_the_light_follows_a_copy_of_its_world_and_is_dark_under_any_other(scene, tmp_path):
    other = skysmith.import_environment(painted("latlong", 32).save(tmp_path / "b.exr")[0])
    other.use_fake_user, sunless = True, quick_light()
    world = skysmith.import_environment(small_sun(tmp_path))
    sunny, sun = quick_light(), skysmith.extract_sun()
    scene.world = other
    assert quick_light() == pytest.approx(sunless, rel=0.01)
    scene.world = world.copy()
    sky = sky_world.of(scene)
    sky.strength.default_value, sky.rotation.default_value = 0.5, (0, 0, 2)
    assert quick_light() == pytest.approx(sunny / 2, rel=0.02)
    shown = sun.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert shown.delta_rotation_euler.z == pytest.approx(2)
    sky.rotation.default_value = (0, 0, 0)
    bpy.ops.skysmith.step_sky()
    assert quick_light() == pytest.approx(sunless / 2, rel=0.01)
    scene.world = world
    assert quick_light() == pytest.approx(sunny, rel=0.02)


def test_a_light_that_was_worked_on_outlasts_an_import(scene, tmp_path):
    world = skysmith.import_environment(small_sun(tmp_path))
    sun = skysmith.extract_sun()
    sun.data.angle, sunny = 0.125, quick_light()
    copy = sun.copy()
    copy.data, copy.hide_render, energy = sun.data.copy(), True, sun.data.energy
    scene.collection.objects.link(copy)
    skysmith.import_environment(painted("latlong", 32))
    sunless = quick_light()
    assert copy.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.energy == energy > 0
    sun.hide_render = True
    assert quick_light() == pytest.approx(sunless, rel=0.01)
    scene.world, sun.hide_render = world, False
    assert world.use_fake_user and quick_light() == pytest.approx(sunny, rel=0.02)


def test_a_linked_world_gets_its_light(tmp_path):
    skysmith.import_environment(small_sun(tmp_path))
    before = quick_light()
    skysmith.extract_sun()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "a.blend/World"), filename="a")
    bpy.context.scene.world = bpy.data.worlds["a"]
    bpy.ops.skysmith.extract_sun()
    assert floor_light("cycles") == pytest.approx(before, rel=0.02)


def test_the_light_shines_on_a_skybox_layer(tmp_path):
    pictures, path = [], small_sun(tmp_path)
    for is_real in (True, False):
        stage = Stage(real=is_real, **SMALL)
        bpy.data.objects.remove(stage.sun)
        skysmith.import_environment(path)
        skysmith.extract_sun()
        skybox = stage.finish()
        pictures.append(render())
    assert skybox.is_layered and error(*pictures) < 0.05


def test_the_viewport_sees_each_change_at_once(scene, tmp_path):
    def energy():
        return sun.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.energy

    world = skysmith.import_environment(small_sun(tmp_path))
    bpy.context.view_layer.update()
    sun = skysmith.extract_sun()
    assert (full := energy()) > 1
    sky_world.of(scene).strength.default_value = 2
    assert energy() == pytest.approx(2 * full)
    for other, share in ((None, 0), (world.copy(), 2), (bpy.data.worlds.new("Plain"), 0)):
        scene.world = other
        assert energy() == pytest.approx(share * full)
    scene.world = world
    sky_world.of(scene).strength.keyframe_insert("default_value", frame=1)
    sky_world.of(scene).strength.default_value = 3
    sky_world.of(scene).strength.keyframe_insert("default_value", frame=5)
    for frame, share in ((1, 2), (5, 3)):
        scene.frame_set(frame)
        assert energy() == pytest.approx(share * full)
