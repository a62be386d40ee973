"""Steps for a Blender window: an artist lights an object from the library, by clicks alone."""

import math
import shutil

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

import skysmith
from skysmith.core.scene import compat
from skysmith.core.scene.world import aiming, sky_world
from skysmith.operators import preferences
from skysmith.operators.browser import BROWSER
from support.rendering import studio_light
from support.skies import landscape, painted
from support.window import (
    HEIGHT,
    folder,
    in_viewport,
    open_sidebar,
    press,
    screenshot,
    until,
    xdotool,
)
from support.world_window import children, is_busy

LAYOUTS = ("latlong", "faces", "cross_horizontal", "strip_horizontal", "octahedral", "mirror_ball")
F12 = 96
"""Its key code. By name, xdotool adds Alt to it."""
CLICKS = []


def sky():
    return sky_world.of(bpy.context.scene)


def thirty_skies():
    skies = folder() / "skies"
    for seed in range(28):
        made = painted("cube", 24, lambda d, seed=seed: landscape(d, seed))
        layout = LAYOUTS[seed % len(LAYOUTS)]
        made.save(skies / ("painted" if seed % 2 else "") / f"{layout} {seed:02}.png", layout)
    shutil.copy(studio_light("sunrise"), skies / "sunrise_1k.exr")
    skysmith.load(studio_light("sunrise")).save(skies / "sunrise_4k.hdr", size=64)
    (skies / "broken.hdr").write_text("?")
    return skies


def point_at(x, y):
    yield from xdotool("mousemove", round(x) - 1, round(y))
    yield from xdotool("mousemove", round(x), round(y))
    CLICKS.append((x, y))


def click(x, y):
    yield from point_at(x, y)
    yield from xdotool("click", 1)


def drag(start, end):
    """The button stays down."""
    yield from point_at(*start)
    yield from xdotool("mousedown", 1)
    for _ in range(4):
        yield from xdotool("mousemove_relative", round((end[0] - start[0]) / 4), 0)


def on_screen(point):
    with in_viewport():
        region = bpy.context.region
        x, y = location_3d_to_region_2d(region, region.data, point)
        return in_window(region.x + x, region.y + y)


def in_window(x, y):
    window = bpy.context.window_manager.windows[0]
    return window.x + x, HEIGHT - window.y - y


def sidebar(down, across=0.45):
    """A place in the sidebar, by pixels from its top and by its share of the width."""
    with in_viewport():
        region = next(region for region in bpy.context.area.regions if region.type == "UI")
        return in_window(region.x + across * region.width, region.y + region.height - down)


def chrome_ball():
    bpy.data.batch_remove([bpy.data.objects["Cube"], bpy.data.objects["Light"]])
    with in_viewport():
        bpy.ops.mesh.primitive_uv_sphere_add(radius=2)
        bpy.ops.object.shade_smooth()
        bpy.context.object.data.materials.append(material := bpy.data.materials.new("Chrome"))
        bpy.ops.ed.undo_push()
    inputs = compat.ensure_shader_tree(material).nodes["Principled BSDF"].inputs
    inputs["Metallic"].default_value, inputs["Roughness"].default_value = 1, 0.1


def sunward():
    return sky().rotation.default_value.to_matrix() @ aiming.key_light(sky())


def find_a_sky():
    yield from until(lambda: len(BROWSER.skies) == 30 and not BROWSER.status)
    assert sum(item[1].startswith("Unreadable") for item in BROWSER.items("", False)) == 1
    yield from click(*sidebar(68, 0.3))
    yield from xdotool("type", "sunr")
    yield from press("Return")
    yield from click(*sidebar(150))
    yield from screenshot("1_found")
    yield from click(*sidebar(268, 0.67))
    yield from until(sky)
    assert sky().world.name == "sunrise_1k"
    yield from click(*sidebar(224, 0.77))
    assert [item[1] for item in BROWSER.items("", True)] == ["★ sunrise"]


def grade_and_aim():
    x, y = sidebar(506, 0.6)
    yield from drag((x, y), (x + 40, y))
    yield from xdotool("mouseup", 1)
    assert sky().socket("grade", "Warmth").default_value > 0.1

    with in_viewport():
        eye = bpy.context.region_data.view_matrix.inverted().translation
    point = 2 * (eye.normalized() + Vector((0.3, 0.5, 0))).normalized()
    yield from click(*sidebar(394, 0.7))
    yield from click(*on_screen(point))
    yield from until(lambda: not is_busy())
    assert sunward().xy.angle((point - eye).reflect(point).xy) < math.radians(4)
    assert sky().rotation.default_value[:2] == (0, 0)


def render_and_check():
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.resolution_x, scene.render.resolution_y = 160, 100
    scene.world.cycles.sampling_method, scene.camera.data.lens = "MANUAL", 25
    scene.render.image_settings.file_format = "OPEN_EXR"
    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.ops.wm.save_as_mainfile(filepath=str(folder() / "lit.blend"))
    yield from press(F12)
    yield 0.5
    yield from until(lambda: not bpy.app.is_job_running("RENDER"))
    with in_viewport():
        bpy.ops.skysmith.export_environment(filepath=str(folder() / "export.exr"), size=64)
    bpy.data.images["Render Result"].save_render(str(folder() / "with.exr"))


def tilt_and_take_it_back():
    x, y = sidebar(347, 0.6)
    yield from drag((x, y), (x + 40, y))
    yield from xdotool("mouseup", 1)
    assert sky().rotation.skysmith_pitch == -sky().rotation.default_value[1] > 0
    yield from click(*sidebar(347, 0.83))
    curve = compat.animation_curves(sky().tree)[-1]
    assert (curve.data_path, curve.array_index) == (sky().rotation.path_from_id("default_value"), 1)
    yield from xdotool("mousemove", 200, 600)
    for _ in range(2):
        yield from press("ctrl+z")
    assert sky().rotation.default_value[1] == 0 and sky().ground


def be_careless():
    before = sky().rotation.default_value[2]
    yield from click(*sidebar(394, 0.25))
    yield from drag((200, 600), (400, 600))
    assert sky().rotation.default_value[2] < before - 0.3
    yield from press("Escape")
    yield from xdotool("mouseup", 1)
    assert sky().rotation.default_value[2] == before
    yield from click(*sidebar(420))
    yield from until(lambda: sky().sun_light)
    yield from click(*sidebar(251, 0.65))
    yield from until(lambda: sky().world.name == "sunrise_4k")
    yield from screenshot("3_switched")
    yield from xdotool("mousemove", 200, 600)
    yield from press("ctrl+z")
    assert sky().world.name == "sunrise_1k"
    for _ in range(10):
        yield from press("ctrl+z")
    assert sky() is None
    for _ in range(11):
        yield from press("ctrl+shift+z")
    assert sky().world.name == "sunrise_4k" and sky().ground and sky().sun_light


def steps():
    bpy.context.preferences.addons.new().module = "skysmith"
    preferences.user_folder = lambda: folder() / "cache"
    skysmith.register()
    bpy.ops.skysmith.add_library_folder(directory=str(thirty_skies()))
    chrome_ball()
    yield from open_sidebar()
    yield from xdotool("mousemove", 300, 300)
    yield from find_a_sky()
    yield from grade_and_aim()
    yield from click(*sidebar(442))
    yield from until(lambda: sky().ground)
    assert abs(sky().ground.location.z + 2) < 1e-3
    yield from screenshot("2_lit")
    yield from render_and_check()
    print(len(CLICKS), "clicks")
    assert len(CLICKS) < 15
    yield from tilt_and_take_it_back()
    yield from be_careless()
    skysmith.unregister()
    assert not children()
