"""The world is the user's: what they do to it is exported, and survives our own operators."""

import math
import shutil

import bpy
import numpy as np
import pytest
from mathutils import Euler

import skysmith
from skysmith.core.formats import reader
from skysmith.core.scene.world import exporting, sky_world
from support import files
from support.rendering import add, graded, panorama, render
from support.skies import painted, random_directions, smooth

DIRECTIONS = random_directions(2000)


@pytest.fixture
def sky(scene, tmp_path):
    painted("latlong", 64, lambda d: smooth(-d)).save(tmp_path / "skies/b.exr")
    skysmith.import_environment(painted("latlong", 64).save(tmp_path / "skies/a.exr")[0], "cube")
    return sky_world.of(scene)


def shown():
    return skysmith.Environment("latlong", [panorama(64, samples=4)]).sample(DIRECTIONS)


def paint(sky):
    pixels = np.array(sky.image.pixels).reshape(-1, 4) * (0.2, 1, 1, 1)
    sky.image.pixels = pixels.ravel()


def paint_and_pack(sky):
    paint(sky)
    sky.image.pack()


def link_strength(sky):
    value = sky.tree.nodes.new("ShaderNodeValue").outputs[0]
    value.default_value = 0.4
    sky.tree.links.new(value, sky.strength)


def edit_a_group(sky):
    group = sky.node("light").node_tree
    background = next(node for node in group.nodes if node.type == "BACKGROUND")
    graded(background.inputs["Color"].links[0].from_socket)


def key_strength(sky):
    for frame, value in ((1, 0.3), (9, 1)):
        sky.strength.default_value = value
        sky.strength.keyframe_insert("default_value", frame=frame)


def put(role, name, value):
    return lambda sky: setattr(sky.socket(role, name), "default_value", value)


EDITS = {
    "paint": paint,
    "paint_and_pack": paint_and_pack,
    "color_space": lambda sky: setattr(sky.image.colorspace_settings, "name", "sRGB"),
    "mapping": put("mapping", "Scale", (1, -1, 1)),
    "texture_mapping": lambda sky: setattr(sky.texture.texture_mapping, "scale", (1, -1, 1)),
    "tilt": put("mapping", "Rotation", (0.4, 0.3, 1)),
    "node": lambda sky: graded(sky.texture.outputs[0]),
    "muted_node": lambda sky: setattr(sky.node("look_up"), "mute", True),
    "group": edit_a_group,
    "linked_strength": link_strength,
    "keyed_strength": key_strength,
    "warmth": put("grade", "Warmth", 0.7),
    "backdrop": put("light", "Backdrop", 0.5),
}


def exported(folder):
    bpy.ops.skysmith.export_environment(filepath=str(folder / "out.exr"), size=64, overwrite=True)
    return skysmith.load(folder / "out.exr")


@pytest.mark.parametrize("edit", EDITS)
def test_an_export_is_what_the_world_shows(sky, tmp_path, edit):
    assert exporting.shows_its_files(sky)
    EDITS[edit](sky)
    written, seen = exported(tmp_path), shown()
    assert abs(seen - smooth(DIRECTIONS)).mean() > 0.05
    assert abs(written.sample(DIRECTIONS) - seen).mean() < 0.01 * seen.mean()
    assert (written.projection.name, written.size) == ("latlong", 64)


def test_the_exports_own_angles_come_after_the_worlds(sky, tmp_path):
    for own, (rotation, pitch, roll) in 2 * random_directions(6).reshape(3, 2, 3):
        sky.rotation.default_value = own
        bpy.ops.skysmith.export_environment(
            filepath=str(tmp_path / "a.exr"),
            rotation=rotation,
            pitch=pitch,
            roll=roll,
            overwrite=True,
        )
        turn = np.array(Euler((roll, -pitch, rotation)).to_matrix() @ Euler(own).to_matrix())
        written = skysmith.load(tmp_path / "a.exr").sample(DIRECTIONS)
        assert abs(written - smooth(DIRECTIONS @ turn)).max() < 0.02


def test_the_files_serve_only_while_they_are_unchanged(sky, tmp_path):
    sky.rotation.default_value[2], sky.strength.default_value = 1, 2
    sky.node("light").location.x += 50
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert exporting.shows_its_files(sky_world.of())
    shutil.copy(tmp_path / "skies/b.exr", tmp_path / "skies/a.exr")
    assert abs(exported(tmp_path).sample(DIRECTIONS) - shown()).mean() < 0.01


def test_a_bake_leaves_out_the_volume(sky):
    fog = sky.tree.nodes.new("ShaderNodeVolumeAbsorption").outputs[0]
    sky.tree.links.new(fog, sky.tree.get_output_node("CYCLES").inputs["Volume"])
    assert sky.tree.get_output_node("EEVEE").inputs["Volume"].is_linked
    assert abs(skysmith.bake(32).sample(DIRECTIONS) - smooth(DIRECTIONS)).max() < 0.02
    assert fog.is_linked


@pytest.mark.parametrize("include", ["world", "scene"])
def test_a_bake_leaves_the_render_result_alone(scene, sky, tmp_path, include):
    scene.world.cycles.sampling_method = "NONE"
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    before = render("cycles", 12, 6)
    result = bpy.data.images["Render Result"]
    result.render_slots.active_index = 1
    skysmith.bake(4, include)
    assert result.render_slots.active_index == 1
    result.render_slots.active_index = 0
    result.save_render(str(tmp_path / "after.exr"))
    assert np.array_equal(reader.read(tmp_path / "after.exr").pixels, before)


def test_the_users_nodes_stay_wherever_they_are(scene, sky):
    """A random walk through our operators, with a node of theirs on every link that has colour."""
    for role in ("texture", "sun", "grade"):
        graded(sky.node(role).outputs[0], 0.5).location = (7, 7)
    random, is_mirrored, sign = np.random.default_rng(0), False, 1
    for step in random.choice(["MIRROR", "NEXT", "LATLONG", "ISOCUBE", "CUBE"], 8):
        if step == "MIRROR":
            bpy.ops.skysmith.mirror_sky()
            is_mirrored = not is_mirrored
        elif step == "NEXT":
            bpy.ops.skysmith.step_sky()
            is_mirrored, sign = False, -sign
        else:
            bpy.ops.skysmith.change_texture(texture=step)
        truth = smooth(sign * DIRECTIONS * (1, -1 if is_mirrored else 1, 1))
        assert abs(8 * shown() - truth).max() < 0.02, step


@pytest.mark.parametrize("edit", [paint, paint_and_pack])
def test_paint_survives_mirror_texture_and_the_arrows(sky, edit):
    edit(sky)
    truth = smooth(DIRECTIONS * (1, -1, 1)) * (0.2, 1, 1)
    bpy.ops.skysmith.mirror_sky()
    bpy.ops.skysmith.change_texture(texture="HEALPIX")
    assert abs(shown() - truth).max() < 0.02
    bpy.ops.skysmith.step_sky()
    assert abs(shown() - smooth(-DIRECTIONS)).max() < 0.02
    bpy.data.orphans_purge(do_recursive=True)
    bpy.ops.skysmith.step_sky()
    assert abs(shown() - truth).max() < 0.02


def test_paint_on_bytes_survives(scene, tmp_path):
    skysmith.import_environment(files.write(tmp_path / "a.png", files.sheet("RLUDFB")))
    paint(sky_world.of(scene))
    before = shown()
    bpy.ops.skysmith.change_texture(texture="LATLONG")
    assert abs(shown() - before).mean() < 0.005


def test_a_moved_project_and_find_missing_files(sky, tmp_path):
    (tmp_path / "here").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "here/a.blend"))
    (tmp_path / "skies").rename(tmp_path / "here/skies")
    with pytest.raises(skysmith.SkysmithError, match="does not exist"):
        skysmith.reimport_environment()
    bpy.ops.file.find_missing_files(directory=str(tmp_path))
    bpy.ops.skysmith.step_sky()
    bpy.ops.wm.save_mainfile()
    (tmp_path / "here").rename(tmp_path / "there")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "there/a.blend"))
    assert exporting.shows_its_files(sky_world.of())
    bpy.ops.skysmith.step_sky()
    assert abs(shown() - smooth(DIRECTIONS)).max() < 0.02


@pytest.mark.parametrize("texture", ["latlong", "cube"])
def test_unpacking_two_skies_of_one_name(tmp_path, texture):
    for name, sign in (("first", -1), ("second", 1)):
        sky = painted("latlong", 64, lambda d, sign=sign: smooth(sign * d))
        world = skysmith.import_environment(sky.save(tmp_path / name / "sky.exr")[0], texture)
        world.name = name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.file.unpack_all(method="USE_LOCAL")
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    for name, sign in (("first", -1), ("second", 1)):
        bpy.context.scene.world = bpy.data.worlds[name]
        assert not sky_world.of().image.packed_file
        assert abs(shown() - smooth(sign * DIRECTIONS)).max() < 0.02


TOUCHES = EDITS | {
    "rotation": put("mapping", "Rotation", (0, 0, math.pi)),
    "name": lambda sky: setattr(sky.world, "name", "Mine"),
    "spare_node": lambda sky: sky.tree.nodes.new("ShaderNodeRGB"),
    "lost_source": lambda sky: shutil.rmtree(sky.record["paths"][0].rpartition("/")[0]),
}
del TOUCHES["group"]  # The group stays in the next sky.


@pytest.mark.parametrize("touch", [None, *TOUCHES])
def test_only_an_untouched_import_may_go(sky, touch):
    bpy.ops.skysmith.step_sky()
    TOUCHES[touch](sky) if touch else None
    skysmith.import_environment(painted("cube", 4))
    assert sky.world.use_fake_user == bool(touch)


@pytest.mark.parametrize("leave", ["step", "import"])
@pytest.mark.parametrize("is_overwritten", [False, True])
def test_the_only_copy_of_a_sky_is_kept(sky, tmp_path, leave, is_overwritten):
    name, source = sky.image.name, tmp_path / "skies/a.exr"
    painted("latlong", 8).save(source, overwrite=True) if is_overwritten else source.unlink()
    if leave == "step":
        bpy.ops.skysmith.step_sky()
    else:
        skysmith.import_environment(tmp_path / "skies/b.exr")
    bpy.data.orphans_purge(do_recursive=True)
    assert bpy.data.images[name].packed_file


def test_paint_comes_back_in_a_project_that_has_moved(sky, tmp_path):
    paint(sky)
    bpy.ops.skysmith.step_sky()
    (tmp_path / "there").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    for name in ("a.blend", "skies"):
        (tmp_path / name).rename(tmp_path / "there" / name)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "there/a.blend"))
    bpy.ops.skysmith.step_sky()
    assert abs(shown() - smooth(DIRECTIONS) * (0.2, 1, 1)).max() < 0.02


def test_the_users_name_for_a_world_stays(sky):
    sky.world.name = "a, approved"
    bpy.ops.skysmith.mirror_sky()
    assert sky.world.name == "a, approved"


def test_a_missing_image_is_not_exported_as_magenta(scene, tmp_path):
    (source,) = painted("latlong", 8).save(tmp_path / "a.exr")
    skysmith.import_environment(source, pack=False)
    source.unlink()
    sky_world.of(scene).image.reload()
    with pytest.raises(RuntimeError, match="is missing"):
        bpy.ops.skysmith.export_environment(filepath=str(tmp_path / "out.exr"))
    assert not (tmp_path / "out.exr").exists()


def test_a_copy_of_a_world_can_lose_its_ground(scene, sky):
    floor = skysmith.add_ground()
    scene.world = sky.world.copy()
    skysmith.remove_ground()
    assert floor.name not in scene.objects and sky.ground == floor
    assert not sky_world.of(scene).socket("backdrop", "Ground").default_value
