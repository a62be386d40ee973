"""Stories for a Blender window: a level designer works with a skybox."""

import bpy
from mathutils import Vector

import skysmith
from skysmith.core.scene.skybox.runtime import handlers
from skysmith.panels.skybox import PANELS
from support.skybox_scene import FRAME, Stage
from support.skybox_state import proxies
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


def start():
    skysmith.register()
    stage = Stage(width=36)
    yield 0.1
    stage.scene.frame_set(FRAME)
    with in_viewport():
        stage.space = space = bpy.context.space_data
        space.region_3d.view_perspective = "CAMERA"
        space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    yield from xdotool("mousemove", 300, 300)
    return stage


def preview():
    stage = yield from start()
    assert not bpy.app.timers.is_registered(handlers._poll)
    skybox = skysmith.create_skybox("Scenery")
    yield from screenshot("short_camera")
    yield from stays_at_rest()
    stage.camera.data.clip_end = 4000
    yield from screenshot("long_camera")
    skybox.haze, skybox.haze_color = True, (1, 0, 0)
    yield from screenshot("long_hazy")
    stage.camera.data.clip_end = 100
    yield from screenshot("short_hazy")
    skybox.preview = False
    yield from screenshot("no_preview")


def stays_at_rest():
    edits = []
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: edits.append(1))
    yield 0.6
    assert not edits, "nothing of ours may write while the user does nothing"


def panels():
    for panel in PANELS:
        watch(panel)
    stage = yield from start()
    yield from open_sidebar()
    yield from screenshot("nothing")
    with in_viewport():
        bpy.ops.skysmith.create_skybox("INVOKE_DEFAULT", collection="Scenery")
    yield from screenshot("dialog")
    yield from press("Return")
    skybox = skysmith.get_skybox(stage.scene)
    skybox.clipping, skybox.clip_start, stage.scene.render.use_freestyle = "MANUAL", 500, True
    skybox.mode = "LAYER"
    skybox.check()
    yield from screenshot("problems")
    bpy.data.scenes.remove(skybox.sky)
    yield from screenshot("damaged")
    with in_viewport():
        bpy.ops.skysmith.remove_skybox()
    yield 0.3
    check_drawn(PANELS)
    skysmith.unregister()
    assert not hasattr(bpy.context.window_manager, "skysmith_unlock")


def editing():
    stage = yield from start()
    view = stage.space.region_3d
    skybox = skysmith.create_skybox("Scenery", origin=(1, -0.5, 0.1), rotation=0.6)
    point = Vector((1, 9, 2))

    def on_screen():
        is_editing = bpy.context.window_manager.windows[0].scene == skybox.sky
        seen = (
            view.perspective_matrix
            @ (skybox.origin.matrix_world @ point if is_editing else point).to_4d()
        )
        return seen.xy / seen.w

    for perspective in ("CAMERA", "PERSP"):
        view.view_perspective = perspective
        yield from screenshot(f"{perspective}_level")
        before = on_screen()
        for place in ("miniature", "back"):
            with in_viewport():
                bpy.ops.skysmith.edit_skybox()
            yield from screenshot(f"{perspective}_{place}")
            assert view.view_perspective == perspective and (on_screen() - before).length < 0.01
    view.view_distance = 500
    yield from press("Home")
    yield 1
    assert skybox.instance.visible_get()
    assert view.view_distance < 100 and view.view_location.length < 30


def jammed_lock():
    stage = yield from start()
    skysmith.create_skybox(stage.scenery, mode="LAYER")
    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder() / "level.blend"))
    stage.scene.camera = stage.new_camera("Later", (8, 2, 3), heading=1.5)
    jam_write_lock()

    ended = []
    for handlers_of_end in (bpy.app.handlers.render_complete, bpy.app.handlers.save_post):
        handlers_of_end.append(lambda *_: ended.append(True))
    yield from press(F12)
    yield from until(lambda: ended and not bpy.app.is_job_running("RENDER"))
    bpy.data.images["Render Result"].save_render(str(folder() / "f12.png"))
    yield from until(lambda: not proxies())
    yield from press("ctrl+s")
    yield from until(lambda: len(ended) == 2)
    assert not proxies()
