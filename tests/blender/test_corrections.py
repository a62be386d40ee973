import bpy
import numpy as np
import pytest

import skysmith
from skysmith.core.scene import schema
from skysmith.core.scene.world import importing, sky_world
from skysmith.core.shader.textures import TEXTURES
from skysmith.core.worker import Worker
from support import files
from support.rendering import census, panorama
from support.skies import painted


def shown():
    return skysmith.Environment("latlong", [panorama(128)])


@pytest.fixture
def sky(scene, tmp_path):
    skysmith.import_environment(files.write(tmp_path / "b.png", files.sheet("RLUDFB")))
    return sky_world.of(scene)


def test_the_texture_changes_and_the_controls_stay(sky):
    sky.strength.default_value = 2
    bpy.ops.skysmith.change_texture(texture="HEALPIX", size=60)
    assert tuple(sky.image.size) == (4 * 64, 3 * 64)
    assert (sky.strength.default_value, len(bpy.data.images)) == (2, 1)
    sky.strength.default_value = 1
    assert files.error(shown()) < 0.012
    bpy.ops.skysmith.change_texture(texture="LATLONG")
    assert files.error(shown()) < 0.012


def test_mirroring_twice(sky):
    bpy.ops.skysmith.mirror_sky()
    assert files.error(shown(), mirror=-1) < 0.012
    bpy.ops.skysmith.mirror_sky()
    assert files.error(shown()) < 0.012


def test_turning_a_face(sky):
    bpy.ops.skysmith.turn_face(face="DOWN")
    record = sky.record
    turned = skysmith.load(record["paths"], **record["detected"]["options"])
    assert np.array_equal(turned.faces[3], np.rot90(files.faces()["D"], -1))
    assert files.error(shown()) > files.error(skysmith.load(record["paths"])) + 0.003


def test_the_runner_up_and_back(sky):
    first, second = sky.record["detected"]["label"], sky.record["alternatives"][0]["label"]
    bpy.ops.skysmith.use_alternative()
    assert sky.record["detected"]["label"] == second
    bpy.ops.skysmith.use_alternative()
    assert sky.record["detected"]["label"] == first


def test_overrides_are_set_and_cleared(sky):
    bpy.ops.skysmith.override_detection(convention="MINECRAFT")
    assert files.error(shown()) > 0.025
    bpy.ops.skysmith.override_detection()
    assert files.error(shown()) < 0.012


def test_stepping_through_a_folder_piles_nothing_up(sky, tmp_path):
    files.write(tmp_path / "a.png", files.sheet("RLU/DFB", seed=1))
    (tmp_path / "broken.png").write_text("?")
    for word, face in zip(
        ["px", "nx", "py", "ny", "pz", "nz"], files.faces(seed=2).values(), strict=True
    ):
        files.write(tmp_path / f"c_{word}.png", face)
    count = len(census())
    for direction, name in (("NEXT", "c"), ("NEXT", "a"), ("NEXT", "b"), ("PREVIOUS", "a")):
        bpy.ops.skysmith.step_sky(direction=direction)
        assert (sky.world.name, len(census())) == (name, count)
    assert files.error(shown(), seed=1) < 0.012


def test_a_lost_source_leaves_the_sky_as_it_was(sky, tmp_path):
    (tmp_path / "b.png").unlink()
    with pytest.raises(RuntimeError, match=r"b\.png does not exist"):
        bpy.ops.skysmith.change_texture(texture="ISOCUBE")
    assert files.error(shown()) < 0.012


def test_every_operator_and_property_has_a_tooltip():
    for name in dir(bpy.ops.skysmith):
        operator = getattr(bpy.ops.skysmith, name).get_rna_type()
        shown = [one for one in operator.properties[1:] if not one.is_hidden]
        items = [item for one in shown if one.type == "ENUM" for item in one.enum_items]
        assert [one.identifier for one in (operator, *shown, *items) if not one.description] == []


def test_a_sky_from_a_newer_version_is_left_alone(scene):
    world = skysmith.import_environment(painted("cube", 8))
    schema.Stamp(world).version += 1
    for change in (skysmith.reimport_environment, skysmith.extract_sun, skysmith.restore_sun):
        with pytest.raises(skysmith.SkysmithError, match="newer Skysmith"):
            change()
    assert not bpy.ops.skysmith.mirror_sky.poll()
    assert skysmith.import_environment(painted("cube", 8)) == scene.world != world


@pytest.mark.parametrize("texture", TEXTURES)
def test_a_worker_can_prepare_every_texture(scene, tmp_path, texture):
    (path,) = painted("cube", 16).save(tmp_path / "in.exr")
    skysmith.import_environment(path, texture)
    expected = sky_world.of().image.pixels[:], sky_world.of().record
    importing.replace(scene, Worker(importing.preparation(sky_world.of(), tmp_path)).result())
    assert (sky_world.of().image.pixels[:], sky_world.of().record) == expected


def test_nearest_texels_last_through_corrections_and_can_be_undone(scene, tmp_path):
    cells = np.random.default_rng(0).choice([0, 255], (6, 4, 4, 3)).astype(np.uint8)
    path = files.write(tmp_path / "a.png", np.hstack(cells))
    skysmith.import_environment(path, filter="nearest", layout="strip_horizontal", convention="gl")
    bpy.ops.skysmith.mirror_sky()
    assert (np.minimum(shown().linear(), 1 - shown().linear()) < 0.01).mean() > 0.97
    bpy.ops.skysmith.change_texture(filter="LINEAR")
    assert (np.minimum(shown().linear(), 1 - shown().linear()) < 0.01).mean() < 0.6


def test_an_import_takes_the_candidate_that_was_picked(scene, tmp_path):
    path = files.in_doubt(tmp_path)
    choices = skysmith.detect(path).choices
    bpy.ops.skysmith.import_environment(filepath=str(path), candidate="SECOND")
    assert sky_world.of(scene).record["detected"]["label"] == choices[1].spec.label


def test_notes_are_kept_and_five_faces_are_read_again(scene, tmp_path):
    for word, face in zip(("px", "nx", "py", "pz", "nz"), "RLUFB", strict=True):
        path = files.write(tmp_path / f"{word}.png", files.faces()[face])
    bpy.ops.skysmith.import_environment(filepath=str(path), remove_bleed=False)
    bpy.ops.skysmith.change_texture(texture="LATLONG")
    assert "ny.png is missing" in sky_world.of(scene).record["detected"]["notes"][0]
    assert files.error(shown()) < 0.025
