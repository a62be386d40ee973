"""Creating, removing and living with a skybox."""

import bpy
import pytest

from skysmith import SkysmithError, create_skybox, get_skybox, remove_skybox
from skysmith.core.scene import compat
from support.skybox_cases import build, compositor
from support.skybox_scene import SMALL, Stage, animate, error, mesh, paint, plug, render
from support.skybox_state import KINDS, ours, snapshot, users_work


def linked(tmp_path, data, kind):
    path, name = str(tmp_path / "library.blend"), data.name
    bpy.data.libraries.write(path, {data})
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


@pytest.mark.parametrize(
    "case",
    [
        "graded",
        "scenery_lamps",
        "scenery_fog",
        "haze_full_size",
        "object_colours",
        "projected_texture",
    ],
)
def test_removal_restores_the_scene(case, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Stage, "finish", lambda _: None)
        stage, _ = build(case, **SMALL)
    switched_off = bpy.data.collections.new("Drafts")
    stage.scenery.children.link(switched_off)
    bpy.context.view_layer.layer_collection.children["Scenery"].children[0].exclude = True
    stage.scene.collection.objects.link(stage.tower)
    stage.tower.select_set(True)
    bpy.data.objects["Hill 3"].hide_set(True)
    before = snapshot()
    stage.finish()
    render()
    assert bpy.ops.skysmith.remove_skybox() == {"FINISHED"}
    assert snapshot() == before


def test_selection_becomes_scenery_and_returns(stage):
    bpy.context.view_layer.update()
    for item in stage.scenery.objects:
        item.select_set(True)
    before = snapshot()
    assert bpy.ops.skysmith.create_skybox(source="SELECTION") == {"FINISHED"}
    assert len(get_skybox().scenery.objects) == 13
    assert stage.tower not in bpy.context.view_layer.objects[:]
    remove_skybox()
    assert snapshot() == before


def test_creating_twice_makes_no_duplicates(stage):
    bpy.ops.skysmith.create_skybox(collection="Scenery", scale=32)
    once = snapshot()
    bpy.ops.skysmith.create_skybox(collection="Scenery", scale=32)
    assert snapshot() == once
    bpy.ops.skysmith.create_skybox(collection="Scenery", scale=16)
    assert get_skybox().scale == 16


def test_calling_again_changes_only_what_is_given(stage):
    create_skybox("Scenery", scale=8, full_size=True)
    skybox = create_skybox("Scenery", haze=True)
    bpy.ops.skysmith.create_skybox(collection="Scenery", origin=(0, 0, 1))
    assert (skybox.scale, skybox.magnification, skybox.haze) == (8, 1, True)
    assert create_skybox("Scenery", full_size=False).magnification == 8


def test_children_go_with_the_chosen_objects(stage):
    flag = stage.add("Flag", mesh("cube"), (0, 0, 1))
    flag.parent = stage.tower
    assert set(create_skybox([stage.tower]).scenery.objects) == {stage.tower, flag}


def test_another_scene_keeps_objects_that_it_shared(stage):
    other = bpy.data.scenes.new("Other")
    other.collection.children.link(stage.scenery)
    before = snapshot()
    create_skybox([stage.tower])
    assert stage.tower in other.objects[:]
    remove_skybox()
    assert snapshot() == before


def test_removing_while_editing_keeps_what_was_added(stage):
    skybox = create_skybox("Scenery")
    added = stage.add("Added", mesh("cube"), (0, 9, 0), skybox.sky.collection)
    remove_skybox()
    assert added in stage.scene.objects[:]


def test_a_hidden_object_returns_hidden_under_another_name(stage):
    bpy.context.view_layer.update()
    stage.tower.hide_set(True)
    create_skybox("Scenery")
    stage.tower.name = "Keep"
    remove_skybox()
    assert stage.tower.hide_get()


def test_no_material_is_left_when_its_slot_was_removed():
    stage, _ = build("object_colours", **SMALL)
    for item in stage.scenery.objects:
        item.data.materials.clear()
    remove_skybox()
    assert not ours()


def test_another_collection_replaces_the_scenery(stage):
    create_skybox("Scenery")
    other = bpy.data.collections.new("Other")
    stage.shape("Peak", "cone", (0, 9, 0), (1, 1, 1), paint(1, 1, 1), other)
    assert create_skybox(other).scenery == other
    assert len(bpy.data.scenes) == 2
    assert stage.tower in bpy.context.view_layer.objects[:]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"collection": "Nowhere"}, "no collection"),
        ({"collection": "Empty"}, "is empty"),
        ({"collection": []}, "selection is empty"),
        ({"collection": None}, "as a collection"),
        *(({"scale": scale}, "scale is") for scale in (0, -32, float("nan"), "32")),
        ({"origin": (1, 2)}, "three numbers"),
        ({"mode": "sideways"}, "one of AUTO"),
        ({"colour": 1}, 'no "colour"'),
    ],
)
def test_bad_arguments_change_nothing(stage, arguments, message):
    stage.scene.collection.children.link(bpy.data.collections.new("Empty"))
    before = snapshot()
    with pytest.raises(SkysmithError, match=message):
        create_skybox(**{"collection": "Scenery"} | arguments)
    assert snapshot() == before


def test_operator_reports_faults(stage):
    before = snapshot()
    with pytest.raises(RuntimeError, match="scale is 0"):
        bpy.ops.skysmith.create_skybox(collection="Scenery", scale=0)
    with pytest.raises(RuntimeError, match="has no 3D skybox"):
        bpy.ops.skysmith.remove_skybox()
    stage.scene.camera = None
    with pytest.raises(RuntimeError, match="no active camera"):
        bpy.ops.skysmith.create_skybox(collection="Scenery")
    assert snapshot() == before


def test_linked_data_is_refused_but_can_be_instanced(stage, tmp_path):
    collection = linked(tmp_path, stage.scenery, "collections")
    before = snapshot()
    with pytest.raises(SkysmithError, match="linked from another file"):
        create_skybox(collection)
    assert snapshot() == before
    instance = stage.add("Instance", None, (0, 0, 0))
    instance.instance_type, instance.instance_collection = "COLLECTION", collection
    assert create_skybox([instance]).problems == []


def test_undo_and_redo(stage):
    bpy.ops.ed.undo_push(message="Start")
    before = snapshot().keys()
    create_skybox("Scenery")
    picture = render()
    bpy.ops.ed.undo_push(message="Skybox")
    bpy.ops.ed.undo()
    assert snapshot().keys() == before
    bpy.ops.ed.redo()
    assert error(render(), picture) == 0


def test_renaming_everything(stage):
    create_skybox("Scenery")
    picture = render()
    layers = [layer for scene in bpy.data.scenes for layer in scene.view_layers]
    for data in (*layers, *(data for kind in KINDS for data in getattr(bpy.data, kind))):
        data.name = f'"]\\ {data.name}'
    assert error(render(), picture) == 0
    remove_skybox()
    assert len(bpy.data.scenes) == 1


@pytest.mark.parametrize("kind", ["LINK_COPY", "FULL_COPY"])
def test_a_duplicated_scene_gets_its_own_skybox(stage, kind):
    create_skybox("Scenery", 20, origin=(0.5, 0, 0))
    picture = render()
    bpy.ops.scene.new(type=kind)
    copy = bpy.context.scene
    assert copy != stage.scene
    assert error(render(copy), picture) < 0.1
    get_skybox(copy).rotation = 1
    assert error(render(copy), picture) > 3
    remove_skybox(copy)
    assert error(render(stage.scene), picture) == 0
    remove_skybox(stage.scene)
    assert not ours()


@pytest.mark.parametrize("end", [remove_skybox, lambda scene: bpy.data.scenes.remove(scene)])
def test_a_duplicate_outlives_its_original(stage, end):
    create_skybox("Scenery", 20)
    picture = render()
    bpy.context.window.scene = copy = stage.scene.copy()
    end(stage.scene)
    assert error(render(copy), picture) == 0
    assert get_skybox(copy).is_layered


def test_a_scene_with_copied_settings_has_no_skybox(stage):
    create_skybox("Scenery")
    picture = render()
    bpy.ops.scene.new(type="EMPTY")
    assert get_skybox(bpy.context.scene) is None
    assert error(render(stage.scene), picture) == 0


def test_appending_the_scene_to_another_file(tmp_path):
    stage, _ = build("scenery_lamps", **SMALL)
    stage.scene.name, picture = "Level", render()
    path = tmp_path / "level.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(path / "Scene"), filename="Level")
    assert not bpy.context.scene.objects
    assert error(render(bpy.data.scenes["Level"]), picture) == 0


def test_linking_the_scene_into_another_file(stage, tmp_path):
    create_skybox("Scenery", haze=True)
    stage.scene.name, picture = "Level", render()
    path = tmp_path / "level.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(path / "Scene"), filename="Level")
    assert error(render(bpy.data.scenes["Level"]), picture) == 0


@pytest.mark.parametrize("part", ["sky", "origin", "stage"])
def test_deleted_parts_are_rebuilt(stage, part):
    skybox = create_skybox("Scenery", 20, origin=(0.5, 0, 0))
    picture = render()
    bpy.data.batch_remove([getattr(skybox, part)])
    assert error(render(), picture) == 0
    remove_skybox()
    assert not ours()


def test_deleting_the_scenery_removes_the_skybox(stage):
    create_skybox("Scenery")
    bpy.data.collections.remove(stage.scenery)
    assert get_skybox() is None
    render()
    assert len(bpy.data.scenes) == 1


def test_a_compositor_built_later_is_spliced_too(stage):
    create_skybox("Scenery")
    picture = render()
    compositor(stage.scene)
    assert error(render(), picture) == 0


def test_a_node_dropped_before_the_skybox_moves_behind_it(stage):
    create_skybox("Scenery")
    picture, tree = render(), compat.compositor_tree(stage.scene)
    reroute = plug(tree, "NodeReroute", tree.nodes["3D Skybox"].inputs["Image"])
    tree.links.new(tree.nodes["Render Layers"].outputs["Image"], reroute.inputs[0])
    assert error(render(), picture) == 0


def test_edits_to_the_miniature_reach_the_picture(stage):
    skybox = create_skybox("Scenery")
    picture = render()
    assert bpy.ops.skysmith.edit_skybox() == {"FINISHED"}
    assert stage.tower in bpy.context.view_layer.objects[:]
    graph = bpy.context.evaluated_depsgraph_get()
    crates = (x for x in graph.object_instances if x.object.original == stage.crate)
    assert next(crates).matrix_world.translation[:] == pytest.approx((-3 / 32, 3 / 32, 1 / 32))
    stage.shape("Wall", "cube", (0, 3, 1), (3, 0.1, 1), paint(1, 0, 0), skybox.sky.collection)
    bpy.ops.skysmith.edit_skybox()
    assert bpy.context.scene == stage.scene
    assert "Wall" in stage.scenery.objects
    assert error(render(), picture) > 5


@pytest.mark.parametrize("gone", ["sky", "origin", "stage", "instance", "camera", "level"])
def test_deleting_a_part_keeps_the_users_data(stage, gone, tmp_path):
    skybox = create_skybox(stage.scenery.objects[:])
    names = {*stage.scenery.objects.keys()}, {*bpy.data.materials.keys()}
    if gone == "level":
        names = names[0], {obj.active_material.name for obj in stage.scenery.objects}
        bpy.data.scenes.remove(stage.scene)
    else:
        bpy.data.batch_remove([getattr(skybox, gone)])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    assert names[0] <= {*bpy.data.objects.keys()} and names[1] <= {*bpy.data.materials.keys()}


def test_objects_outlive_the_scenerys_collection(stage):
    skybox = create_skybox([stage.tower])
    picture = render()
    # What the Outliner's Delete does in Edit Miniature.
    skybox.sky.collection.objects.link(stage.tower)
    bpy.data.collections.remove(skybox.scenery)
    assert error(render(), picture) == 0
    remove_skybox()
    assert stage.tower in stage.scene.objects[:]


def test_what_was_added_beside_the_scenery_joins_it_at_the_next_render(stage):
    skybox = create_skybox("Scenery")
    added = stage.add("Added", mesh("cube"), (0, 9, 0), skybox.sky.collection)
    render()
    bpy.data.scenes.remove(skybox.sky)
    assert added in stage.scenery.objects[:]


def test_a_pointer_that_undo_has_turned_on_the_level_harms_nothing(stage):
    skybox = create_skybox("Scenery")
    picture, before = render(), users_work()
    skybox.record.sky = stage.scene
    assert error(render(), picture) == 0
    skybox.check()
    assert users_work() == before and len(bpy.data.scenes) == 2


def test_what_was_put_in_the_rigs_collection_stays(stage):
    crate = stage.add("Kept", mesh("cube"), (0, 0, 0), create_skybox("Scenery").stage)
    remove_skybox()
    assert crate in stage.scene.objects[:]


def test_a_rebuilt_rig_keeps_its_keys(stage):
    skybox = create_skybox("Scenery")
    animate(skybox.origin, "location", (0, 0, 0), (2, 0, 0))
    picture = render()
    bpy.data.scenes.remove(skybox.sky)
    assert error(render(), picture) == 0


def test_a_camera_among_the_scenery_stays_in_the_level(stage):
    stage.scene.collection.objects.unlink(stage.camera)
    stage.scenery.objects.link(stage.camera)
    before = snapshot()
    create_skybox("Scenery")
    assert stage.camera in bpy.context.view_layer.objects[:]
    remove_skybox()
    assert snapshot() == before


def test_a_newer_format_is_left_alone(stage):
    skybox = create_skybox("Scenery")
    skybox.record.version += 1
    for change in (remove_skybox, skybox.check, lambda: create_skybox("Scenery", 8)):
        with pytest.raises(SkysmithError, match="newer Skysmith"):
            change()
    assert skybox.scale == 32
