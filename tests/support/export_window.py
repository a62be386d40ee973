"""Steps for a Blender window: an artist sends a level and a sky to engines."""

import bpy

import skysmith
from support import skybox_state
from support.rendering import census, studio_light
from support.window import folder, in_viewport, screenshot, until, xdotool
from support.world_window import browser, confirm, invoke


def story(steps):
    def framed():
        skysmith.register()
        bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
        yield 0.5
        yield from xdotool("mousemove", 300, 300)
        yield from steps()

    return framed


@story
def level():
    with in_viewport():
        skysmith.import_environment(studio_light("sunrise"), "cube", size=32)
        bpy.ops.mesh.primitive_cone_add(location=(20, 0, 0))
        skysmith.create_skybox([bpy.context.object])
        bpy.ops.ed.undo_push()
        # With an undo step each, as from the interface.
        bpy.ops.mesh.primitive_monkey_add("EXEC_DEFAULT", True)
        bpy.ops.object.editmode_toggle("EXEC_DEFAULT", True)
    yield 0.5
    before, scene = (census(), skybox_state.users_work()), bpy.context.scene
    yield from invoke("export_level", sky_size=8)
    yield from until(browser)
    browser().params.directory = bytes(folder())
    yield from confirm("export_level")
    yield from until((folder() / "project.godot").exists)
    yield from screenshot("exported")
    assert (census(), skybox_state.users_work()) == before
    with in_viewport():
        assert (bpy.context.scene, bpy.context.mode) == (scene, "EDIT_MESH")
    for step in ("undo", "undo", "redo", "redo"):
        with in_viewport():
            getattr(bpy.ops.ed, step)()
        yield 0.3
    assert skybox_state.users_work() == before[1]
    assert skysmith.get_skybox()


@story
def sky():
    skysmith.import_environment(studio_light("sunrise"))
    yield from invoke("export_environment", size=16, convention="SOURCE")
    yield from until(browser)
    browser().params.directory = bytes(folder())
    assert browser().params.filename == "sunrise.vtf"
    yield from confirm("export_source")
    yield from until((folder() / "sunriseup.vmt").exists)
    assert len(list(folder().glob("sunrise*"))) == 18
