"""Shrinking and gathering must change no picture, and removal must give everything back."""

import bpy
import pytest
from mathutils import Matrix

from skysmith import SkysmithError, create_skybox, remove_skybox
from skysmith.core.scene.skybox.rig import layers
from support.skybox_cases import instancer
from support.skybox_scene import SMALL, Stage, animate, error, mesh, paint, plug, render
from support.skybox_state import snapshot, users_work


@pytest.fixture
def stage():
    """Its scenery is full size, and has no parent."""
    stage = Stage(**SMALL)
    for obj in stage.scenery.objects:
        obj.location, obj.scale = obj.location * 32, obj.scale * 32
    stage.camera.data.clip_end = 1e4
    stage.wall = stage.shape("Wall", "cube", (-60, 150, 40), (30, 5, 40), pink(), stage.scenery)
    return stage


def pink():
    return paint(0.9, 0.05, 0.6)


def new_kit(stage, home, is_shown=False):
    kit = bpy.data.collections.new("Kit")
    home.children.link(kit)
    stage.shape("Tree", "cone", (20, 100, 20), (9, 9, 30), pink(), kit)
    layers.find(bpy.context.view_layer, kit).exclude = not is_shown
    return kit


def read_by_nodes(stage, kind, source, space="ORIGINAL"):
    tree = bpy.data.node_groups.new("Read", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    info = tree.nodes.new(kind)
    info.inputs[0].default_value, info.transform_space = source, space
    tree.links.new(info.outputs[-1], tree.nodes.new("NodeGroupOutput").inputs[0])
    reader = stage.add("Reader", mesh("plane"), (-30, 0, 0), stage.scenery)
    reader.modifiers.new("Read", "NODES").node_group = tree


def kit_in_the_scenery(stage):
    instancer(stage, new_kit(stage, stage.scenery), (-30, 0, 0), stage.scenery)


def kit_in_the_level(stage):
    instancer(stage, new_kit(stage, stage.scene.collection), (-30, 0, 0), stage.scenery)


def scattered_kit(stage):
    read_by_nodes(stage, "GeometryNodeCollectionInfo", new_kit(stage, stage.scenery))


def relative_nodes_in_the_scenery(stage):
    kit = new_kit(stage, stage.scenery)
    read_by_nodes(stage, "GeometryNodeObjectInfo", *kit.objects, "RELATIVE")


def hidden_cutter_that_is_a_child(stage):
    cutter = stage.shape("Cutter", "cube", (0, 0, 0), (0.5, 2, 0.5), pink())
    cutter.parent, cutter.hide_render = stage.wall, True
    stage.wall.modifiers.new("Cut", "BOOLEAN").object = cutter


def camera_in_the_collection(stage):
    stage.scenery.objects.link(stage.camera)


def kit_that_renders_too(stage):
    instancer(stage, new_kit(stage, stage.scenery, True), (-30, 0, 0), stage.scenery)


def moving_parent_in_the_level(stage):
    stage.wall.parent = stage.add("Mover", None, (0, 0, 0))
    animate(stage.wall.parent, "location", (0, 0, 0), (90, 0, 0))


def child_in_the_level(stage):
    stage.crate.parent = stage.wall
    stage.crate.matrix_parent_inverse = stage.wall.matrix_basis.inverted()


def cutters_in_the_level(stage):
    cutters = new_kit(stage, stage.scene.collection)
    cutters.objects[0].location = stage.wall.location
    cut = stage.wall.modifiers.new("Cut", "BOOLEAN")
    cut.operand_type, cut.collection = "COLLECTION", cutters


def mirror_in_the_level(stage):
    stage.wall.modifiers.new("Mirror", "MIRROR").mirror_object = stage.add("Axis", None, (9, 0, 0))


def projector_in_the_level(stage):
    tree = stage.wall.active_material.node_tree
    checker = plug(tree, "ShaderNodeTexChecker", tree.nodes["Diffuse BSDF"].inputs[0], Scale=0.03)
    place = tree.nodes.new("ShaderNodeTexCoord")
    place.object = stage.add("Projector", None, (1, 1, 1))
    tree.links.new(place.outputs["Object"], checker.inputs[0])


def relative_nodes_in_the_level(stage):
    kit = new_kit(stage, stage.scene.collection)
    read_by_nodes(stage, "GeometryNodeObjectInfo", *kit.objects, "RELATIVE")


def camera_that_tracks_it(stage):
    stage.camera.constraints.new("TRACK_TO").target = stage.wall


def driven_by_a_place(stage):
    driver = stage.wall.driver_add("location", 2).driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type = "TRANSFORMS"
    variable.targets[0].id, variable.targets[0].transform_type = stage.tower, "LOC_Y"
    stage.wall.delta_location.z = -70


def shape_key_driven_by_a_size(stage):
    stage.wall.shape_key_add()
    key = stage.wall.shape_key_add()
    key.data[1].co.z += 2
    driver = key.driver_add("value").driver
    driver.expression, target = "var / 50", driver.variables.new().targets[0]
    target.id, target.data_path = stage.tower, "dimensions[2]"


def in_another_scene(stage):
    bpy.data.scenes.new("Other").collection.objects.link(stage.wall)


SHRINK = (
    *(kit_in_the_scenery, kit_in_the_level, scattered_kit, relative_nodes_in_the_scenery),
    *(hidden_cutter_that_is_a_child, camera_in_the_collection),
)
STAY = (
    *(kit_that_renders_too, moving_parent_in_the_level, child_in_the_level, cutters_in_the_level),
    *(mirror_in_the_level, projector_in_the_level, relative_nodes_in_the_level),
    *(camera_that_tracks_it, driven_by_a_place, shape_key_driven_by_a_size, in_another_scene),
)


@pytest.mark.parametrize("tie", SHRINK + STAY)
def test_it_shrinks_only_where_nothing_then_looks_different(stage, tie):
    tie(stage)
    picture, before = render(), (snapshot(), users_work())
    assert create_skybox("Scenery", shrink=True).is_shrunk == (tie in SHRINK)
    assert error(render(), picture) < 0.1
    remove_skybox()
    assert error(render(), picture) == 0
    assert (snapshot(), users_work()) == before


def test_the_operator_says_what_is_in_the_way(stage, capfd):
    mirror_in_the_level(stage)
    bpy.ops.skysmith.create_skybox(collection="Scenery", shrink=True)
    assert '"Wall" depends on "Axis"' in capfd.readouterr().out


def test_the_last_skybox_of_some_scenery_scales_it_back(stage):
    place = stage.wall.matrix_basis.copy()
    create_skybox("Scenery", shrink=True)
    other = bpy.data.scenes.new("Other")
    other.collection.children.link(stage.scenery)
    other.camera = stage.camera
    create_skybox("Scenery", shrink=True, scene=other)
    for scene in (stage.scene, other):
        remove_skybox(scene)
    assert stage.wall.parent is None and stage.wall.matrix_basis == place


def test_a_parent_that_was_given_since_stays_when_it_scales_back(stage):
    skybox = create_skybox("Scenery", shrink=True)
    added = stage.add("Added", mesh("cube"), (0, 6, 1), skybox.scenery)
    added.parent = stage.crate
    bpy.context.view_layer.update()
    place = stage.crate.matrix_world @ added.matrix_basis
    remove_skybox()
    bpy.context.view_layer.update()
    assert added.parent == stage.crate
    wanted = Matrix.Scale(32, 4) @ place
    assert added.matrix_world.translation[:] == pytest.approx(wanted.translation[:], abs=1e-3)


def child_that_is_switched_off(stage):
    new_kit(stage, stage.scene.collection).objects[0].parent = stage.wall
    bpy.data.objects["Tree"].matrix_parent_inverse = stage.wall.matrix_basis.inverted()
    return []


def whole_kit(stage):
    kit = new_kit(stage, stage.scene.collection, is_shown=True)
    instancer(stage, kit, (-30, 0, 0), stage.scenery)
    return kit.objects[:]


def also_in_a_hidden_kit(stage):
    kit = new_kit(stage, stage.scene.collection)
    kit.objects.link(stage.wall)
    instancer(stage, kit, (90, 0, 0), stage.scenery)
    return []


@pytest.mark.parametrize("more", [child_that_is_switched_off, whole_kit, also_in_a_hidden_kit])
def test_a_selection_leaves_collections_doing_what_they_did(stage, more):
    objects = [*more(stage), *stage.scenery.objects]
    picture, before = render(), (snapshot(), users_work())
    create_skybox(objects, full_size=True)
    assert error(render(), picture) < 0.1
    remove_skybox()
    assert (snapshot(), users_work()) == before


def test_part_of_a_kit_is_refused(stage):
    (tree,) = whole_kit(stage)
    stage.add("Bush", mesh("cube"), (0, 0, 0), tree.users_collection[0])
    before = snapshot()
    with pytest.raises(SkysmithError, match='"Tree" cannot leave collection "Kit"'):
        create_skybox([tree])
    assert snapshot() == before
