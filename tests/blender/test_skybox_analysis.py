"""Clip planes, the choice of mode, and problems."""

import random
import time

import bpy
import pytest
from mathutils import Matrix

from skysmith import create_skybox, import_environment
from skysmith.core.scene import schema
from skysmith.core.scene.skybox import sync
from support.rendering import studio_light
from support.skybox_cases import build
from support.skybox_scene import SMALL, animate, mesh, render


def test_planes_fit_a_ring_of_hills_in_one_mesh(stage):
    bpy.ops.mesh.primitive_torus_add(major_radius=1500, minor_radius=100)
    skybox = create_skybox([bpy.context.object])
    near, far = skybox.clip_planes
    assert skybox.is_layered
    assert 10_000 < near < 1400 * 32
    assert far > 1600 * 32


def test_planes_follow_the_whole_path(stage):
    skybox = create_skybox("Scenery")
    assert skybox.clip_planes[0] > 20
    animate(stage.camera, "location", (0, -10, 2), (12, 118, 12))
    skybox.check()
    assert skybox.clip_planes[0] < 3


@pytest.mark.parametrize("length", [10, 100_000])
def test_planes_hold_scenery_that_passes_for_one_frame(stage, length):
    stage.scene.frame_end = length
    for frame, y in ((6, 4), (7, 0.2), (8, 4)):
        stage.tower.location.y = y
        stage.tower.keyframe_insert("location", frame=frame)
    assert create_skybox("Scenery").clip_planes[0] < 4


def test_neither_the_machines_speed_nor_the_frame_matters(stage, monkeypatch):
    stage.scene.frame_end = 5000
    animate(stage.tower, "location", (0, 4, 0), (0, 90, 0))
    skybox = create_skybox("Scenery")
    found = skybox.clip_planes, skybox.full_size_reason
    clock = iter(range(10**9))
    for name in ("monotonic", "perf_counter", "time"):
        monkeypatch.setattr(time, name, lambda: next(clock))
    stage.scene.frame_set(1234)
    skybox.check()
    assert (skybox.clip_planes, skybox.full_size_reason) == found


def test_unity_planes_and_their_repair(stage):
    cube = stage.add("Cube", mesh("cube"), (1, 2, 5))
    skybox = create_skybox([cube], clipping="UNITY")
    abs_max = 7 * 32 * 1.5
    assert skybox.clip_planes == pytest.approx((abs_max / 3, abs_max))
    skybox = create_skybox(skybox.scenery, clipping="MANUAL", clip_start=500, clip_end=900)
    assert skybox.clip_planes == pytest.approx((500, 900))
    assert "cut the scenery" in skybox.problems[0]
    bpy.ops.skysmith.repair_skybox()
    assert (skybox.clipping, skybox.problems) == ("FIT", [])


def test_check_lists_problems_and_repair_clears_them():
    stage, skybox = build("holdout", **SMALL)
    skybox.mode, stage.scene.camera, stage.scenery.hide_render = "LAYER", None, True
    bpy.ops.skysmith.check_skybox()
    assert len(skybox.problems) == 3
    assert skybox.check(repair=True) == 3
    assert skybox.problems == []
    assert not skybox.is_layered


@pytest.mark.parametrize(
    ("case", "name"),
    [
        *(("holdout", "Pane"), ("view_distance", "Hill 0"), ("driver_reads_scene", "Tower")),
        *(("world_volume", "World"), ("composited_elsewhere", "Other")),
    ],
)
def test_a_fallback_names_its_cause_and_reassures(case, name):
    _, skybox = build(case, **SMALL)
    skybox.check()
    assert (
        f'"{name}"' in skybox.full_size_reason and "picture is the same" in skybox.full_size_reason
    )


def test_an_unknown_node_is_not_trusted(stage):
    tree = stage.tower.active_material.node_tree
    falloff = tree.nodes.new("ShaderNodeLightFalloff")
    tree.links.new(falloff.outputs[0], tree.nodes["Diffuse BSDF"].inputs["Roughness"])
    assert "Light Falloff" in create_skybox("Scenery").full_size_reason


def test_an_imported_sky_is_a_layer_until_its_ground_is_projected(stage):
    world = import_environment(studio_light("sunrise"), "cube", size=16)
    skybox = create_skybox("Scenery")
    assert skybox.is_layered
    schema.find(world.node_tree.nodes, "backdrop").inputs["Ground"].default_value = True
    skybox.check()
    assert world.name in skybox.full_size_reason


def test_five_thousand_objects_are_measured_later(stage):
    stage.scatter_rocks(5000)
    skybox = create_skybox("Scenery")
    assert not skybox.is_measured
    render()
    assert skybox.is_measured


@pytest.mark.parametrize("seed", range(4))
def test_plain_objects_measure_as_evaluated_ones_do(stage, seed):
    """A modifier that does nothing sends an object through the dependency graph."""
    chance = random.Random(seed)
    objects = [obj for obj in bpy.data.objects if obj.type == "MESH"]
    objects.append(stage.add("Empty", bpy.data.meshes.new("Empty"), (0, 900, 0), stage.scenery))
    skybox = create_skybox("Scenery", preview=False)
    for index, obj in enumerate(objects):
        obj.parent = chance.choice([None, *objects[:index]])
        obj.matrix_parent_inverse = Matrix.Rotation(chance.random(), 4, "X")
        obj.scale = [chance.uniform(0.5, 1.5) * chance.choice((-1, 1)) for _ in range(3)]
        obj.delta_location.z = chance.uniform(-3, 3)
        obj.data.transform(Matrix.Translation((chance.random(), 0, 0)))
    found = []
    for _ in range(2):
        with sync.analysed(skybox) as (analysis, _):
            (view,), bounds = analysis.bounds.views.values(), analysis.bounds
            found.append([view.near, view.far, view.level_depth, bounds.extent])
        for obj in objects:
            obj.modifiers.new("Idle", "WELD").show_render = False
    assert found[0] == pytest.approx(found[1], rel=1e-4, abs=1e-5)
