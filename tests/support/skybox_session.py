"""Steps for a Blender window: a careless level designer does ordinary things at random.

Each action is a key press, so undo steps and F12's thread are as in real use. The environment
may give SKYSMITH_ACTIONS and SKYSMITH_SEED. SKYSMITH_MID_RENDER adds edits and undos while a render
starts, which race with its thread inside Blender, and now and then crash it.
"""

import os
import random
import time
from collections import Counter

import bpy

import skysmith
from skysmith.core.scene import compat
from skysmith.core.scene.skybox.rig import parts
from support.skybox_scene import Stage, gradient_world, material
from support.skybox_state import proxies, users_work
from support.window import folder, open_sidebar, screenshot, until

chance = random.Random(int(os.environ.get("SKYSMITH_SEED", 12)))
pending = []
# Every state that undo may come back to.
seen = set()
MOST_OBJECTS = 40
PATIENCE_SECONDS = 6


class TEST_OT_act(bpy.types.Operator):
    """Stands for a click on a menu or a button."""

    bl_idname, bl_label = "test.act", "Act"
    has_undo: bpy.props.BoolProperty()

    def execute(self, context):
        if not pending:
            return {"CANCELLED"}
        seen.add(users_work(with_data=False))
        try:
            pending[0](context)
        except AttributeError as error:
            # In Blender 4, a render's thread can forbid any script to write, even in an operator.
            if not (bpy.app.is_job_running("RENDER") and "not allowed" in str(error)):
                raise
        seen.add(users_work(with_data=False))
        if self.has_undo:
            bpy.ops.ed.undo_push(message="Act")
        pending.clear()
        return {"FINISHED"}


def window():
    return bpy.context.window_manager.windows[0]


def press(key, **held):
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    at = {"x": area.x + area.width // 4, "y": area.y + area.height // 3}
    window().event_simulate("MOUSEMOVE", "NOTHING", **at)
    window().event_simulate(key, "PRESS", **at, **held)
    window().event_simulate(key, "RELEASE", **at)


def click(job, has_undo=True):
    pending.append(job)
    for _ in range(3):
        press("F5" if has_undo else "F6")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while pending and time.monotonic() < deadline:
            yield 0
        if not pending:
            return
        # A pop-up or a modal operator has the keys.
        print("Stalled by", window().modal_operators.keys(), flush=True)
        yield from screenshot("stalled")
        press("ESC")
    raise TimeoutError


def keys(*presses):
    for key, held in presses:
        press(key, **held)
    # The last of these is fetched only after the keys.
    yield from click(lambda _: None, has_undo=False)


def select(context):
    objects = [obj for obj in context.selectable_objects if obj.type == "MESH"]
    bpy.ops.object.select_all(action="DESELECT")
    if objects:
        context.view_layer.objects.active = chance.choice(sorted(objects, key=lambda obj: obj.name))
        context.object.select_set(True)


def add():
    def job(context):
        is_miniature = parts.is_ours(context.scene)
        place = (chance.uniform(-6, 6), chance.uniform(3, 9), chance.uniform(0.3, 2))
        kind = chance.random()
        if kind < 0.8:
            bpy.ops.mesh.primitive_cone_add(vertices=5, location=place, radius1=0.5 + is_miniature)
        elif not is_miniature:
            bpy.ops.object.camera_add(location=(place[0], -9, 2), rotation=(1.6, 0, 0))
            context.scene.camera, context.object.data.clip_end = context.object, 100

    yield from click(job)


def paint():
    def job(context):
        select(context)
        if context.selected_objects:
            surface = material("ShaderNodeBsdfDiffuse", Color=[chance.random() for _ in range(4)])
            tree = surface.node_tree
            if chance.random() < 0.5:
                info = tree.nodes.new("ShaderNodeObjectInfo")
                tree.links.new(info.outputs["Color"], tree.nodes["Diffuse BSDF"].inputs[0])
            context.object.active_material = surface

    yield from click(job)


def duplicate():
    if len(bpy.data.objects) < MOST_OBJECTS:
        yield from click(select)
        yield from keys(("D", {"shift": True}), ("RET", {}))
        yield from nudge()


def delete():
    def job(context):
        select(context)
        spare = [obj for obj in context.selectable_objects if obj.type == "CAMERA"]
        for camera in (camera for camera in spare if camera != context.scene.camera):
            camera.select_set(True)

    if len(bpy.data.objects) > MOST_OBJECTS / 3:
        yield from click(job)
        yield from keys(("DEL", {}))


def nudge():
    # Never by nothing: faces in one place would fight, in the reference too.
    offset = [chance.uniform(0.05, 0.3) * chance.choice((-1, 1)) for _ in range(3)]
    yield from click(lambda _: bpy.ops.transform.translate(value=offset))


def move():
    yield from click(select)
    yield from nudge()


def rename():
    def job(_context):
        data = chance.choice([*bpy.data.objects, *bpy.data.collections, *bpy.data.scenes])
        data.name = chance.choice(("Rock", 'a"b\\', "山", "Skybox Origin", "Scenery"))

    yield from click(job)


def change_world():
    colour = [chance.uniform(0.2, 0.8) for _ in range(3)]
    yield from click(lambda c: setattr(parts.level_of(c.scene), "world", gradient_world(colour)))


def change_setting():
    def job(_context):
        skybox = skysmith.get_skybox()
        name, values = chance.choice(
            [
                *(("scale", (16, 32)), ("rotation", (0, 0.3)), ("haze", (True, False))),
                ("mode", ("AUTO", "AUTO", "FULL_SIZE")),
            ]
        )
        setattr(skybox, name, chance.choice(values))

    yield from click(job)


def damage():
    def job(context):
        skybox = skysmith.get_skybox()
        if context.scene != skybox.scene:
            return
        if chance.random() < 0.3:
            compat.start_compositor(skybox.scene)
        elif part := getattr(skybox, chance.choice(("sky", "stage", "instance"))):
            bpy.data.batch_remove([part])

    yield from click(job)


def edit_miniature():
    yield from click(lambda _: bpy.ops.skysmith.edit_skybox())


def undo():
    yield from keys(*[("Z", {"ctrl": True})] * chance.choice((1, 1, 2, 5)))


def redo():
    yield from keys(("Z", {"ctrl": True, "shift": True}))


def pause():
    yield 0.4


def save():
    yield from keys(("S", {"ctrl": True}))


def reopen():
    yield from save()
    # Loading a file clears this list.
    bpy.app.handlers.render_stats.append(print)
    press("F7")
    yield from until(lambda: not bpy.app.handlers.render_stats)
    yield 0.1


def render(meanwhile=()):
    yield from keys(("F12", {}))
    yield from meanwhile
    while bpy.app.is_job_running("RENDER"):
        yield 0.02
    yield from until(lambda: not proxies())


def edit_while_rendering():
    yield from render(chance.choice((move, undo, save, duplicate))())


EDITS = {add: 6, duplicate: 8, delete: 9, move: 8, rename: 4, paint: 4, change_world: 1}
HISTORY = {undo: 14, redo: 7}
HARMLESS = {
    save: 4,
    reopen: 2,
    render: 7,
    edit_miniature: 6,
    pause: 1,
    change_setting: 3,
    damage: 1,
}
WEIGHTS = (
    EDITS | HISTORY | HARMLESS | {edit_while_rendering: 2 * ("SKYSMITH_MID_RENDER" in os.environ)}
)


def set_up():
    skysmith.register()
    bpy.utils.register_class(TEST_OT_act)
    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.context.preferences.filepaths.save_version = 0
    bpy.context.preferences.system.viewport_aa = "OFF"
    stage = Stage(width=36, samples=4)
    yield 0.1
    stage.camera.animation_data_clear()
    keymap = bpy.context.window_manager.keyconfigs.addon.keymaps.new(
        "3D View", space_type="VIEW_3D"
    )
    for key in ("F5", "F6"):
        keymap.keymap_items.new("test.act", key, "PRESS").properties.has_undo = key == "F5"
    opening = keymap.keymap_items.new("wm.open_mainfile", "F7", "PRESS").properties
    opening.filepath, opening.display_file_selector = str(folder() / "level.blend"), False
    yield from open_sidebar()
    skysmith.create_skybox(stage.scenery)
    bpy.ops.wm.save_as_mainfile(filepath=opening.filepath)
    yield 0.5
    yield from reopen()
    seen.add(users_work(with_data=False))


def steps():
    yield from set_up()
    done, log = Counter(), (folder() / "actions.txt").open("w")
    for number in range(int(os.environ.get("SKYSMITH_ACTIONS", 60))):
        (action,) = chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        print(number, action.__name__, file=log, flush=True)
        before, known = users_work(), seen.copy()
        yield from action()
        after = users_work()
        assert action not in HARMLESS or after == before, set(after) ^ set(before)
        assert action not in HISTORY or users_work(with_data=False) in known, set(after) ^ set(
            before
        )
        assert not proxies()
        done[action.__name__] += 1
    print("Done:", dict(done))
    yield from finish()


def finish():
    def job(context):
        skybox = skysmith.get_skybox()
        if context.scene != skybox.scene:
            bpy.ops.skysmith.edit_skybox()
        skybox.haze, skybox.mode = False, "AUTO"
        # So that the last picture's error is not noise.
        skybox.scene.cycles.samples, skybox.scene.cycles.use_adaptive_sampling = 256, False

    yield from click(job)
    yield from render()
    bpy.data.images["Render Result"].save_render(str(folder() / "f12.png"))
    yield from save()
