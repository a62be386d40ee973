"""Steps for a Blender window: an artist imports, corrects, cancels and exports skies."""

import threading

import bpy
import numpy as np

import skysmith
from skysmith.core.scene.world import sky_world
from skysmith.panels import world as panels
from support import files
from support.rendering import census, studio_light
from support.window import (
    check_drawn,
    drag,
    folder,
    in_viewport,
    open_sidebar,
    press,
    screenshot,
    until,
    watch,
    xdotool,
)


def invoke(name, **properties):
    with in_viewport():
        getattr(bpy.ops.skysmith, name)("INVOKE_DEFAULT", True, **properties)
    yield 0.4


def is_busy():
    return any(
        "SKYSMITH" in one.bl_idname for one in bpy.context.window_manager.windows[0].modal_operators
    )


def sky():
    return sky_world.of(bpy.context.scene)


def steps():
    watched = [getattr(panels, name) for name in dir(panels) if name.startswith("SKYSMITH_PT")]
    for panel in watched:
        watch(panel)
    skysmith.register()
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    six = skysmith.load(studio_light("sunrise")).save(folder() / "dawn.exr", "faces")
    files.write(folder() / "hills.png", files.sheet("LRU/DFB"))
    (folder() / "alone").mkdir()
    files.write(folder() / "alone" / "cross.png", files.sheet(".U./LFR/.D./.b."))
    yield from open_sidebar()
    yield from xdotool("mousemove", 300, 300)
    yield from screenshot("empty")

    yield from drop_six_files(six)
    yield from correct_and_undo()
    yield from cancel_a_long_import()
    yield from use_the_file_browsers()
    for name in ("change_texture", "override_detection", "bake_world"):
        yield from invoke(name)
        yield from screenshot(name)
        yield from press("Escape")
    with in_viewport():
        bpy.ops.skysmith.show_sky()
        shading = bpy.context.space_data.shading
        assert (shading.type, shading.use_scene_world) == ("MATERIAL", True)
        shading.type = "SOLID"
    check_drawn(watched)
    skysmith.unregister()
    yield 0.3


def drop_six_files(paths):
    yield from drag(paths, 400, 400)
    yield from screenshot("drop_menu")
    yield from press("i")  # Blender asks whether to Import Environment or to add an empty image.
    yield from screenshot("dropped")
    assert sky() is None
    yield from press("Return")
    yield from until(sky)
    assert sky().world.name == "dawn"
    yield from screenshot("imported")


def correct_and_undo():
    yield from invoke("step_sky")
    yield from until(lambda: sky().world.name == "hills")
    yield from screenshot("stepped")
    yield from press("ctrl+z")
    yield from until(lambda: sky().world.name == "dawn")
    assert sky().image.size[0] > 0
    yield from press("ctrl+z")
    yield from until(lambda: sky() is None)
    yield from press("ctrl+shift+z")
    yield from until(sky)


def cancel_a_long_import():
    before, threads = census(), threading.active_count()
    path = files.write(folder() / "large.tga", np.zeros((64, 128, 3), np.uint8))
    yield from invoke("import_environment", filepath=str(path), texture="HEALPIX", size=8000)
    yield from press("Return")
    yield from until(is_busy)
    yield from screenshot("progress")
    yield from press("Escape")
    yield from until(lambda: not is_busy())
    assert (census(), threading.active_count()) == (before, threads)


def use_the_file_browsers():
    def browser():
        areas = bpy.context.window_manager.windows[0].screen.areas
        return next((area.spaces.active for area in areas if area.type == "FILE_BROWSER"), None)

    def finish(name):
        yield from screenshot(name)
        yield from press("Return")
        yield from until(lambda: not browser() and not is_busy())

    yield from invoke("import_environment")
    yield from until(browser)
    browser().params.directory = bytes(folder() / "alone")
    yield 1
    yield from xdotool("mousemove", 400, 107)
    yield from xdotool("click", 1)
    yield from until(lambda: browser().params.filename)
    yield 0.3
    findings = browser().active_operator._findings
    assert "Vertical cross" in findings[0][0]
    yield from finish("import_environment")

    yield from invoke("export_environment")
    yield from until(browser)
    browser().params.directory, browser().params.filename = bytes(folder()), "out.dds"
    yield from finish("export_environment")
    assert files.error(skysmith.load(folder() / "out.dds")) < 0.012
    yield from invoke("convert_environments")
    yield from screenshot("convert_environments")
    yield from press("Escape")
