import bpy
import numpy as np
import pytest

import skysmith
from skysmith.core.formats import reader
from support import look_dev_window, window, world_window
from support.process import REOPEN, run_script
from support.rendering import panorama
from support.skies import flux


@pytest.mark.skipif(not window.IS_POSSIBLE, reason="needs a window")
@pytest.mark.parametrize("story", world_window.STORIES)
def test_an_artist_at_work(tmp_path, story):
    window.launch(world_window.__file__, tmp_path, story)


@pytest.mark.skipif(not window.IS_POSSIBLE, reason="needs a window")
def test_lighting_an_object_from_the_library(tmp_path):
    window.launch(look_dev_window.__file__, tmp_path)
    (tmp_path / "reopen.py").write_text(REOPEN)
    run_script(tmp_path / "reopen.py", tmp_path / "lit.blend", tmp_path / "without.exr")
    ours, plain = (reader.read(tmp_path / f"{name}.exr").pixels for name in ("with", "without"))
    assert np.allclose(ours, plain, rtol=1e-3, atol=1e-4)

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lit.blend"))
    for obj in bpy.context.scene.objects:
        obj.hide_render = True
    scene, eye = bpy.context.scene, bpy.context.scene.camera.location
    scene.cycles.pixel_filter_type = "BOX"  # Each pixel is then the mean of what it covers.
    seen = panorama(256, eye, samples=16)
    # The sun's few pixels need far more samples.
    row, column = np.unravel_index(seen[..., 0].argmax(), (256, 512))
    scene.render.use_border = True
    scene.render.border_min_x, scene.render.border_max_x = (column + np.array([-8, 8])) / 512
    scene.render.border_min_y, scene.render.border_max_y = 1 - (row + np.array([8, -8])) / 256
    sun = panorama(256, eye, samples=4096)
    seen = np.where(sun > 0, sun, seen)
    written = skysmith.load(tmp_path / "export.exr")
    truth = skysmith.Environment("latlong", [seen]).convert("latlong", 64)
    error = np.median(abs(written.linear() / truth.linear() - 1))
    print("Light", flux(written) / flux(truth), "median error", error)
    assert flux(written) == pytest.approx(flux(truth), rel=0.01) and error < 0.01
