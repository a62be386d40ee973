"""The skybox in a real window: the viewport, the panel, F12 on its own thread, and undo."""

from pathlib import Path

import bpy
import numpy as np
import pytest

import skysmith
from support import window
from support.skybox_cases import build
from support.skybox_scene import error, read_png, render, scale_up
from support.window import HEIGHT, WIDTH

SUPPORT = Path(__file__).parent.parent / "support"
STORIES = SUPPORT / "skybox_window.py"

pytestmark = pytest.mark.skipif(not window.IS_POSSIBLE, reason="needs a window")


def read_screen(path):
    """An XWD file ends with its pixels, as blue, green and red."""
    return np.fromfile(path, np.uint8)[-WIDTH * HEIGHT * 4 :].reshape(HEIGHT, WIDTH, 4).astype(int)


def test_the_viewport_shows_far_scenery_and_haze(tmp_path):
    window.launch(STORIES, tmp_path, "preview")
    short, long, short_hazy, long_hazy, bare = (
        read_screen(tmp_path / f"{name}.xwd")
        for name in ("short_camera", "long_camera", "short_hazy", "long_hazy", "no_preview")
    )
    assert error(short, long) < error(bare, long) / 5
    assert error(short_hazy, long_hazy) < error(long, long_hazy) / 3
    reddened = long_hazy[..., 2] > long[..., 2] + 10
    assert reddened.mean() > 0.01 and (abs(long - bare).max(axis=-1)[reddened] > 0).mean() > 0.9


def test_the_panels_draw(tmp_path):
    window.launch(STORIES, tmp_path, "panels")


def test_editing_keeps_the_view_and_frame_all_frames_the_level(tmp_path):
    window.launch(STORIES, tmp_path, "editing")


def test_f12_and_saving_work_with_a_jammed_write_lock(tmp_path):
    window.launch(STORIES, tmp_path, "jammed_lock")
    build("camera_added_later", real=True, width=36)
    assert error(read_png(tmp_path / "f12.png"), render()) < 0.05
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    skysmith.unregister()
    try:
        bpy.ops.wm.revert_mainfile()
        assert error(read_png(tmp_path / "f12.png"), render()) < 0.05
    finally:
        skysmith.register()


def test_random_actions_lose_nothing_and_end_in_the_right_picture(tmp_path):
    """SKYSMITH_ACTIONS and SKYSMITH_SEED make it a long run."""
    window.launch(
        SUPPORT / "skybox_session.py",
        tmp_path,
        options=["--enable-event-simulate", "--window-geometry", "0", "0", "360", "240"],
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    skybox = skysmith.get_skybox()
    scenery, placement = (
        skybox.scenery,
        (skybox.scale, skybox.rotation, skybox.origin.location.copy()),
    )
    assert skybox.is_layered
    skysmith.remove_skybox()
    scale_up(scenery, *placement)
    bpy.context.scene.camera.data.clip_end = 20_000
    assert error(read_png(tmp_path / "f12.png"), render(frame=1)) < 0.1
