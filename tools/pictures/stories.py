"""The manual's tasks, done in a real window. Each step yields the seconds to wait."""

import json
import math
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler

import skysmith
from skysmith.core.formats import reader
from skysmith.operators import preferences
from skysmith.operators.browser import BROWSER
from support import files, window
from support.look_dev_window import click, in_window, sidebar
from support.rendering import studio_light
from support.window import folder, in_viewport, press, until, xdotool
from support.world_window import browser, invoke, is_busy, sky, workers

sys.path.append(str(Path(__file__).parents[1]))
import demo_level

Steps = Iterator[float]
LAYOUTS = {
    "city": "cross_horizontal",
    "courtyard": "latlong",
    "forest": "faces",
    "interior": "mirror_ball",
    "night": "strip_horizontal",
    "studio": "latlong",
    "sunrise": "cross_horizontal",
    "sunset": "latlong",
}


def product() -> Steps:
    yield from _start()
    demo_level.build_product(bpy.context.scene)
    skies = _skies()
    yield from _through_camera()
    yield from xdotool("mousemove", *in_window(670, 420))
    yield from invoke("import_environment", filepath=str(skies / "sunrise.exr"))
    yield from until(lambda: not workers())
    yield from _shot("product_import")
    yield from press("Return")
    yield from until(sky)

    bpy.ops.skysmith.add_library_folder(directory=str(skies))
    yield from until(lambda: len(BROWSER.skies) == len(LAYOUTS) and not BROWSER.status)
    yield from click(*sidebar(150))
    yield 2
    yield from _shot("product_library")
    yield from press("Escape")

    sky().rotation.default_value[2] = math.radians(-135)
    yield from invoke("extract_sun")
    yield from invoke("add_ground")
    sky().socket("backdrop", "Height").default_value = 0.6
    yield from _rendered()
    yield from _shot("product_lit")


def skybox() -> Steps:
    yield from _start()
    scene = _level()
    yield from click(*sidebar(16))  # Folds the Sky panel away.
    bpy.context.view_layer.active_layer_collection = _layer("Scenery")
    yield from _from_above(85)
    yield from xdotool("mousemove", *in_window(235, 26))
    yield from invoke("create_skybox")
    yield from xdotool("mousemove_relative", 70, 0)  # Off the label.
    yield from _shot("skybox_create")
    yield from press("Return")
    yield from until(skysmith.get_skybox)
    yield from xdotool("mousemove", 0, 0)  # Out of the picture.

    yield from _from_above(330, tilt=80)
    yield from invoke("edit_skybox")
    yield from _shot("skybox_miniature")
    yield from invoke("edit_skybox")

    yield from invoke("toggle_skybox", setting="haze")
    demo_level.set_up_render(scene, 800, 16)
    scene.render.resolution_y = 600
    yield from _through_camera()
    yield from _rendered()
    yield from _shot("skybox_level")


def level() -> Steps:
    yield from _start()
    _level()
    skysmith.create_skybox("Scenery", scale=32)
    (game := folder() / "game").mkdir()
    yield from _browse("export_level", game)
    yield from _shot("level_export", "FILE_BROWSER")
    yield from press("Return")
    yield from until((game / "project.godot").exists)


def convert() -> Steps:
    yield from _start()
    skies = _skies()
    yield from _browse("convert_environments", skies, convention="GODOT")
    yield from _shot("convert_files", "FILE_BROWSER")
    yield from press("Return")
    yield from until(lambda: not browser() and not is_busy())
    assert len([*skies.glob("converted/*")]) == len(LAYOUTS)

    skysmith.import_environment(skies / "sunset.exr")
    (assets := folder() / "Assets").mkdir()
    yield from _browse("export_environment", assets, convention="UNITY")
    yield from _shot("export_sky", "FILE_BROWSER")


def _start() -> Steps:
    """One large viewport with the sidebar open, and nothing in it."""
    settings = bpy.context.preferences
    settings.addons.new().module = "skysmith"
    settings.view.filebrowser_display_type, settings.view.show_tooltips = "SCREEN", False
    preferences.user_folder = lambda: folder() / "cache"
    skysmith.register()
    bpy.data.batch_remove(bpy.data.objects)
    yield from xdotool("mousemove", *in_window(300, 300))
    with in_viewport():
        bpy.ops.screen.screen_full_area()
    yield 0.5
    with in_viewport():
        space = bpy.context.space_data
        space.show_region_toolbar = space.show_region_tool_header = space.show_gizmo = False
        space.overlay.show_text = space.overlay.show_cursor = False
    yield from window.open_sidebar()


def _skies() -> Path:
    """Blender's own studio lights, as other people's files might have them."""
    (skies := folder() / "skies").mkdir()
    for name, layout in LAYOUTS.items():
        if layout == "latlong":
            shutil.copy(studio_light(name), skies)
        else:
            for path in skysmith.load(studio_light(name)).save(skies / f"{name}.exr", layout):
                files.write(path, reader.read(path).pixels)  # Without our note of its layout.
    return skies


def _level() -> Any:
    scene = bpy.context.scene
    skysmith.import_environment(studio_light("sunrise"), rotation=demo_level.SKY_ROTATION)
    demo_level.build_level(scene)
    demo_level.build_scenery(scene)
    return scene


def _layer(name: str) -> Any:
    return bpy.context.view_layer.layer_collection.children[name]


def _from_above(distance: float, tilt: float = 66) -> Steps:
    with in_viewport():
        view = bpy.context.region_data
        view.view_rotation = Euler((math.radians(tilt), 0, math.radians(-75))).to_quaternion()
        view.view_location, view.view_distance = (0, -distance / 8, 0), distance
    yield 0.3


def _through_camera() -> Steps:
    with in_viewport():
        view = bpy.context.region_data
        view.view_perspective, view.view_camera_zoom = "CAMERA", 30
        view.view_camera_offset = (0.05, 0)
        bpy.context.scene.camera.data.show_passepartout = False
        # Not all overlays: under Cycles, haze needs the depth that they draw.
        for name in ("floor", "axis_x", "axis_y", "extras", "outline_selected", "object_origins"):
            setattr(bpy.context.space_data.overlay, f"show_{name}", False)
        bpy.context.space_data.overlay.show_relationship_lines = False
    yield 0.3


def _rendered() -> Steps:
    """Cycles tells no script that a viewport is done, but the process then falls idle."""
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.preview_samples = "CYCLES", 24
    with in_viewport():
        bpy.context.space_data.shading.type = "RENDERED"
    before = -math.inf
    while time.process_time() - before > 0.5:
        before = time.process_time()
        yield 3


def _browse(operator: str, directory: Path, **properties: Any) -> Steps:
    yield from invoke(operator, **properties)
    yield from until(browser)
    browser().params.directory, browser().show_region_toolbar = bytes(directory), False
    yield from xdotool("mousemove", *in_window(300, 100))
    yield 1


def _shot(name: str, kind: str = "VIEW_3D") -> Steps:
    """Of one editor, and the status bar below it."""
    yield from window.screenshot(name)
    areas = bpy.context.window_manager.windows[0].screen.areas
    area = next(area for area in areas if area.type == kind)
    left, top = in_window(area.x, area.y + area.height)
    box = left, top, left + area.width, in_window(0, 0)[1]
    (folder() / f"{name}.json").write_text(json.dumps(box))
