"""What a level's export holds, and what it leaves alone. tests/engines runs the result."""

import json
import struct
from math import pi

import bpy
import numpy as np
import pytest

import skysmith
from skysmith import SkysmithError
from skysmith.core.export import level
from skysmith.core.scene import compat
from skysmith.core.scene.world import exporting, sky_world
from support import skybox_state
from support.rendering import add, census, graded, studio_light
from support.skies import flux, painted
from support.skybox_scene import material, plug


def box(name, location=(0, 0, 0), collection=None):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    obj = bpy.context.object
    obj.name = name
    if collection:
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    return obj


@pytest.fixture
def scenery(scene):
    scenery = bpy.data.collections.new("Scenery")
    scene.collection.children.link(scenery)
    box("Hill", (20, 0, 0), scenery)
    box("Wall", (3, 0, 0))
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (0, 0, 2), (90, 0, -90))
    skysmith.create_skybox(scenery, 32)
    return scenery


def export(folder, engine="threejs", **options):
    return skysmith.export_level(folder, engine, **{"sky_size": 8} | options)


def gltf(path):
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + length]), data[28 + length :]


def drawn(path):
    return {node["name"]: node for node in gltf(path)[0]["nodes"] if "mesh" in node}


def settings(folder):
    return json.loads((folder / "level.json").read_text())


def test_each_model_holds_what_renders_in_it(tmp_path, scene, scenery):
    box("Never").hide_render = True
    box("Only Rendered").hide_viewport = True
    box("Closed Eye").hide_set(True)
    parent, child = box("Hidden Parent", (0, 5, 0)), box("Child", (0, 0, 1))
    child.parent, parent.hide_render = parent, True
    box("Stray", (30, 0, 0), scenery).parent = bpy.data.objects["Wall"]
    kit = bpy.data.collections.new("Kit")
    box("Crate", collection=kit)
    crates = add("Crates", None)
    crates.instance_type, crates.instance_collection = "COLLECTION", kit
    export(tmp_path)
    models = drawn(tmp_path / "level.glb"), drawn(tmp_path / "miniature.glb")
    assert set(models[0]) == {"Wall", "Only Rendered", "Closed Eye", "Child", "Crate"}
    assert set(models[1]) == {"Hill", "Stray"}
    assert models[0]["Child"]["translation"] == pytest.approx([0, 1, -5])
    assert models[1]["Stray"]["translation"] == pytest.approx([33, 0, 0])


def test_what_a_script_has_just_moved_is_in_its_new_place(tmp_path, scene, scenery):
    for name in ("Wall", "Hill", "Camera"):
        bpy.data.objects[name].location = (7, 0, 0)
    export(tmp_path)
    assert drawn(tmp_path / "level.glb")["Wall"]["translation"] == [7, 0, 0]
    assert drawn(tmp_path / "miniature.glb")["Hill"]["translation"] == [7, 0, 0]
    assert settings(tmp_path)["camera"]["position"] == [7, 0, 0]


def test_scattered_instances_curves_and_text(tmp_path, scene, scenery):
    hill, tree = bpy.data.objects["Hill"], box("Tree")
    tree.hide_render = True
    nodes = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        nodes.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints")
    points, source, scatter = map(nodes.nodes.new, kinds)
    source.inputs["Object"].default_value = tree
    nodes.links.new(points.outputs[0], scatter.inputs["Points"])
    nodes.links.new(source.outputs["Geometry"], scatter.inputs["Instance"])
    nodes.links.new(scatter.outputs[0], nodes.nodes.new("NodeGroupOutput").inputs[0])
    hill.modifiers.new("Scatter", "NODES").node_group = nodes
    add("Sign", bpy.data.curves.new("Sign", "FONT")).data.body = "Exit"
    export(tmp_path)
    assert sum("mesh" in node for node in gltf(tmp_path / "miniature.glb")[0]["nodes"]) == 8
    assert set(drawn(tmp_path / "level.glb")) == {"Wall", "Sign"}


@pytest.mark.parametrize("name", ["sky.exr", "sky.png"])
def test_the_sky_is_the_same_from_its_files_as_from_a_render(tmp_path, scene, scenery, name):
    (source,) = painted("cube", 32).save(tmp_path / name, "cross_horizontal")
    skysmith.import_environment(source, rotation=40, pitch=10, roll=-20, strength=3)
    sky = sky_world.of(scene)
    assert exporting.shows_its_files(sky)
    export(tmp_path / "files", sky_size=16)
    graded(sky.texture.outputs[0], 0.5)
    export(tmp_path / "render", sky_size=16)
    read, rendered = (skysmith.load(tmp_path / one / "sky.hdr") for one in ("files", "render"))
    assert abs(read.linear() - 2 * rendered.linear()).max() < 0.06 < read.linear().std()


def test_an_empty_scene_with_no_camera(tmp_path, scene):
    skysmith.new_skybox()
    export(tmp_path)
    miniature = settings(tmp_path)["miniature"]
    assert 0 < miniature["near"] < miniature["far"]


def procedural(obj):
    """Red rises with the object's own X."""
    obj.data.materials.append(bpy.data.materials.new("Ramp"))
    tree = compat.ensure_shader_tree(obj.data.materials[0])
    place = tree.nodes.new("ShaderNodeTexCoord")
    tree.links.new(place.outputs["Generated"], tree.nodes["Principled BSDF"].inputs["Base Color"])


def test_a_procedural_colour_reaches_the_vertices(tmp_path, scenery):
    procedural(bpy.data.objects["Hill"])
    export(tmp_path)
    document, data = gltf(tmp_path / "miniature.glb")

    def read(name):
        accessor = document["accessors"][document["meshes"][0]["primitives"][0]["attributes"][name]]
        dtype, scale = {5126: ("<f4", 1), 5123: ("<u2", 65535)}[accessor["componentType"]]
        start, width = (
            document["bufferViews"][accessor["bufferView"]]["byteOffset"],
            int(accessor["type"][3]),
        )
        return np.frombuffer(data, dtype, accessor["count"] * width, start)[::width] / scale

    assert read("COLOR_0") == pytest.approx(read("POSITION") + 0.5, abs=0.02)


def test_cycles_loads_the_sky_only_to_find_the_hazes_colour(tmp_path, scenery, monkeypatch):
    """An 8K sky costs it seconds each time."""
    import cycles.engine

    bake, has_world = cycles.engine.bake, []

    def watched(engine, graph, *arguments):
        has_world.append(graph.scene.world is not None)
        bake(engine, graph, *arguments)

    monkeypatch.setattr(cycles.engine, "bake", watched)
    skysmith.import_environment(studio_light("sunrise"), size=16)
    procedural(bpy.data.objects["Hill"])
    skybox = skysmith.get_skybox()
    skybox.haze = True
    assert has_world == [True]
    skybox.haze, skybox.haze_color = False, (1, 0, 0)
    skybox.haze = True
    export(tmp_path)
    assert has_world == [True, False]


@pytest.mark.parametrize("engine", level.ENGINES)
def test_the_file_stays_as_it_was(tmp_path, scene, scenery, engine):
    wall = bpy.data.objects["Wall"]
    for obj in (wall, bpy.data.objects["Hill"]):
        procedural(obj)
        obj.modifiers.new("Bevel", "BEVEL").show_viewport = obj is wall
    box("Hidden").hide_viewport = True
    box("Edited")
    bpy.ops.object.mode_set(mode="EDIT")
    skysmith.import_environment(studio_light("sunrise"), size=16)

    def state():
        shown = [
            (obj.mode, obj.hide_viewport, [one.show_viewport for one in obj.modifiers])
            for obj in bpy.data.objects
        ]
        return (
            census(),
            skybox_state.snapshot(),
            skybox_state.users_work(),
            shown,
            bpy.context.scene,
        )

    before = state()
    written = export(tmp_path, engine)
    assert state() == before
    assert sorted(written) == sorted(path for path in tmp_path.rglob("*") if path.is_file())
    assert "Edited" in drawn(tmp_path / "level.glb")


@pytest.mark.parametrize("is_extracted", [False, True])
def test_the_sun_shines_once_and_from_its_place(tmp_path, scenery, is_extracted):
    skysmith.import_environment(studio_light("sunrise"), rotation=40)
    source = skysmith.load(studio_light("sunrise")).convert("latlong", rotation=40)
    if is_extracted:
        skysmith.extract_sun()
    export(tmp_path, sky_size=256)
    (sun,) = settings(tmp_path)["lights"]
    x, y, z = skysmith.find_sun(source).direction
    assert np.dot(sun["direction"], (-x, -z, y)) > np.cos(np.radians(1))
    light = flux(skysmith.load(tmp_path / "sky.hdr")) + np.multiply(sun["color"], sun["intensity"])
    assert light == pytest.approx(flux(source), rel=0.1)


def test_lamps_haze_and_clip_planes(tmp_path, scenery):
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"), (1, 2, 3)).data.energy = 400 * pi
    add("Off", bpy.data.lights.new("Off", "SUN")).hide_render = True
    skysmith.create_skybox(scenery, haze=True, haze_start=10, haze_end=900, haze_amount=0.5)
    export(tmp_path)
    (lamp,), miniature = settings(tmp_path)["lights"], settings(tmp_path)["miniature"]
    assert [*lamp["position"], lamp["intensity"]] == pytest.approx([1, 3, -2, 100])
    assert [miniature["haze"][name] for name in ("start", "end", "amount")] == [10, 900, 0.5]
    # The hill lies from 624 to 656 units away.
    assert 100 < miniature["near"] < 624 and 660 < miniature["far"] < 3000


def test_existing_files_are_kept(tmp_path, scenery):
    for name in ("project.godot", "sky.hdr"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(SkysmithError, match="already exists"):
        export(tmp_path, "godot")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"] * 2
    assert bpy.ops.skysmith.export_level(directory=str(tmp_path), sky_size=4, overwrite=True) == {
        "FINISHED"
    }
    assert (tmp_path / "project.godot").read_text() == "mine"
    assert skysmith.detect(tmp_path / "sky.hdr").layout == "latlong"


def test_what_cannot_be_exported_leaves_nothing(tmp_path, scenery):
    with pytest.raises(SkysmithError, match="godot, threejs, unity"):
        export(tmp_path / "a", "quake")
    with pytest.raises(SkysmithError, match="not saved"):
        export("//a")
    skysmith.remove_skybox()
    with pytest.raises(SkysmithError, match="no 3D skybox"):
        export(tmp_path / "a")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["COLLECTION", "OBJECT"])
def test_particles_come_without_their_hidden_source(tmp_path, scenery, kind):
    kit = bpy.data.collections.new("Kit")
    tree = box("Tree", collection=kit)
    tree.hide_render = kind == "OBJECT"
    trees = bpy.data.objects["Hill"].modifiers.new("T", "PARTICLE_SYSTEM").particle_system.settings
    trees.type, trees.count, trees.render_type = "HAIR", 9, kind
    trees.instance_collection, trees.instance_object = kit, tree
    before = skybox_state.users_work(), census()
    export(tmp_path)
    nodes = gltf(tmp_path / level.MINIATURE)[0]["nodes"]
    assert sum(node["name"] == "Tree" for node in nodes) == 9
    assert (skybox_state.users_work(), census()) == before and not tree.parent


def test_simulations_are_written_where_they_are(tmp_path, scene, scenery):
    crate = box("Crate", (0, 5, 10))
    bpy.ops.rigidbody.object_add()
    cloth = box("Cloth", (0, -5, 0))
    cloth.modifiers.new("Cloth", "CLOTH")
    cloth.data.materials.append(noisy := material("ShaderNodeBsdfPrincipled"))
    plug(noisy.node_tree, "ShaderNodeTexNoise", noisy.node_tree.nodes["Principled BSDF"].inputs[0])
    scene.frame_end = 12
    bpy.ops.ptcache.bake_all(bake=True)
    scene.frame_set(12)
    fallen = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    heights = crate.matrix_world.translation.z, min(vertex.co.z for vertex in fallen)
    assert heights[0] < 9.5 and heights[1] < -0.7
    export(tmp_path)
    document, nodes = gltf(tmp_path / level.LEVEL)[0], drawn(tmp_path / level.LEVEL)
    (surface,) = document["meshes"][nodes["Cloth"]["mesh"]]["primitives"]
    lowest = document["accessors"][surface["attributes"]["POSITION"]]["min"][1]
    assert (nodes["Crate"]["translation"][1], lowest) == pytest.approx(heights, abs=1e-3)
    assert not crate.constraints
