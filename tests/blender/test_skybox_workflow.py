"""Starting from nothing, from full-size scenery or from a Source map; haze; other formats."""

import json
import random
from pathlib import Path

import bpy
import numpy as np
import pytest

import skysmith
from skysmith import create_skybox, get_skybox, remove_skybox
from skysmith.core.scene.skybox.analysis import suggestion
from support.skybox_cases import build
from support.skybox_scene import SMALL, Stage, error, gradient_world, mesh, render
from support.skybox_state import ours, snapshot, users_work

STORED = sorted(Path(__file__).parent.glob("stored/v1_*.blend"))


def test_a_new_skybox_opens_its_empty_miniature():
    bpy.ops.wm.read_homefile()
    level = bpy.context.scene
    assert bpy.ops.skysmith.new_skybox() == {"FINISHED"}
    assert bpy.context.scene == get_skybox().sky
    bpy.ops.mesh.primitive_cone_add(location=(0, 9, 0))
    bpy.ops.skysmith.edit_skybox()
    assert bpy.context.scene == level and get_skybox().problems == []
    assert get_skybox().scenery.objects.keys() == ["Cone"]
    assert {"Camera", "Cube", "Light"} < set(bpy.context.view_layer.objects.keys())


def test_create_does_not_take_the_level_by_default():
    bpy.ops.wm.read_homefile()
    before = snapshot()
    with pytest.raises(RuntimeError, match="New Skybox"):
        bpy.ops.skysmith.create_skybox()
    assert snapshot() == before


@pytest.mark.parametrize("case", ["shrunk_lights_and_keys", "shrunk_fog", "shrunk_bumps"])
def test_shrunk_scenery_is_small_and_scales_back(case, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Stage, "finish", Stage.scale_up)
        stage, _ = build(case, **SMALL)
    stage.camera.data.clip_end = 1e4
    picture, before = render(), (snapshot(), users_work())
    size = stage.tower.matrix_world.median_scale
    create_skybox("Scenery", 16, shrink=True, origin=(1, 2, 3))
    assert create_skybox("Scenery", shrink=True).magnification == 16
    get_skybox().sky.view_layers["Edit"].update()
    assert stage.tower.matrix_world.median_scale == pytest.approx(size / 16)
    assert error(render(), picture) < 0.05
    remove_skybox()
    assert error(render(), picture) == 0
    assert (snapshot(), users_work()) == before


def test_what_was_added_to_a_shrunk_miniature_grows_with_it(stage):
    stage.scale_up()
    skybox = create_skybox("Scenery", shrink=True)
    added = stage.add("Added", mesh("cube"), (0, 6, 1), skybox.scenery)
    stage.lamp("Lamp", "POINT", (0, 4, 3), skybox.scenery, energy=200)
    picture = render()
    remove_skybox()
    assert added.parent is None and added.location[:] == pytest.approx((0, 192, 32))
    stage.camera.data.clip_end = 1e4
    assert error(render(), picture) < 0.05


def test_what_cannot_be_shrunk_keeps_its_size_and_its_look(stage):
    stage.scale_up()
    stage.camera.data.clip_end = 1e4
    stage.tower.constraints.new("LIMIT_LOCATION").use_max_x = True
    picture, before = render(), users_work()
    assert not create_skybox("Scenery", shrink=True).is_shrunk
    assert users_work() == before and error(render(), picture) < 0.05


def test_a_shrunk_miniature_can_stay_small(stage):
    size = stage.tower.scale.z
    create_skybox("Scenery", shrink=True)
    bpy.ops.skysmith.remove_skybox(scale_back=False)
    bpy.context.view_layer.update()
    assert stage.tower.matrix_world.to_scale().z == pytest.approx(size / 32)


@pytest.mark.parametrize("seed", range(6))
def test_a_source_map_gives_its_miniature(stage, seed):
    chance = random.Random(seed)
    room = np.roll(
        [chance.choice((-1, 1)) * chance.uniform(90, 200), *[chance.uniform(-9, 9)] * 2], seed
    )
    miniature = stage.scenery.objects[:]
    for obj in miniature:
        obj.location = room + obj.location
    for index in range(chance.randrange(30)):
        stage.add(f"Prop {index}", mesh("cube"), [chance.uniform(-12, 12) for _ in range(3)])
    marker = stage.add(chance.choice(("sky_camera_71", "Sky_Camera.001", "sky_camera")), None, room)
    stage.scene.camera = None
    bpy.ops.skysmith.create_skybox(source="SKY_CAMERA")
    skybox = get_skybox()
    assert set(skybox.scenery.objects) == {marker, *miniature}
    assert skybox.scale == 16 and skybox.origin.location[:] == pytest.approx(room)


def test_a_sky_camera_inside_the_level_offers_nothing(stage):
    for obj in stage.scenery.objects[:]:
        bpy.data.objects.remove(obj)
    marker = stage.add("sky_camera", None, (0, 0, 0))
    bpy.context.view_layer.update()
    assert suggestion.around_sky_camera(stage.scene, marker) == []


def test_haze_starts_from_the_horizon_and_the_scenerys_depth(stage):
    stage.scene.world = gradient_world((0.8, 0.4, 0.2))
    skybox = create_skybox("Scenery", haze_amount=0.5)
    bpy.ops.skysmith.toggle_skybox(setting="haze")
    assert skybox.haze_color == pytest.approx((0.8, 0.4, 0.2), abs=0.03)
    assert 50 < skybox.haze_start < 130 and 19 * 32 < skybox.haze_end < 28 * 32
    skybox.haze, skybox.haze_start, skybox.scale = False, 5, 64
    skybox.haze = True
    assert (skybox.haze_start, skybox.haze_amount) == (5, 0.5) and skybox.haze_end > 19 * 64


@pytest.mark.parametrize("has_material", [True, False])
def test_haze_is_in_bakes(stage, has_material):
    if not has_material:
        stage.tower.data.materials.clear()
    create_skybox(
        "Scenery", haze=True, haze_color=(1, 0, 1), haze_amount=1, haze_start=0, haze_end=9
    )
    baked = skysmith.bake(32, "skybox", (12.8, 100, 12.8))
    assert baked.sample((0, 1, 0)) == pytest.approx((1, 0, 1), abs=0.01)
    assert get_skybox().is_layered


def test_haze_leaves_what_is_transparent_clear(stage):
    stage.scenery.hide_render = True
    bare = render()
    stage.scenery.hide_render = False
    for obj in stage.scenery.objects:
        tree = obj.active_material.node_tree
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        shader.inputs["Alpha"].default_value = 0
        tree.links.new(shader.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    create_skybox("Scenery", haze=True, haze_color=(1, 0, 1))
    assert error(render(), bare) < 0.3


def imported(operator, path):
    """Each mesh's place, and the names of all else."""
    bpy.ops.wm.read_homefile(use_empty=True)
    operator(filepath=str(path))
    bpy.context.view_layer.update()
    meshes = sorted(
        obj.matrix_world.translation[:] for obj in bpy.data.objects if obj.type == "MESH"
    )
    return meshes, " ".join(obj.name for obj in bpy.data.objects if obj.type != "MESH")


@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_exports_hold_each_mesh_once_where_it_is_seen(kind, tmp_path):
    addon = bpy.context.preferences.addons.new()
    addon.module = "skysmith"
    paths = [tmp_path / f"{name}.{kind}" for name in ("real", "skybox")]
    try:
        for path in paths:
            build("source_scale_origin_rotation", real=path == paths[0], **SMALL)[
                0
            ].scene.name = "Zone"
            render()
            options = {"export_format": "GLTF_SEPARATE"} if kind == "gltf" else {}
            getattr(bpy.ops.export_scene, kind)(filepath=str(path), **options)
    finally:
        bpy.context.preferences.addons.remove(addon)
    (truth, _), (meshes, others) = (imported(getattr(bpy.ops.import_scene, kind), p) for p in paths)
    assert np.allclose(meshes, truth, atol=1e-2)
    assert set(others.split()) <= {"Camera", "Sun", "Scenery"}
    if kind == "gltf":
        document = json.loads(paths[1].read_text())
        assert [scene["name"] for scene in document["scenes"]] == ["Zone"] and document[
            "scene"
        ] == 0


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_files_of_format_1_render_alike_and_can_be_edited_and_removed(path):
    case, small = path.stem.removeprefix("v1_"), {"width": 36, "samples": 16}
    build(case, real=True, **small)
    truth = render()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    scene, skybox = bpy.context.scene, get_skybox()
    assert (scene.render.film_transparent, scene.camera.data.clip_end) == (False, 100)
    assert (
        scene.world.mist_settings.falloff == "QUADRATIC" and not scene.view_layers[0].use_pass_mist
    )
    assert error(render(), truth) < 0.05
    assert skybox.is_layered == ("full_size" not in case)
    bpy.ops.skysmith.edit_skybox()
    bpy.ops.mesh.primitive_cube_add(location=(1, 3, 1))
    bpy.ops.skysmith.edit_skybox()
    assert error(render(), truth) > 2
    remove_skybox()
    assert not ours() and {"Tower", "Cube"} < set(bpy.context.view_layer.objects.keys())
    assert not [key for obj in (scene, *scene.objects) for key in obj.keys() if "skysmith" in key]  # noqa: SIM118
