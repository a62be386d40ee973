"""Creating, removing and living with a skybox."""

import bpy
import pytest

from skysmith import SkysmithError, create_skybox, remove_skybox
from skysmith.core.scene import compat
from skysmith.core.scene.skybox import get_skybox, rig, sync, sync_skybox
from skysmith.core.scene.skybox.layers import branches
from support.skybox_cases import build, compositor, shade_hills
from support.skybox_scene import Stage, animate, error, mesh, paint, plug, render

SMALL = {"width": 36, "samples": 8}
KINDS = (
    "scenes",
    "collections",
    "objects",
    "meshes",
    "cameras",
    "lights",
    "materials",
    "node_groups",
)


@pytest.fixture
def stage():
    return Stage(**SMALL)


def snapshot():
    """Everything that a skybox touches."""
    state = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in KINDS}
    for data in (*bpy.data.scenes, *bpy.data.objects, *bpy.data.cameras, *bpy.data.worlds):
        state[repr(data)] = [key for key in data.keys() if key.startswith("skysmith")]  # noqa: SIM118
    state["homes"] = {item.name: item.users_collection for item in bpy.data.objects}
    state["clipping"] = [(lens.clip_start, lens.clip_end) for lens in bpy.data.cameras]
    for scene in bpy.data.scenes:
        tree = compat.uses_compositor_tree(scene) and compat.compositor_tree(scene)
        links = tree and sorted((repr(x.from_socket), repr(x.to_socket)) for x in tree.links)
        state[scene.name] = (scene.render.film_transparent, tree and tree.nodes.keys(), links)
        for layer in scene.view_layers:
            layer.update()
            state[scene.name, layer.name] = (
                list(layer.keys()),
                (layer.use_pass_mist, layer.use_pass_environment),
                [(branch.name, branch.exclude) for branch in branches(layer.layer_collection)],
                {
                    x.name: (x.hide_get(view_layer=layer), x.select_get(view_layer=layer))
                    for x in layer.objects
                },
            )
    return state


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


def test_what_instancing_loses_is_reported(stage):
    stage.add("Blob", bpy.data.metaballs.new("Blob"), (0, 9, 0), stage.scenery)
    stage.scenery.children.link(bpy.data.collections.new("Mattes"))
    bpy.context.view_layer.layer_collection.children["Scenery"].children[0].holdout = True
    metaball, holdout = create_skybox("Scenery").problems
    assert "Blob" in metaball and "Mattes" in holdout


@pytest.mark.parametrize("case", ["object_colours", "projected_texture", "snow_line_full_size"])
def test_stand_ins_share_their_materials_and_are_made_once(case):
    _, skybox = build(case, **SMALL)
    sync_skybox()
    made = set(bpy.data.objects), set(bpy.data.materials), set(bpy.data.node_groups)
    assert sum(map(rig.is_ours, bpy.data.materials)) == 2
    sync_skybox()
    assert made == (set(bpy.data.objects), set(bpy.data.materials), set(bpy.data.node_groups))
    bpy.data.objects.remove(bpy.data.objects["Hill 1"])
    sync_skybox()
    shown = [item for item in rig.members_of(skybox.part(rig.MINIATURE)).objects if item.data]
    assert len(shown) == 12 and all(rig.is_ours(item.active_material) for item in shown)


def test_scenery_is_single_user_while_it_is_edited():
    stage, _ = build("object_colours", **SMALL)
    before = render()
    bpy.ops.skysmith.edit_skybox()
    assert stage.tower.data.users == 1
    bpy.ops.skysmith.edit_skybox()
    assert error(render(), before) < 0.1


def test_stand_ins_stay_out_of_the_rigid_body_world(stage):
    shade_hills(stage, "ShaderNodeObjectInfo", "Color")
    with bpy.context.temp_override(object=stage.tower, active_object=stage.tower):
        bpy.ops.rigidbody.object_add()
    stage.finish()
    assert stage.scene.rigidbody_world.collection.objects[:] == [stage.tower]


@pytest.mark.parametrize("bond", ["light linking", "lattice"])
def test_what_no_copy_can_stand_in_for_is_shown_itself_and_reported(stage, bond):
    shade_hills(stage, "ShaderNodeObjectInfo", "Color")
    if bond == "lattice":
        cage = stage.add("Cage", bpy.data.lattices.new("Cage"), (0, 0, 0), stage.scenery)
        stage.tower.parent, stage.tower.parent_type = cage, "LATTICE"
    else:
        stage.sun.light_linking.receiver_collection = bpy.data.collections.new("Lit")
        stage.sun.light_linking.receiver_collection.objects.link(stage.tower)
    skybox = stage.finish()
    assert stage.tower in rig.members_of(skybox.part(rig.MINIATURE)).objects[:]
    assert "light-linked" in skybox.problems[0]


def test_no_material_is_left_when_its_slot_was_removed():
    stage, _ = build("object_colours", **SMALL)
    for item in stage.scenery.objects:
        item.data.materials.clear()
    remove_skybox()
    assert not any(map(rig.is_ours, (*bpy.data.materials, *bpy.data.node_groups)))


def test_another_collection_replaces_the_scenery(stage):
    create_skybox("Scenery")
    other = bpy.data.collections.new("Other")
    stage.shape("Peak", "cone", (0, 9, 0), (1, 1, 1), paint(1, 1, 1), other)
    assert create_skybox(other).scenery == other
    assert len(bpy.data.scenes) == 2
    assert stage.tower in bpy.context.view_layer.objects[:]


def test_users_settings_are_left_alone(stage, tmp_path):
    for mode in ("LAYER", "FULL_SIZE"):
        create_skybox("Scenery", mode=mode)
        render()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
        assert (stage.camera.data.clip_end, stage.scene.render.film_transparent) == (100, False)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    assert bpy.context.scene.camera.data.clip_end == 100


def test_syncing_keeps_unkeyed_edits(stage):
    create_skybox("Scenery")
    bpy.context.view_layer.update()
    stage.camera.location.z = 9
    sync_skybox(stage.scene)
    assert stage.camera.location.z == 9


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
    assert not [data for kind in KINDS for data in getattr(bpy.data, kind) if rig.is_ours(data)]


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


@pytest.mark.parametrize("part", ["sky", "origin", "stage"])
def test_deleted_parts_are_rebuilt(stage, part):
    skybox = create_skybox("Scenery", 20, origin=(0.5, 0, 0))
    picture = render()
    bpy.data.batch_remove([getattr(skybox, part)])
    assert error(render(), picture) == 0
    remove_skybox()
    assert not [data for kind in KINDS for data in getattr(bpy.data, kind) if rig.is_ours(data)]


def test_deleting_the_scenery_removes_the_skybox(stage):
    create_skybox("Scenery")
    bpy.data.collections.remove(stage.scenery)
    sync_skybox(stage.scene)
    assert get_skybox() is None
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


def planes(skybox):
    lens = skybox.sky.camera.data
    return lens.clip_start * skybox.scale, lens.clip_end * skybox.scale


def test_planes_fit_a_ring_of_hills_in_one_mesh(stage):
    bpy.ops.mesh.primitive_torus_add(major_radius=1500, minor_radius=100)
    skybox = create_skybox([bpy.context.object])
    near, far = planes(skybox)
    assert skybox.is_layered
    assert 10_000 < near < 1400 * 32
    assert far > 1600 * 32


def test_planes_follow_the_whole_path(stage):
    skybox = create_skybox("Scenery")
    assert planes(skybox)[0] > 20
    animate(stage.camera, "location", (0, -10, 2), (12, 118, 12))
    sync_skybox(stage.scene)
    assert planes(skybox)[0] < 3


def test_planes_give_way_when_the_camera_leaves_its_path(stage):
    skybox = create_skybox("Scenery")
    stage.camera.animation_data_clear()
    stage.camera.location = (12, 118, 12)
    layer = skybox.layer(rig.RENDER)
    layer.update()
    lens = skybox.sky.camera.evaluated_get(layer.depsgraph).data
    assert lens.clip_start * 32 == pytest.approx(stage.camera.data.clip_start)


def test_the_sky_follows_the_noise_threshold_without_a_sync(stage):
    skybox = create_skybox("Scenery")
    stage.scene.cycles.adaptive_threshold = 0.25
    layer = skybox.layer(rig.RENDER)
    layer.update()
    assert skybox.sky.evaluated_get(layer.depsgraph).cycles.adaptive_threshold == 0.25


def test_unity_planes_and_their_repair(stage):
    cube = stage.add("Cube", mesh("cube"), (1, 2, 5))
    skybox = create_skybox([cube], clipping="UNITY")
    abs_max = 7 * 32 * 1.5
    assert planes(skybox) == pytest.approx((abs_max / 3, abs_max))
    skybox = create_skybox(skybox.scenery, clipping="MANUAL", clip_start=500, clip_end=900)
    assert planes(skybox) == pytest.approx((500, 900))
    assert "cut the scenery" in skybox.problems[0]
    bpy.ops.skysmith.repair_skybox()
    assert (skybox.clipping, skybox.problems) == ("FIT", [])


def test_check_lists_problems_and_repair_clears_them():
    stage, skybox = build("tinted_transparency", **SMALL)
    skybox.mode, stage.scene.camera, stage.scenery.hide_render = "LAYER", None, True
    bpy.ops.skysmith.check_skybox()
    assert len(skybox.problems) == 3
    assert sync.repair(skybox) == 3
    assert skybox.problems == []
    assert "tints" in skybox.full_size_reason


def test_a_keyed_clip_end_that_cuts_full_size_scenery_is_reported(stage):
    assert create_skybox("Scenery", mode="FULL_SIZE").problems == []
    animate(stage.camera.data, "clip_end", 100, 200)
    assert "Set Clip End" in create_skybox("Scenery").problems[0]


def test_edits_to_instanced_lamps_reach_their_stand_ins():
    stage, _ = build("instanced_lamps_full_size", **SMALL)
    first = bpy.data.objects["Instance"]
    stage.scenery.objects.link(first.copy())
    sync_skybox(stage.scene)
    bpy.data.objects.remove(first)
    bpy.data.lights["Point"].type = "SPOT"
    sync_skybox(stage.scene)
    assert [light.type for light in bpy.data.lights if rig.is_ours(light)] == ["SPOT"]
    remove_skybox()
    assert not [data for kind in KINDS for data in getattr(bpy.data, kind) if rig.is_ours(data)]


def test_five_thousand_objects_are_measured_later(stage):
    stage.scatter_rocks(5000)
    skybox = create_skybox("Scenery")
    assert not skybox.is_measured
    render()
    assert skybox.is_measured
