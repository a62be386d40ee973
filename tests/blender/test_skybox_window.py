"""The skybox in a real window: the viewport, the panel, and F12 on its own thread."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from support import window
from support.skybox_cases import build
from support.skybox_scene import error, read_png, render
from support.window import HEIGHT, WIDTH

SCRIPT = Path(__file__).parent.parent / "support" / "skybox_window.py"


def read_screen(path):
    """An XWD file ends with its pixels."""
    return np.fromfile(path, np.uint8)[-WIDTH * HEIGHT * 4 :].reshape(HEIGHT, WIDTH, 4).astype(int)


@pytest.mark.skipif(not window.IS_POSSIBLE, reason="needs a window")
def test_working_in_a_window(tmp_path):
    window.launch(SCRIPT, tmp_path)
    short, long, bare = (
        read_screen(tmp_path / f"{name}.xwd")
        for name in ("short_camera", "long_camera", "no_preview")
    )
    assert error(short, long) < error(bare, long) / 5
    build("camera_added_later", real=True, width=36)
    assert error(read_png(tmp_path / "f12.png"), render()) < 1
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "level.blend")) as (stored, loaded):
        loaded.scenes = stored.scenes
    assert next(s for s in loaded.scenes if "Later" in s.objects).render.film_transparent
