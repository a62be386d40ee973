"""Colour, aim, the ground, painted suns, adoption, and worlds of format 1."""

import math
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector

import skysmith
from skysmith.core.projections import texels
from skysmith.core.scene import compat
from skysmith.core.scene.world import aiming, fingerprint, images, sky_world
from support import files
from support.rendering import add, census, graded, ground, panorama, render, wide_view
from support.skies import painted, random_directions, smooth, with_painted_sun

PANORAMA = texels.directions(skysmith.PROJECTIONS["latlong"], (64, 128))[0]
FORMAT_1 = Path(__file__).parent / "stored/worlds/v1_sun.blend"
LUMINANCE = (0.2126, 0.7152, 0.0722)


def even(color):
    return painted("latlong", 8, lambda d: np.full_like(d, 1) * color)


def set_color(sky, **values):
    for name, value in values.items():
        sky.socket("grade", name.replace("_", " ")).default_value = value


def test_each_color_control_does_what_it_says(scene):
    def seen(color, **values):
        skysmith.import_environment(even(color))
        set_color(sky_world.of(scene), **values)
        return panorama(4)[2, 2]

    warm, pink = seen(0.5, Warmth=0.5), seen(0.5, Tint=0.5)
    assert warm[0] > warm[1] > warm[2] and pink[0] == pytest.approx(pink[2]) and pink[0] > pink[1]
    assert [warm @ LUMINANCE, pink @ LUMINANCE] == pytest.approx([0.5, 0.5], rel=0.02)
    assert seen((1, 0, 0), Saturation=0) == pytest.approx([LUMINANCE[0]] * 3, rel=1e-3)
    assert seen((1, 0.1, 0), Saturation=2).min() == 0
    steps = [seen(value, Contrast=2)[0] for value in (0.09, 0.18, 0.36, 1000)]
    assert steps == pytest.approx([0.045, 0.18, 0.72, 16_000], rel=2e-3)


def test_the_backdrop_and_the_light_are_colored_apart(scene):
    skysmith.import_environment(even((0.6, 0.3, 0.1)))
    scene.world.cycles.sampling_method = "NONE"
    set_color(sky_world.of(scene), Saturation=0, Own_Backdrop=True)
    assert panorama(4)[2, 2] == pytest.approx((0.6, 0.3, 0.1), rel=1e-3)
    assert np.ptp(ground("cycles", 1).mean(axis=(0, 1))) < 1e-4


def test_the_sidebars_pitch_has_the_sign_of_the_keyword(scene):
    skysmith.import_environment(painted("cube", 8), pitch=10)
    sky = sky_world.of(scene)
    assert sky.rotation.skysmith_pitch == pytest.approx(math.radians(10))
    assert fingerprint.is_untouched(sky)
    sky.rotation.skysmith_pitch = math.radians(-25)
    by_hand = panorama()
    skysmith.import_environment(painted("cube", 8), pitch=-25)
    assert np.allclose(panorama(), by_hand, atol=1e-5)


def test_pitch_raises_the_front_and_roll_lowers_the_right():
    def seen(directions, **angles):
        skysmith.import_environment(painted("latlong", 64), **angles)
        return skysmith.Environment("latlong", [panorama()]).sample(directions)

    c, s = math.cos(0.5), math.sin(0.5)
    tilt = math.degrees(0.5)
    assert abs(seen((0, c, s), pitch=tilt, rotation=90) - smooth(np.eye(3)[0])).max() < 0.01
    assert abs(seen((0, -c, -s), roll=tilt) - smooth(-np.eye(3)[1])).max() < 0.01


def test_aiming_keeps_the_horizon_unless_it_may_tilt():
    for light, target, start in random_directions(90).reshape(-1, 3, 3):
        light, target, start = Vector(light), Vector(target), Euler(start)
        level, tilted = (aiming.aimed(start, light, target, may) for may in (False, True))
        assert level[:2] == start[:2]
        assert (level.to_matrix() @ light).xy.angle(target.xy) < 2e-3
        assert (tilted.to_matrix() @ light).angle(target) < 2e-3


def test_a_ray_is_mirrored_by_the_smooth_normal():
    bpy.ops.mesh.primitive_uv_sphere_add(segments=16, ring_count=8, location=(0, 5, 0))
    bpy.ops.object.shade_smooth()
    ray, graph = Vector((0, 1, 0)), bpy.context.evaluated_depsgraph_get()
    mirrored = aiming.mirrored_ray(graph, Vector((0.1, 0, 0.35)), ray)
    assert mirrored.angle(ray.reflect(Vector((0.1, -0.931, 0.35)))) < 0.06
    assert aiming.mirrored_ray(graph, Vector((3, 0, 0)), ray) is None


def sunny():
    """The sun is 45 degrees up, towards +X."""
    pixels = smooth(texels.directions(skysmith.PROJECTIONS["latlong"], (128, 256))[0]) * 0.5
    pixels[31:33, 127:129] = 3000
    return skysmith.Environment("latlong", [pixels.astype(np.float32)])


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_the_ground_shows_the_sky_and_takes_a_shadow(scene, engine):
    skysmith.import_environment(sunny(), "cube", strength=0.5)
    set_color(sky_world.of(scene), Warmth=0.5)
    bpy.ops.mesh.primitive_cube_add(location=(2, 1, 4))
    floor = skysmith.add_ground([bpy.context.object])
    assert floor.location[:] == pytest.approx((2, 1, 3))
    world, scene.eevee.use_raytracing = scene.world, False
    world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 256
    world.probe_resolution = "256"
    lens = bpy.data.cameras.new("Above")
    lens.angle = math.radians(90)
    scene.camera = add("Above", lens, (2, 1, 11))
    seen = render(engine, 32, 32, 32 if engine == "cycles" else 2)
    floor.hide_render = True
    ratio = seen / render("cycles", 32, 32)
    assert ratio[15:17, 11:13].mean() < 0.4
    assert ratio[2:8].mean(axis=(0, 1)) == pytest.approx(
        [1] * 3, abs=0.03 + (engine == "eevee") * 0.1
    )


def test_a_mirror_shows_the_projected_ground(scene):
    skysmith.import_environment(painted("latlong", 64), rotation=180)
    skysmith.add_ground()
    bpy.ops.mesh.primitive_plane_add(size=0.1, location=(3, 1, 0.5))
    bpy.context.object.data.materials.append(bpy.data.materials.new("Mirror"))
    tree = compat.ensure_shader_tree(bpy.context.object.active_material)
    inputs = tree.nodes["Principled BSDF"].inputs
    inputs["Metallic"].default_value, inputs["Roughness"].default_value = 1, 0
    inputs["Base Color"].default_value = (1, 1, 1, 1)
    lens = bpy.data.cameras.new("Below")
    lens.lens, lens.clip_start = 500, 0.01
    scene.camera = add("Below", lens, (3, 1, 0.3), (180, 0, 0))
    scene.world.cycles.sampling_method = "NONE"
    truth = smooth(np.array(Vector((-3, -1, -1.7)).normalized()))
    assert render("cycles", 8, 8, 64).mean(axis=(0, 1)) == pytest.approx(truth, rel=0.04)


def test_the_ground_moves_to_a_new_sky_and_leaves_nothing_behind(scene):
    skysmith.import_environment(painted("cube", 8))
    before = census()
    bpy.ops.skysmith.add_ground()
    bpy.ops.skysmith.remove_ground()
    assert census() == before and not scene.eevee.use_raytracing
    assert not sky_world.of(scene).socket("backdrop", "Ground").default_value
    floor = skysmith.add_ground(location=(0, 0, -1))
    skysmith.import_environment(even(1))
    sky = sky_world.of(scene)
    (texture,) = (one for one in floor.active_material.node_tree.nodes if hasattr(one, "image"))
    assert (sky.ground, texture.image, len(bpy.data.materials)) == (floor, sky.image, 1)


def test_the_ground_works_with_a_3d_skybox(scene):
    skysmith.import_environment(even(0.5))
    scene.world.cycles.sampling_method = "NONE"
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (0, -8, 2), (90, 0, 0))
    bpy.ops.mesh.primitive_cube_add(location=(1, 0, 1))
    skysmith.add_ground()
    bpy.ops.mesh.primitive_cone_add(location=(-16, 96, 0), radius1=16, depth=48)
    hill, truth = bpy.context.object, render("cycles", 32, 32, 32)
    hill.location, hill.scale = hill.location / 32, [1 / 32] * 3
    skysmith.create_skybox([hill], 32)
    assert abs(render("cycles", 32, 32, 32) - truth).mean() < 0.003 < truth[8:16, :16].std()


def test_a_painted_sun_gets_a_light(scene, tmp_path):
    towards = np.array([0.48, -0.64, 0.6])
    (path,) = painted("cube", 64, with_painted_sun(towards)).save(tmp_path / "a.png")
    skysmith.import_environment(path, rotation=90)
    before, sun = panorama(), skysmith.extract_sun()
    assert sky_world.of(scene).has_painted_sun and sun.data.energy > 1
    assert sun.matrix_world.col[2].xyz.angle((0.64, 0.48, 0.6)) < 0.02
    assert np.array_equal(panorama(), before)


def users_world(scene, path, rig):
    scene.world = bpy.data.worlds.new("Mine")
    tree = compat.ensure_shader_tree(scene.world)
    texture, background = tree.nodes.new("ShaderNodeTexEnvironment"), tree.nodes["Background"]
    texture.image = bpy.data.images.load(str(path))
    target = tree.get_output_node("ALL") if rig == "bare" else background
    tree.links.new(texture.outputs[0], target.inputs[0])
    background.inputs[1].default_value = 0.7
    if rig in ("turned", "flipped"):
        mapping = tree.nodes.new("ShaderNodeMapping")
        mapping.inputs["Rotation"].default_value = (0.2, 0.1, 2)
        mapping.inputs["Scale"].default_value = (1, -1 if rig == "flipped" else 1, 1)
        tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs[0], mapping.inputs[0])
        tree.links.new(mapping.outputs[0], texture.inputs[0])
        graded(texture.outputs[0], 0.5)
    if rig == "keyed":
        background.inputs[1].keyframe_insert("default_value", frame=1)
    texture.projection = "MIRROR_BALL" if rig == "ball" else "EQUIRECTANGULAR"


@pytest.mark.parametrize("rig", ["plain", "bare", "turned", "flipped", "keyed", "ball"])
def test_an_adopted_world_looks_the_same_and_obeys_the_controls(scene, tmp_path, rig):
    (path,) = sunny().save(tmp_path / "a.exr", "mirror_ball" if rig == "ball" else "latlong")
    users_world(scene, path, rig)
    before = panorama(128)
    bpy.ops.skysmith.adopt_world()
    assert np.allclose(panorama(128), before, rtol=0.01, atol=0.01)
    sky = sky_world.of(scene)
    sky.rotation.default_value[2] += math.pi / 2
    turned = panorama(128)
    assert np.allclose(turned, np.roll(before, -64, axis=1), rtol=0.02, atol=0.01)
    truth = skysmith.find_sun(skysmith.Environment("latlong", [turned]))
    sun = skysmith.extract_sun()
    assert sun.matrix_world.col[2].xyz.angle(truth.direction) < 0.01
    assert sun.data.energy == pytest.approx(max(truth.irradiance), rel=0.1)
    if rig == "keyed":
        (curve,) = (one for one in compat.animation_curves(sky.tree) if not one.driver)
        assert curve.data_path == sky.strength.path_from_id("default_value")


def test_an_adopted_world_steps_through_its_folder(scene, tmp_path):
    painted("cube", 32).save(tmp_path / "b.exr")
    users_world(scene, files.write(tmp_path / "a.png", files.stored("latlong", 16)[0]), "plain")
    skysmith.adopt_world()
    bpy.ops.skysmith.step_sky()
    assert abs(panorama() / 0.7 - smooth(PANORAMA)).max() < 0.01


def test_a_world_with_no_texture_is_not_adopted(scene):
    scene.world = bpy.data.worlds.new("Plain")
    with pytest.raises(skysmith.SkysmithError, match="no Environment Texture"):
        skysmith.adopt_world()
    assert sky_world.of(scene) is None


def test_a_world_of_format_1_gains_the_controls_and_looks_as_it_did():
    def look():
        bpy.ops.wm.open_mainfile(filepath=str(FORMAT_1))
        world = bpy.context.scene.world
        world.cycles.sampling_method, world.cycles.sample_map_resolution = "MANUAL", 256
        return ground("cycles", 4), wide_view("cycles", (150, 0, 0))[0]

    skysmith.unregister()
    try:
        before = look()
    finally:
        skysmith.register()
    for old, new in zip(before, look(), strict=True):
        assert np.allclose(old, new, rtol=1e-3)
    sky = sky_world.of()
    assert [node.type for node in sky.tree.nodes].count("OUTPUT_WORLD") == 1
    set_color(sky, Saturation=0)
    assert np.ptp(ground("cycles", 4).mean(axis=(0, 1))) < 1e-3


@pytest.mark.parametrize("is_painted", [False, True])
def test_paint_in_a_world_of_format_1_is_told_from_the_import(tmp_path, is_painted):
    skysmith.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(FORMAT_1))
        if is_painted:
            sky_world.of().image.pixels[0] = 0.25
            sky_world.of().image.pack()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    finally:
        skysmith.register()
    bpy.ops.wm.revert_mainfile()
    assert images.is_edited(sky_world.of()) == is_painted
