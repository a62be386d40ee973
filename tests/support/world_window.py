"""Steps for a Blender window: an artist imports, corrects, cancels and exports skies."""

import json
import os
import signal
import tempfile
import threading
from pathlib import Path

import bpy

import skysmith
from skysmith.core import worker
from skysmith.core.scene import schema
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

PANELS = [getattr(panels, name) for name in dir(panels) if name.startswith("SKYSMITH_PT")]
STORIES = []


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


def children():
    """Blender's child processes, the dead ones that it has not collected among them."""
    tasks = Path("/proc/self/task").glob("*/children")
    return [int(word) for task in tasks for word in task.read_text().split()]


def workers():
    return [child for child in children() if not (worker.spare and worker.spare.pid == child)]


def browser():
    areas = bpy.context.window_manager.windows[0].screen.areas
    return next((area.spaces.active for area in areas if area.type == "FILE_BROWSER"), None)


def confirm(name):
    yield from screenshot(name)
    yield from press("Return")
    yield from until(lambda: not browser() and not is_busy())


def story(steps):
    """Each story has a window to itself, and must leave nothing running or lying about."""

    def framed():
        for panel in PANELS:
            watch(panel)
        skysmith.register()
        bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
        for name in ("temporary", "skies"):
            (folder() / name).mkdir()
        tempfile.tempdir = str(folder() / "temporary")
        yield from open_sidebar()
        yield from xdotool("mousemove", 300, 300)
        yield from steps()
        assert not workers() and threading.active_count() == 1
        assert not [*folder().glob("temporary/*"), *folder().rglob(".skysmith*")]
        skysmith.unregister()
        assert not children()
        yield 0.3

    STORIES.append(steps.__name__)
    return framed


def cross(name="cross.png"):
    return str(files.write(folder() / "skies" / name, files.sheet(".U./LFR/.D./.b.")))


def start_a_long_import():
    yield from invoke("import_environment", filepath=cross(), texture="HEALPIX", size=8000)
    yield from press("Return")
    yield from until(is_busy)


@story
def drop_six_files():
    paths = skysmith.load(studio_light("sunrise")).save(folder() / "dawn.exr", "faces")
    yield from screenshot("empty")
    yield from drag(paths, 400, 400)
    yield from screenshot("drop_menu")
    yield from press("i")  # Blender asks whether to Import Environment or to add an empty image.
    yield from until(lambda: not workers())
    yield from screenshot("dropped")
    assert sky() is None
    yield from press("Return")
    yield from until(sky)
    assert sky().world.name == "dawn"
    yield from screenshot("imported")
    check_drawn([one for one in PANELS if one != panels.SKYSMITH_PT_sky_unsure_source])
    record = sky().record
    record["detected"]["confidence"] = 0.3
    schema.WorldRecord(sky().world).imported = json.dumps(record)
    with in_viewport():
        bpy.context.area.tag_redraw()
    yield from screenshot("unsure")
    check_drawn(PANELS)


@story
def correct_and_undo():
    cross("hills.png")
    yield from invoke("import_environment", filepath=cross("dawn.png"))
    yield from press("Return")
    yield from until(sky)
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


@story
def cancel_an_import():
    before = census()
    yield from start_a_long_import()
    yield from screenshot("progress")
    assert len(workers()) == 1 and threading.active_count() == 1
    yield from press("Escape")
    yield from until(lambda: not is_busy())
    assert census() == before


@story
def outlive_a_crashed_worker():
    before = census()
    yield from start_a_long_import()
    (process,) = workers()
    os.kill(process, signal.SIGKILL)
    yield from until(lambda: not is_busy())
    yield from screenshot("crashed")
    assert census() == before


@story
def open_another_file_during_an_import():
    yield from start_a_long_import()
    bpy.ops.wm.read_homefile()
    yield 0.5
    assert sky() is None


@story
def cancel_a_batch():
    cross("a.png"), cross("b.png")
    yield from invoke("convert_environments", size=8000, file_type="PNG")
    yield from until(browser)
    browser().params.directory = bytes(folder() / "skies")
    yield 1
    yield from press("Return")
    yield from until(lambda: list(folder().glob("skies/converted/.skysmith*")))
    yield from press("Escape")
    yield from until(lambda: not is_busy())
    assert not list(folder().glob("skies/converted/*"))


@story
def import_from_the_file_browser():
    cross()
    yield from invoke("import_environment")
    yield from until(browser)
    browser().params.directory = bytes(folder() / "skies")
    yield 1
    yield from xdotool("mousemove", 400, 107)
    yield from xdotool("click", 1)
    preview = browser().active_operator.preview
    yield from until(lambda: preview.lines and "Vertical cross" in preview.lines[0][0])
    yield from confirm("import_environment")
    assert sky().world.name == "cross"


@story
def export_from_the_file_browser():
    skysmith.import_environment(cross())
    (folder() / "out.dds").write_text("old")
    yield from invoke("export_environment")
    yield from until(browser)
    browser().params.directory, browser().params.filename = bytes(folder()), "out.dds"
    yield from confirm("export_environment")
    assert files.error(skysmith.load(folder() / "out.dds")) < 0.012

    # The browser warns of the name that was typed, but not of the faces that are named after it.
    (folder() / "set_up.png").write_text("mine")
    yield from invoke("export_environment", image_layout="FACES")
    yield from until(browser)
    browser().params.directory, browser().params.filename = bytes(folder()), "set.png"
    yield from confirm("export_faces")
    assert [path.read_text() for path in folder().glob("set*")] == ["mine"]


@story
def use_the_dialogs():
    skysmith.import_environment(cross())
    for name in ("change_texture", "override_detection", "bake_world", "import_environment"):
        yield from invoke(name, **({"filepath": cross()} if "import" in name else {}))
        yield from screenshot(name)
        yield from press("Escape")
    yield from invoke("bake_world", resolution=8, texture="ISOCUBE")
    yield from press("Return")
    yield from until(lambda: sky().world.name == "Baked Sky")
    with in_viewport():
        bpy.ops.skysmith.show_sky()
        shading = bpy.context.space_data.shading
        assert (shading.type, shading.use_scene_world) == ("MATERIAL", True)
        shading.type = "SOLID"


@story
def pick_a_candidate():
    path = files.in_doubt(folder() / "skies")
    found = skysmith.detect(path)
    assert not found.is_sure
    yield from invoke("import_environment", filepath=str(path))
    yield from until(lambda: not workers())
    yield from screenshot("candidates")
    yield from press("a")  # The letter of the button Angular Map.
    yield from confirm("picked")
    yield from until(sky)
    assert sky().record["detected"]["label"] == found.choices[1].spec.label
