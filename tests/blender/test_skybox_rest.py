"""Between renders and saves the file is the user's, and holds little of ours."""

import bpy
import pytest

import skysmith
from skysmith import create_skybox, get_skybox, remove_skybox
from skysmith.core.scene import compat, schema
from skysmith.core.scene.skybox import sync
from skysmith.core.scene.skybox.proxies import cameras, derive
from support.process import run_script
from support.skybox_cases import build, shade_hills
from support.skybox_scene import SMALL, animate, error, mesh, render
from support.skybox_state import proxies, snapshot, users_work

CASES = ("haze", "object_colours_full_size", "level_fog", "keyed_clip_end_full_size", "marker_cuts")


def save(tmp_path):
    path = str(tmp_path / "level.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


def installed():
    chains = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    lists = {name: chain for name, chain in chains.items() if isinstance(chain, list)}
    return {
        name for name, chain in lists.items() for f in chain if f.__module__.startswith("skysmith")
    }


@pytest.mark.parametrize("case", CASES)
def test_rendering_saving_and_opening_leave_no_trace(case, tmp_path):
    build(case, **SMALL)[0].scene.frame_set(7)
    before = snapshot(), users_work()
    render()
    assert (snapshot(), users_work()) == before
    path = save(tmp_path)
    assert (snapshot(), users_work()) == before
    bpy.ops.wm.open_mainfile(filepath=path)
    assert users_work() == before[1] and not proxies()


def test_a_layer_borrows_nothing_of_the_users(stage):
    skybox = create_skybox("Scenery", haze=True)
    sync.prepare(skybox)
    lenders = (*bpy.data.scenes, *bpy.data.cameras, *bpy.data.worlds)
    assert [one for one in lenders if schema.LenderRecord(one).loans] == [skybox.sky]
    assert not stage.scene.render.film_transparent


@pytest.mark.parametrize("case", ["level_fog", "object_colours", "haze"])
def test_meshes_have_one_user(case):
    build(case, **SMALL)
    render()
    assert {data.users for data in bpy.data.meshes} == {1}


def test_getting_a_damaged_skybox_writes_nothing(stage):
    bpy.data.scenes.remove(create_skybox("Scenery").sky)
    stage.scene.copy()
    before = snapshot()
    assert [get_skybox(scene).scale for scene in bpy.data.scenes] == [32, 32]
    assert snapshot() == before


def test_a_failure_leaves_nothing_half_derived(stage, monkeypatch):
    skybox = create_skybox("Scenery", mode="FULL_SIZE", haze=True)
    before, extend = snapshot(), cameras.extend_clip_end
    monkeypatch.setattr(cameras, "extend_clip_end", lambda *given: extend(*given) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sync.prepare(skybox)
    assert snapshot() == before and not skybox.instance.hide_render


@pytest.mark.skipif(not compat.HAS_IMPORT_HANDLER, reason="nothing would tell of an append")
def test_with_no_skybox_only_load_handlers_are_installed(stage):
    assert installed() == {"load_post", "blend_import_post"}
    create_skybox("Scenery")
    assert {"render_init", "save_pre"} < installed()
    remove_skybox()
    assert not {"render_init", "save_pre", "depsgraph_update_post"} & installed()
    bpy.ops.wm.read_homefile(use_empty=True)
    assert installed() == {"load_post", "blend_import_post"}


def test_undoing_the_removal_brings_the_handlers_back(stage):
    create_skybox("Scenery")
    picture = render()
    bpy.ops.ed.undo_push(message="Skybox")
    remove_skybox()
    bpy.ops.ed.undo_push(message="Removed")
    bpy.ops.ed.undo()
    assert error(render(), picture) == 0


@pytest.mark.parametrize("mode", ["LAYER", "FULL_SIZE"])
def test_an_undo_step_made_during_a_render_comes_back_at_rest(stage, mode):
    skybox = create_skybox("Scenery", mode=mode, haze=True)
    picture, before = render(), users_work()
    sync.prepare(skybox)
    bpy.ops.ed.undo_push(message="During")
    derive.release()
    stage.add("Later", mesh("cube"), (0, 0, 3))
    bpy.ops.ed.undo_push(message="After")
    bpy.ops.ed.undo()
    assert users_work() == before and not proxies()
    assert error(render(), picture) == 0


def test_a_value_changed_without_the_addon_stays(stage, tmp_path):
    create_skybox("Scenery", mode="FULL_SIZE")
    path, script = save(tmp_path), tmp_path / "edit.py"
    script.write_text(
        f"import bpy\nbpy.ops.wm.open_mainfile(filepath={path!r})\n"
        "assert bpy.context.scene.camera.data.clip_end > 500\n"
        "bpy.context.scene.camera.data.clip_end = 5000\nbpy.ops.wm.save_mainfile()\n"
    )
    run_script(script)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert bpy.context.scene.camera.data.clip_end == 5000


def test_a_disabled_addon_leaves_a_skybox_that_renders(stage):
    create_skybox("Scenery")
    picture = render()
    skysmith.unregister()
    try:
        assert error(render(), picture) == 0
    finally:
        skysmith.register()
    assert error(render(), picture) == 0 and not proxies()


@pytest.mark.skipif(not compat.HAS_IMPORT_HANDLER, reason="nothing would tell of an append")
def test_an_appended_camera_has_its_own_clip_end(stage, tmp_path):
    create_skybox("Scenery", mode="FULL_SIZE")
    path = save(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{path}/Object", filename="Camera")
    assert bpy.data.objects["Camera"].data.clip_end == 100


@pytest.mark.parametrize("is_overridden", [False, True])
def test_a_camera_from_a_library_reaches_full_size_scenery(stage, tmp_path, is_overridden):
    library = str(tmp_path / "library.blend")
    bpy.data.libraries.write(library, {stage.camera})
    create_skybox("Scenery", mode="FULL_SIZE")
    picture = render()
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Camera"]
    camera = wanted.objects[0]
    if is_overridden:
        camera = camera.override_create()
        camera.data = camera.data.override_create()
    stage.scene.collection.objects.link(camera)
    stage.scene.camera = camera
    assert error(render(), picture) == 0
    assert stage.scene.camera == camera and camera.data.clip_end == 100


def test_scenery_that_is_shown_in_the_level_is_left_so_and_not_rendered(stage):
    create_skybox("Scenery")
    picture, shown = render(), bpy.context.view_layer.layer_collection.children["Scenery"]
    shown.exclude = False
    assert error(render(), picture) == 0
    assert not bpy.context.view_layer.layer_collection.children["Scenery"].exclude


def test_measuring_keeps_unkeyed_edits(stage):
    skybox = create_skybox("Scenery")
    bpy.context.view_layer.update()
    stage.camera.location.z = 9
    skybox.check()
    assert stage.camera.location.z == 9


def test_proxies_share_their_materials():
    _, skybox = build("object_colours_full_size", **SMALL)
    sync.prepare(skybox)
    assert sum(isinstance(data, bpy.types.Material) for data in proxies()) == 1


def test_proxies_stay_out_of_the_rigid_body_world(stage):
    shade_hills(stage, "ShaderNodeObjectInfo", "Color")
    with bpy.context.temp_override(object=stage.tower, active_object=stage.tower):
        bpy.ops.rigidbody.object_add()
    sync.prepare(stage.finish())
    assert stage.scene.rigidbody_world.collection.objects[:] == [stage.tower]


def test_the_sky_follows_a_farm_that_has_no_addon(stage):
    skybox = create_skybox("Scenery", clipping="FIT", samples=2)
    sync.prepare(skybox)
    stage.camera.animation_data_clear()
    stage.camera.location, stage.scene.cycles.adaptive_threshold = (12, 118, 12), 0.25
    layer = skybox.sky.view_layers["Sky"]
    layer.update()
    assert skybox.sky.evaluated_get(layer.depsgraph).cycles.adaptive_threshold == 0.25
    lens = skybox.sky.camera.evaluated_get(layer.depsgraph).data
    assert lens.clip_start * 32 == pytest.approx(stage.camera.data.clip_start)


def test_keyed_render_settings_reach_the_sky(stage):
    skybox = create_skybox("Scenery")
    animate(stage.scene.cycles, "filter_width", 1.0, 6.0)
    sync.prepare(skybox)
    skybox.sky.frame_set(10)
    graph = skybox.sky.view_layers["Sky"].depsgraph
    assert skybox.sky.evaluated_get(graph).cycles.filter_width == 6


def test_a_crowd_needs_no_proxy_for_each_member():
    _, skybox = build("crowd_in_haze", **SMALL)
    sync.prepare(skybox)
    rocks = [x for x in proxies() if x.id_type == "OBJECT" and x.name.startswith("Rock")]
    # In each scene: a batch for each kind of rock, and an example for each set of materials.
    assert 0 < len(rocks) <= 2 * (16 + 4)
    sync.refresh(skybox)
    assert not proxies()
