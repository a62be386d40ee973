import math

import bpy
import numpy as np
import pytest

import skysmith
from skysmith.core.projections import texels
from skysmith.core.scene.world import sky_world
from skysmith.core.shader import atlas
from support import files
from support.process import REOPEN, run_script
from support.rendering import add, backdrop, census, ground, panorama, studio_light, wide_view
from support.skies import painted, smooth

ATLASES = ("cube", "isocube", "healpix", "rhombic_dodecahedron")
PANORAMA = texels.directions(skysmith.PROJECTIONS["latlong"], (64, 128))[0]


@pytest.fixture
def cross(tmp_path):
    return painted("cube", 32).save(tmp_path / "cross.exr", "cross_horizontal")[0]


def turned(directions, degrees):
    flat = (directions[..., 0] + 1j * directions[..., 1]) * np.exp(-1j * math.radians(degrees))
    return np.stack([flat.real, flat.imag, directions[..., 2]], axis=-1)


@pytest.mark.parametrize("texture", [*ATLASES, "latlong"])
def test_cycles_sees_the_sky_with_no_seam(cross, texture):
    skysmith.import_environment(cross, texture)
    assert abs(panorama() - smooth(PANORAMA)).max() < 0.01


@pytest.mark.parametrize("texture", ATLASES)
def test_eevee_sees_the_sky_with_no_seam(cross, texture):
    skysmith.import_environment(cross, texture)
    for rotation in ((130, 10, 40), (50, 0, 215)):
        seen, directions = wide_view("eevee", rotation)
        assert abs(seen - smooth(directions)).max() < 0.012


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_the_look_up_is_precise_at_a_large_atlass_top_and_bottom(scene, engine):
    """There the direction that stands for a texel is nearly a pole."""
    rows = np.arange(1024)[:, None, None] % 2 * np.full((1024, 1024, 3), 255)
    skysmith.import_environment(skysmith.Environment("cube", [rows.astype(np.uint8)] * 6))
    sky_world.of(scene).texture.interpolation = "Closest"
    lens = bpy.data.cameras.new("Edge")
    # Sixteen rows at a face's edge, one to a pixel.
    lens.lens, scene.camera = 36 * 32, add("Edge", lens)
    for heading, shift in ((180, 31.5), (-90, -31.5)):
        scene.camera.rotation_euler, lens.shift_y = np.radians((90, 0, heading)), shift
        assert np.allclose(backdrop(engine, 16, 16)[:, 8, 0], np.arange(16) % 2, atol=1e-3)


def test_rotation_and_strength_are_live(scene, cross):
    skysmith.import_environment(cross, rotation=10, strength=3)
    assert abs(panorama() / 3 - smooth(turned(PANORAMA, 10))).max() < 0.01
    sky = sky_world.of(scene)
    sky.rotation.default_value[2], sky.strength.default_value = math.radians(70), 0.5
    assert abs(panorama() * 2 - smooth(turned(PANORAMA, 70))).max() < 0.01


def test_cube_faces_go_in_texel_for_texel(scene, tmp_path):
    skysmith.import_environment(files.write(tmp_path / "a.png", files.sheet(".U../LFRB/.D..")))
    image, border = sky_world.of(scene).image, atlas.BORDER
    pixels = np.reshape(image.pixels, (2, 64 + 2 * border, 3, 64 + 2 * border, 4))[::-1, ::-1]
    inner = np.rint(pixels[:, border:-border, :, border:-border, :3] * 255)
    assert np.array_equal(inner.swapaxes(1, 2).reshape(6, 64, 64, 3), list(files.faces().values()))


@pytest.mark.parametrize(
    ("name", "alpha", "scale"), [("a.png", True, 1), ("a.tif", False, 257), ("a.tga", True, 1)]
)
@pytest.mark.parametrize("texture", ["auto", "cube"])
def test_integer_files_render_as_they_load(scene, tmp_path, name, alpha, scale, texture):
    pixels = files.stored("latlong", 64)[0].astype(np.uint16 if scale > 1 else np.uint8) * scale
    path = files.write(tmp_path / name, np.pad(pixels, ((0, 0), (0, 0), (0, int(alpha)))))
    skysmith.import_environment(path, texture)
    assert (sky_world.of(scene).image.filepath == str(path)) == (texture == "auto")
    limit = 0.002 if texture == "auto" else 0.012
    assert abs(panorama() - skysmith.load(path).linear()[0]).mean() < limit


def test_a_lat_long_that_blender_would_misread_is_rebuilt(tmp_path):
    pixels = smooth(PANORAMA).astype(np.float32)
    pixels[20, 30] = np.nan
    skysmith.import_environment(files.write(tmp_path / "a.exr", pixels))
    assert abs(panorama() - smooth(PANORAMA)).max() < 0.01


@pytest.mark.parametrize(
    ("texture", "space"), [("latlong", None), ("isocube", None), ("cube", "ACEScg")]
)
def test_a_saved_file_needs_neither_the_source_nor_the_addon(tmp_path, texture, space):
    if space:
        if bpy.app.version < (5, 0):
            pytest.skip("Blender 4 has one working space")
        bpy.ops.wm.set_working_color_space(working_space=space)
    (source,) = painted("latlong", 64).save(tmp_path / "hot.exr", exposure=18)
    skysmith.import_environment(source, texture)
    before = panorama()
    # The render is in the working space, and its tags say which.
    rendered = files.write(tmp_path / "before.exr", before)
    seen = skysmith.load(rendered, colorspace=space).linear()[0]
    assert abs(seen / 2**18 - smooth(PANORAMA)).max() < 0.015

    source.unlink()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    (tmp_path / "reopen.py").write_text(REOPEN)
    run_script(tmp_path / "reopen.py", tmp_path / "a.blend", tmp_path / "after.exr")
    assert np.allclose(skysmith.load(tmp_path / "after.exr").faces[0], before, rtol=1e-4)


def test_a_sunlit_scene_is_no_noisier_than_with_the_native_node(scene):
    def noise():
        first, second = (ground("cycles", 16, seed) for seed in (1, 2))
        return (first - second).std() / first.mean()

    skysmith.import_environment(studio_light("sunrise"), "latlong")
    tree = scene.world.node_tree
    tree.links.new(
        sky_world.of(scene).node("texture").outputs[0], tree.get_output_node("CYCLES").inputs[0]
    )
    native = noise()
    for texture in ("cube", "isocube"):
        skysmith.import_environment(studio_light("sunrise"), texture)
        assert noise() < 1.1 * native


def test_the_earlier_world_is_kept_and_one_undo_brings_it_back(scene, cross):
    scene.world = bpy.data.worlds.new("Mine")
    before = census()
    bpy.ops.ed.undo_push()
    assert bpy.ops.skysmith.import_environment("EXEC_DEFAULT", True, filepath=str(cross)) == {
        "FINISHED"
    }
    assert bpy.data.worlds["Mine"].use_fake_user
    bpy.ops.ed.undo()
    assert bpy.context.scene.world.name == "Mine"
    assert census() == before


@pytest.mark.parametrize("keep", [None, 0, 0.5])
def test_a_bad_file_gives_one_message_and_changes_nothing(cross, keep):
    whole = cross.read_bytes()
    cross.unlink() if keep is None else cross.write_bytes(whole[: int(keep * len(whole))])
    before = census()
    with pytest.raises(RuntimeError, match=r"cross\.exr") as caught:
        bpy.ops.skysmith.import_environment(filepath=str(cross))
    assert "Traceback" not in str(caught.value)
    assert census() == before


@pytest.mark.parametrize("given", [{"strength": math.nan}, {"rotation": None}, {"scene": "Scene"}])
def test_bad_values_are_refused(cross, given):
    before = census()
    with pytest.raises(skysmith.SkysmithError):
        skysmith.import_environment(cross, **given)
    assert census() == before


def test_imports_share_their_node_groups(cross):
    skysmith.import_environment(cross)
    groups = len(bpy.data.node_groups)
    skysmith.import_environment(cross)
    assert len(bpy.data.node_groups) == groups


def test_the_backdrop_changes_and_the_lighting_does_not(scene, tmp_path):
    sky = painted("latlong", 64, lambda d: np.where(d[..., 1:2] > 0, 1.0, 0.2).repeat(3, -1))
    skysmith.import_environment(sky)
    lit, sky = ground("cycles"), sky_world.of(scene)
    sky.node("light").inputs["Backdrop"].default_value = 0.5
    sky.node("backdrop").inputs["Blur"].default_value = math.radians(30)
    assert np.allclose(ground("cycles"), lit, atol=1e-4)
    bpy.data.objects["Floor"].hide_render = True
    equator = panorama(samples=64)[28:36, :, 0].mean(axis=0)
    assert equator[[32, 96]] == pytest.approx([0.5, 0.1], abs=0.005)
    assert 0.33 < equator[61] < 0.45


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_ground_projection(scene, cross, engine):
    skysmith.import_environment(cross)
    inputs = sky_world.of(scene).node("backdrop").inputs
    inputs["Ground"].default_value, inputs["Height"].default_value = True, 2
    eye = np.array([3, -1, 4])
    seen, rays = wide_view(engine, (0, 0, 0), 32, eye)
    floor = eye - rays * eye[2] / rays[..., 2:] - (0, 0, 2)
    assert abs(seen - smooth(floor / np.linalg.norm(floor, axis=-1, keepdims=True))).max() < 0.01
