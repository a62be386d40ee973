"""The skybox's picture, against the same scenery really scaled up.

tools/skybox_table.py runs every case in every engine; these are the ones that cover the code.
"""

import bpy
import numpy as np
import pytest

from skysmith.core.scene.skybox import sync_skybox
from support.process import run_script
from support.skybox_cases import build, compositor, measure
from support.skybox_scene import FRAME, Stage, error, read_png, render

SMALL = {"width": 36, "samples": 16}


@pytest.mark.parametrize(
    "case",
    [
        *("placement_changed_later", "modelled_full_size", "instances_and_modifiers", "graded"),
        *("hidden_in_viewport", "moving_scenery", "terrain_in_layer_mode", "parented_camera"),
        *("zoom_and_shift", "focus_object", "orthographic", "panoramic", "marker_cuts"),
        *("camera_added_later", "long_flight", "world_and_sun_replaced", "scenery_lamps"),
        *("level_lamp_on_scenery", "scenery_fog", "mirror", "shadow_on_level"),
        *("transparent_film", "two_view_layers_mixed", "haze", "geometry_nodes"),
        *("object_colours", "projected_texture"),
    ],
)
def test_layer_looks_like_real_scenery(case):
    result = measure(case, **SMALL)
    assert result.is_layered
    assert result.error < 1


@pytest.mark.parametrize(
    "case",
    [
        *("scenery_lamps_full_size", "instanced_lamps_full_size", "scenery_fog_full_size"),
        *("haze_full_size", "world_volume", "tinted_transparency", "scenery_in_front"),
        *("holdout", "compositing_off", "render_single_layer", "two_view_layers"),
        *("object_colours_full_size", "projected_texture_full_size", "snow_line_full_size"),
        *("bumps_full_size", "no_compositor_output"),
    ],
)
def test_full_size_looks_like_real_scenery(case):
    result = measure(case, **SMALL)
    assert not result.is_layered
    assert result.error < 1


@pytest.mark.parametrize("engine", ["eevee", "workbench"])
def test_other_engines(engine):
    result = measure("shadow_on_level", engine=engine, width=36, samples=4)
    assert result.is_layered
    assert result.error < 2


def test_hidden_skybox_leaves_the_bare_level():
    stage = Stage(**SMALL)
    stage.scenery.hide_render = True
    bare = render()
    _, skybox = build("moving_camera", **SMALL)
    skybox.enabled = False
    assert error(render(), bare) < 0.1
    skybox.enabled = True
    assert error(render(), bare) > 5


def test_shadows_and_reflections_can_be_switched_off():
    _, skybox = build("shadow_on_level", **SMALL)
    floor = np.s_[:4, :, :3]
    shaded = render()[floor].mean()
    skybox.shadows = skybox.reflections = False
    assert render()[floor].mean() > shaded + 20


def test_depth_pass_is_in_level_units(tmp_path):
    def depth_of(real):
        stage = Stage(real=real, **SMALL)
        stage.scene.view_layers[0].use_pass_z = True
        stage.floor.hide_render = stage.crate.hide_render = True
        tree, layers, output = compositor(stage.scene)
        stage.options["sky_pass"] = True
        stage.finish()
        source = layers.outputs["Depth"] if real else tree.nodes["Skybox Depth"].outputs[0]
        tree.links.new(source, output)
        stage.scene.render.image_settings.file_format = "OPEN_EXR"
        stage.scene.render.filepath = str(tmp_path / f"{real}.exr")
        bpy.ops.render.render(write_still=True)
        return np.array(bpy.data.images.load(stage.scene.render.filepath).pixels[:])[::4]

    truth, depth = depth_of(real=True), depth_of(real=False)
    scenery = truth < 1e4
    assert scenery.mean() > 0.1
    assert np.median(np.abs(depth[scenery] / truth[scenery] - 1)) < 1e-3


def test_sky_has_its_own_sample_count():
    _, skybox = build("moving_camera", **SMALL)
    smooth = render()
    skybox.samples = 1
    difference = np.abs(render() - smooth)
    assert difference[:4].max() == 0
    assert difference[12:].mean() > 1


def test_a_temporary_camera_leaves_nothing_behind():
    stage, _ = build("moving_camera", **SMALL)
    before = (bpy.data.objects.keys(), bpy.data.cameras.keys())
    camera = stage.scene.camera = stage.new_camera("Bake", (0, 0, 2))
    sync_skybox(stage.scene)
    lens, stage.scene.camera = camera.data, stage.camera
    bpy.data.objects.remove(camera)
    bpy.data.cameras.remove(lens)
    sync_skybox(stage.scene)
    assert (bpy.data.objects.keys(), bpy.data.cameras.keys()) == before


def test_saved_files_render_with_no_addon_and_no_scripts(tmp_path):
    truths = {}
    for case in ("marker_cuts", "zoom_and_shift", "scenery_lamps_full_size", "haze"):
        build(case, real=True, **SMALL)
        truths[case] = render()
        scene = build(case, **SMALL)[0].scene
        if case == "haze":
            bpy.ops.skysmith.edit_skybox()
        scene.frame_start, scene.frame_end, scene.frame_step = 1, FRAME, FRAME - 1
        scene.render.filepath = f"//{case}_#"
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{case}.blend"))
    farm = tmp_path / "farm.py"
    farm.write_text(
        "import pathlib, bpy\n"
        "for path in pathlib.Path(__file__).parent.glob('*.blend'):\n"
        "    bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)\n"
        "    bpy.ops.render.render(animation=True)\n"
    )
    run_script(farm)
    errors = {c: error(read_png(tmp_path / f"{c}_{FRAME}.png"), truths[c]) for c in truths}
    assert max(errors.values()) < 1, errors
