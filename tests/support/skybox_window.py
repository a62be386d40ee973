"""Steps for a Blender window: a level designer works with a skybox."""

import bpy

import skysmith
from skysmith.core.scene.skybox import get_skybox, handlers
from skysmith.panels.skybox import PANELS
from support.skybox_cases import shade_hills
from support.skybox_scene import FRAME, Stage
from support.window import (
    check_drawn,
    folder,
    in_viewport,
    jam_write_lock,
    open_sidebar,
    press,
    screenshot,
    until,
    watch,
    xdotool,
)

# The key's code, because xdotool adds Alt to its name.
F12 = 96


def steps():
    for panel in PANELS:
        watch(panel)
    skysmith.register()
    stage = Stage(width=36)
    yield 0.1
    stage.scene.frame_set(FRAME)
    shade_hills(stage, "ShaderNodeObjectInfo", "Color")
    with in_viewport():
        space = bpy.context.space_data
        space.region_3d.view_perspective = "CAMERA"
        space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    yield from open_sidebar()
    with in_viewport():
        bpy.ops.skysmith.create_skybox(collection="Scenery")
    skybox = get_skybox(stage.scene)
    yield from screenshot("short_camera")
    yield from stays_at_rest()
    stage.camera.data.clip_end = 4000
    yield from screenshot("long_camera")
    stage.camera.data.clip_end, skybox.preview = 100, False
    yield from screenshot("no_preview")

    skybox.clipping, skybox.clip_start, stage.scene.render.use_freestyle = "MANUAL", 500, True
    skybox.mode, space.region_3d.view_perspective = "LAYER", "PERSP"
    with in_viewport():
        bpy.ops.skysmith.edit_skybox()
    stage.tower.location.z += 0.1
    yield from screenshot("editing")
    yield from stays_at_rest()
    assert stage.tower.data.users == 1
    with in_viewport():
        bpy.ops.skysmith.remove_skybox()
    yield from screenshot("removed")
    check_drawn(PANELS)
    skysmith.unregister()
    assert not hasattr(bpy.context.window_manager, "skysmith_unlock")
    yield 0.3
    # Last, because any F12 may jam the lock, and this script could then change nothing.
    yield from render_and_save_with_a_jammed_lock()


def stays_at_rest():
    edits = handlers.edit_count()
    yield 0.6
    assert handlers.edit_count() == edits, "syncing must not set off another sync"


def render_and_save_with_a_jammed_lock():
    skysmith.register()
    stage = Stage(width=36)
    yield 0.1
    stage.scene.frame_set(FRAME)
    skysmith.create_skybox(stage.scenery, mode="LAYER")
    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder() / "level.blend"))
    yield from xdotool("mousemove", 300, 300)
    stage.scene.camera = stage.new_camera("Later", (8, 2, 3), heading=1.5)
    jam_write_lock()

    ended = []
    for handlers_of_end in (bpy.app.handlers.render_complete, bpy.app.handlers.save_post):
        handlers_of_end.append(lambda *_: ended.append(stage.scene.render.film_transparent))
    yield from press(F12)
    yield from until(lambda: ended and not bpy.app.is_job_running("RENDER"))
    bpy.data.images["Render Result"].save_render(str(folder() / "f12.png"))
    yield from until(lambda: not stage.scene.render.film_transparent)
    yield from press("ctrl+s")
    yield from until(lambda: len(ended) == 2)
    assert ended == [True, False]
