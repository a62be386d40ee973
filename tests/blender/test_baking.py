import math

import bpy
import numpy as np
import pytest

import skysmith
from skysmith.core.scene import compat
from skysmith.core.scene.world import sky_world
from support.rendering import ENGINES, add, census, panorama
from support.skies import flux, painted, random_directions, smooth
from support.skybox_scene import plug

DIRECTIONS = random_directions(2000)


def settings(scene):
    owners = (scene, scene.render, scene.render.image_settings, scene.cycles, scene.eevee)
    simple = ("BOOLEAN", "INT", "FLOAT", "STRING", "ENUM")
    return [
        (one.identifier, str(getattr(owner, one.identifier)))
        for owner in owners
        for one in owner.bl_rna.properties
        if one.type in simple and not (one.is_readonly or getattr(one, "is_array", False))
    ]


def glowing_wall(name, location, size, colour):
    """A square that faces along X."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(
        [(0, y * size, z * size) for y, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [range(4)]
    )
    mesh.materials.append(bpy.data.materials.new(name))
    tree = compat.ensure_shader_tree(mesh.materials[0])
    glow = tree.nodes.new("ShaderNodeEmission")
    glow.inputs["Color"].default_value = (*colour, 1)
    tree.links.new(glow.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    return add(name, mesh, location)


@pytest.mark.parametrize("space", [None, "ACEScg"])
def test_baking_a_world_gives_it_back(scene, space):
    if space:
        if bpy.app.version < (5, 0):
            pytest.skip("Blender 4 has one working space")
        bpy.ops.wm.set_working_color_space(working_space=space)
    skysmith.import_environment(painted("cube", 48), strength=1000)
    before = census(), settings(scene)
    baked = skysmith.bake(48)
    assert abs(baked.sample(DIRECTIONS) / 1000 - smooth(DIRECTIONS)).max() < 0.01
    assert (census(), settings(scene)) == before


@pytest.mark.parametrize("size", [16, 45, 64])
def test_a_bake_keeps_the_light_of_a_sun_smaller_than_its_pixels(size):
    pixels = np.full((256, 512, 3), 0.5, np.float32)
    pixels[100, 77] = 50_000
    skysmith.import_environment(sky := skysmith.Environment("latlong", [pixels]), rotation=size)
    assert flux(skysmith.bake(size)) == pytest.approx(flux(sky), rel=0.005)


def test_a_procedural_sky_is_baked_into_a_world(scene):
    scene.world = bpy.data.worlds.new("Procedural")
    tree = compat.ensure_shader_tree(scene.world)
    noise = tree.nodes.new("ShaderNodeTexNoise")
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = 2, 0
    tree.links.new(noise.outputs["Color"], tree.get_output_node("ALL").inputs["Surface"])
    before = panorama()
    bpy.ops.skysmith.bake_world(resolution=64, texture="ISOCUBE")
    assert sky_world.of(scene)
    assert abs(panorama() - before).mean() < 0.002


@pytest.mark.parametrize("engine", ENGINES)
def test_baking_the_scene_and_the_skybox_from_a_point(scene, engine):
    skysmith.import_environment(painted("latlong", 32, lambda d: np.full_like(d, 0.5)))
    scene.render.engine, scene.cycles.use_denoising = ENGINES[engine], False
    scene.world.cycles.sampling_method, scene.world.probe_resolution = "NONE", "128"
    scene.cycles.samples = scene.eevee.taa_render_samples = 1
    scene.render.film_transparent = scene.render.use_border = True
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    scene.timeline_markers.new("Cut").camera = scene.camera
    glowing_wall("Level", (-3, 10, 0), 1, (1, 0, 0))
    scenery, hill = (
        bpy.data.collections.new("Scenery"),
        glowing_wall("Hill", (3, 0, 0), 1, (0, 1, 0)),
    )
    scene.collection.objects.unlink(hill)
    scenery.objects.link(hill)
    scene.collection.children.link(scenery)
    skybox = skysmith.create_skybox(scenery)
    before = census(), settings(scene), skybox.settings()

    def ahead_and_behind(include, **options):
        return skysmith.bake(16, include, (0, 10, 0), **options).sample([(1, 0, 0), (-1, 0, 0)])

    grey, red, green = (0.5, 0.5, 0.5), (1, 0, 0), (0, 1, 0)
    assert np.allclose(ahead_and_behind("scene"), [green, red], atol=0.02)
    assert np.allclose(ahead_and_behind("skybox"), [green, grey], atol=0.02)
    assert np.allclose(ahead_and_behind("scene", skybox=False), [grey, red], atol=0.02)
    assert (census(), settings(scene), skybox.settings()) == before


@pytest.mark.parametrize("source", ["IMAGE", "WORLD"])
def test_exporting_gives_what_the_world_shows(tmp_path, source):
    (path,) = painted("cube", 48).save(tmp_path / "in.exr")
    skysmith.import_environment(path, rotation=90, strength=2)
    options = {"image_layout": "CROSS_VERTICAL", "resolution": 48, "rotation": math.pi / 2}
    bpy.ops.skysmith.export_environment(filepath=str(tmp_path / "out"), source=source, **options)
    seen = skysmith.load(tmp_path / "out.exr").sample(DIRECTIONS * (-1, -1, 1))
    assert abs(seen / 2 - smooth(DIRECTIONS)).max() < 0.01
    with pytest.raises(RuntimeError, match="already exists"):
        bpy.ops.skysmith.export_environment(filepath=str(tmp_path / "out.exr"), resolution=4)


def test_a_rewired_world_is_exported_as_it_looks(tmp_path):
    (path,) = painted("cube", 8).save(tmp_path / "in.exr")
    tree = skysmith.import_environment(path).node_tree
    output = tree.get_output_node("CYCLES")
    plug(tree, "ShaderNodeBackground", output.inputs["Surface"], Color=(1, 0, 0, 1))
    bpy.ops.skysmith.export_environment(filepath=str(tmp_path / "out.exr"), resolution=8)
    assert abs(skysmith.load(tmp_path / "out.exr").sample(DIRECTIONS) - (1, 0, 0)).max() < 0.01


def test_converting_a_folder(tmp_path):
    for name in "ab":
        painted("cube", 8).save(tmp_path / f"{name}.exr")
    bpy.ops.skysmith.convert_environments(directory=str(tmp_path), file_type="KTX2")
    assert sorted(path.name for path in (tmp_path / "converted").iterdir()) == ["a.ktx2", "b.ktx2"]


@pytest.mark.parametrize("arguments", [(0,), (8, "world"), (8, "skybox"), (8, "moon")])
def test_impossible_bakes_are_refused(arguments):
    with pytest.raises(skysmith.SkysmithError):
        skysmith.bake(*arguments)


def test_baking_a_world_gives_no_advice_about_its_image(capfd):
    skysmith.import_environment(painted("cube", 8))
    skysmith.bake(4)
    assert "Baking map" not in "".join(capfd.readouterr())
