import bpy
import pytest

import skysmith
from support.skybox_scene import SMALL, Stage


@pytest.fixture(scope="session", autouse=True)
def addon():
    skysmith.register()
    yield
    skysmith.unregister()


@pytest.fixture(autouse=True)
def scene(addon):
    """A fresh, empty file for each test."""
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene


@pytest.fixture
def stage(scene):
    """A small level, with miniature scenery and no skybox yet."""
    return Stage(**SMALL)
