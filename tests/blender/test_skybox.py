"""The skybox's picture, against the same scenery really scaled up.

tools/skybox_table.py runs every case in EEVEE too, which takes minutes without a graphics card.
"""

import bpy
import numpy as np
import pytest

from support.process import run_script
from support.skybox_cases import CASES, build, compositor, measure
from support.skybox_limits import FRAMES, faults
from support.skybox_scene import FRAME, Stage, error, paint, read_png, render

SMALL = {"width": 36, "samples": 16}
RASTERIZED = {
    "eevee": (
        "shadow_on_level",
        "fifty_kilometres",
        "terrain_overlaps_level",
        "haze",
        "level_mist",
    ),
    "workbench": ("shadow_on_level", "fifty_kilometres", "scenery_in_front", "keyed_film"),
}


@pytest.mark.parametrize(
    ("engine", "case"),
    [(engine, case) for engine, cases in {"cycles": CASES, **RASTERIZED}.items() for case in cases],
)
def test_it_looks_like_real_scenery(engine, case):
    assert not faults(engine, case, measure(case, engine=engine, **FRAMES[engine]))


def test_one_wrong_pixel_is_noticed():
    result = measure("moving_camera", **FRAMES["cycles"])
    result.picture[9, 9, 0] += 40
    assert faults("cycles", "moving_camera", result)


@pytest.mark.parametrize("case", ["level_mist", "level_tinted_mist"])
def test_larger_errors_are_only_noise(case):
    """With a bias, it would stand out from the reference's own noise at this many samples."""
    frame = {"width": 16, "samples": 2048, "is_adaptive": False}
    result = measure(case, **frame)
    build(case, real=True, **frame)[0].scene.cycles.seed = 1
    assert result.error < 1.5 * error(render(), result.truth)


def test_rendering_the_miniature_shows_what_the_level_will():
    build("haze", **SMALL)
    picture = render()
    bpy.ops.skysmith.edit_skybox()
    assert error(render(), picture) < 0.05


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


def test_the_level_can_leave_the_scenery_unshaded_and_still_light_it():
    def scenery(is_shaded):
        stage = Stage(**SMALL)
        stage.shape(
            "Roof", "cube", (30, 90, 70), (60, 60, 1), paint(1, 1, 1)
        ).visible_camera = False
        stage.options["level_shadows"] = is_shaded
        stage.finish()
        return render()[10:, :, :3].mean()

    assert scenery(False) > scenery(True) + 0.5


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


def test_saved_files_render_with_no_addon_and_no_scripts(tmp_path):
    truths = {}
    for case in (
        "marker_cuts",
        "zoom_and_shift",
        "keyed_clip_end_full_size",
        "scenery_lamps_full_size",
        "haze",
        "terrain_overlaps_level",
        "haze_with_keyed_scale",
        "level_fog",
        "keyed_film",
        "billboards",
        "haze_on_bare_nodes",
        "instances_hidden_from_rays",
    ):
        build(case, real=True, **SMALL)
        truths[case] = render()
        scene = build(case, **SMALL)[0].scene
        if case == "haze":
            bpy.ops.skysmith.edit_skybox()
        scene.frame_set(1)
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
    # On transparent film the two layers share the pixels of their edges.
    assert errors.pop("keyed_film") < 0.3 and max(errors.values()) < 0.01, errors
