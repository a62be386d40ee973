import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import skysmith
from skysmith import PROJECTIONS, Environment, SkysmithError
from skysmith.core import parallel
from skysmith.core.export import TARGETS, sheets
from skysmith.core.formats import reader
from skysmith.core.formats.color import encode
from skysmith.core.formats.writer import FORMATS
from skysmith.core.layouts import CONVENTIONS
from support import files
from support.skies import flux, painted, random_directions, smooth

DIRECTIONS = random_directions(2000)
SKY = painted("latlong", 96)


def error(path, directions=DIRECTIONS):
    return abs(skysmith.load(path).sample(directions) - smooth(directions)).mean()


@pytest.mark.parametrize("layout", TARGETS)
def test_every_layout_loads_back(tmp_path, layout):
    extension = {"cubemap": "dds", "dds": "dds", "ktx2": "ktx2"}.get(layout, "exr")
    path = SKY.save(tmp_path / f"a.{extension}", layout)[0]
    seen = DIRECTIONS[(DIRECTIONS[:, 0] > 0.05) & (DIRECTIONS[:, 2] > 0.05)]
    assert error(path, seen if layout in ("fisheye", "dome") else DIRECTIONS) < 0.002


@pytest.mark.parametrize(
    "layout", [None, "faces", "cross_vertical", "grid_3x2", "strip_vertical", "latlong"]
)
@pytest.mark.parametrize("convention", CONVENTIONS)
def test_every_convention_loads_back(tmp_path, convention, layout):
    assert error(SKY.save(tmp_path / "a.exr", layout, convention=convention)[-1]) < 0.002


def unturned(convention):
    """Options that cancel the turn that lines a sky up with a glTF level, and the size rule."""
    turns = {"unity": 90, "threejs": 90, "babylon": 90, "godot": -90, "bevy": -90, "roblox": 180}
    return {"convention": convention, "rotation": -turns.get(convention, 0), "size": 64}


# From each system's own documents, not from our tables. A digit counts turns anticlockwise.
GL_ROW = "strip_horizontal", "R L U D F B"
SHEETS = {
    "gl": [
        GL_ROW,
        ("cross_horizontal", ". U . . / L F R B / . D . ."),
        ("cross_vertical", ". U . / L F R / . D . / . B2 ."),
        ("grid_3x2", "R L U / D F B"),
    ],
    **{name: [GL_ROW] for name in ("unity", "threejs", "babylon", "ogre", "compass")},
    **{
        name: [("strip_horizontal", "F B U D R L")]
        for name in ("quake", "source", "goldsrc", "roblox")
    },
    **{name: [("strip_horizontal", "F R B L U D")] for name in ("minecraft", "py360convert")},
    "luanti": [("strip_horizontal", "F B U D L R")],
    "unreal": [("strip_horizontal", "F1 B3 R2 L U1 D1")],
    "godot": [("grid_2x3", "R L / U D / F B")],
    "bevy": [("strip_vertical", "R / L / U / D / F / B")],
    "optifine": [("grid_3x2", "D U B / L F R")],
    # These two are resampled in their own layouts, which ffmpeg and exrenvmap check below.
    "openexr": [("strip_horizontal", "R L U D B F")],
    "youtube": [("strip_horizontal", "L F R D1 B3 U1")],
    "upright_back": [("cross_vertical", ". U . / L F R / . D . / . B .")],
    "third_column": [("cross_horizontal", ". . U . / B L F R / . . D .")],
}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_every_convention_puts_each_face_where_its_system_looks(tmp_path, convention):
    cells = files.faces() | {".": np.zeros_like(files.faces()["F"])}
    sky = Environment("cube", files.faces().values())
    for layout, rows in SHEETS[convention]:
        path = tmp_path / f"{layout}.png"
        sky.save(path, layout, projection="cube", **unturned(convention))
        expected = [
            np.hstack([np.rot90(cells[word[0]], int(word[1:] or 0)) for word in row.split()])
            for row in rows.split("/")
        ]
        assert np.array_equal(reader.read(path).pixels, np.vstack(expected))


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_records_its_map(tmp_path, extension):
    (path,) = SKY.convert("isocube").save(tmp_path / f"a{extension}")
    assert skysmith.detect(path).projection == "isocube"
    assert error(path) < 0.006


def test_a_lens_records_its_field_of_view(tmp_path):
    (path,) = SKY.convert("fisheye", fov=220.5).save(tmp_path / "a.png")
    assert skysmith.load(path).projection.fov == 220.5


@pytest.mark.parametrize(
    ("convention", "expected"),
    [
        (None, "sky_rt:F sky_lf:B sky_up:U sky_dn:D sky_ft:R sky_bk:L"),
        ("source", "skyrt:F skylf:B skyup:U skydn:D skyft:R skybk:L"),
        ("unity", "sky_right:L sky_left:R sky_up:U sky_down:D sky_front:F sky_back:B"),
        ("threejs", "sky_px:R sky_nx:L sky_py:U sky_ny:D sky_pz:F sky_nz:B"),
        ("ogre", "sky_rt:R sky_lf:L sky_up:U sky_dn:D sky_fr:F sky_bk:B"),
        ("compass", "sky_east:R sky_west:L sky_top:U sky_bottom:D sky_north:F sky_south:B"),
        ("minecraft", "sky_0:F sky_1:R sky_2:B sky_3:L sky_4:U sky_5:D"),
    ],
)
def test_engines_get_their_names_and_faces(tmp_path, convention, expected):
    Environment("cube", files.faces().values()).save(
        tmp_path / "sky.tga", "faces", **unturned(convention)
    )
    for stem, face in (pair.split(":") for pair in expected.split()):
        assert np.array_equal(reader.read(tmp_path / f"{stem}.tga").pixels, files.faces()[face])


def test_unreal_gets_the_turns_that_its_manual_lists(tmp_path):
    cells = files.faces()
    (path,) = Environment("cube", cells.values()).save(tmp_path / "a.dds", convention="unreal")
    turned = [
        np.rot90(cells[face], turns)
        for face, turns in zip("FBRLUD", (1, -1, 2, 0, 1, 1), strict=True)
    ]
    assert np.array_equal(reader.read(path).pixels, np.vstack(turned))


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the core's own run installs ffmpeg")
@pytest.mark.parametrize(
    ("layout", "name"), [("strip_horizontal", "c6x1"), ("grid_3x2", "c3x2"), ("eac", "eac")]
)
def test_ffmpeg_reads_what_we_write(tmp_path, layout, name):
    (path,), back = SKY.save(tmp_path / "a.png", layout), tmp_path / "back.png"
    command = ["ffmpeg", "-v", "error", "-i", path, "-vf", f"v360={name}:e:w=192:h=96", back]
    subprocess.run(command, check=True)
    assert error(back) < 0.008


@pytest.mark.skipif(not shutil.which("exrenvmap"), reason="the core's own run installs OpenEXR")
def test_openexr_agrees_both_ways(tmp_path):
    (path,), back = (
        painted("cube", 16).save(tmp_path / "a.exr", convention="openexr"),
        tmp_path / "b.exr",
    )
    subprocess.run(["exrenvmap", "-l", "-w", "64", "-f", "0", "1", path, back], check=True)
    # The centre of its lat-long is the back of its cube.
    seen = skysmith.load(back).sample(DIRECTIONS * (-1, -1, 1))
    assert abs(seen - smooth(DIRECTIONS)).mean() < 0.004


@pytest.mark.parametrize("layout", ["latlong", "cross_horizontal", "cross_vertical", "healpix"])
def test_writing_in_bands_changes_nothing(tmp_path, monkeypatch, layout):
    pixels = SKY.faces[0].copy()
    pixels[40, 70] = 1e6
    sky = Environment("latlong", [pixels])
    (whole,) = sky.save(tmp_path / "a.exr", layout, size=20)
    monkeypatch.setattr(sheets, "BAND_PIXELS", 60)
    monkeypatch.setattr("skysmith.core.resample.plan.TILE", 6)
    (banded,) = sky.save(tmp_path / "b.exr", layout, size=20)
    assert np.allclose(reader.read(whole).pixels, reader.read(banded).pixels, rtol=1e-3, atol=1e-3)


def test_rotation_and_exposure(tmp_path):
    (path,) = SKY.save(tmp_path / "a.exr", "cross_horizontal", rotation=90, exposure=2)
    assert skysmith.load(path).sample([0, 1, 0]) == pytest.approx(
        4 * SKY.sample([1, 0, 0]), rel=0.005
    )


@pytest.mark.parametrize("extension", ["exr", "dds", "ktx2"])
def test_a_sun_too_bright_for_half(tmp_path, extension):
    pixels = SKY.faces[0].astype(np.float16)
    pixels[30, 50] = 60000
    sky, path = Environment("latlong", [pixels]), tmp_path / f"a.{extension}"
    with pytest.raises(SkysmithError, match="Too much of the sky"):
        sky.save(path, "cube", exposure=30, depth="half")
    assert not list(tmp_path.iterdir())
    for depth in (None, "half"):
        sky.save(path, "cube", exposure=4, depth=depth, overwrite=True)
        assert flux(skysmith.load(path)) == pytest.approx(16 * flux(sky), rel=0.005)
        assert reader.read(path).pixels.itemsize == (
            4 if (extension, depth) == ("exr", None) else 2
        )


def test_light_for_engines(tmp_path):
    white = Environment("cube", np.ones((6, 8, 8, 3)))
    (chain,) = white.save(tmp_path / "a.ktx2", content="roughness", size=8)
    levels = white.save(tmp_path / "b.hdr", content="roughness", size=8)
    (diffuse,) = white.save(tmp_path / "c.exr", "latlong", content="irradiance")
    assert [path.name for path in levels] == [f"b_m{n}.hdr" for n in range(4)]
    for path in (chain, diffuse, *levels):
        assert skysmith.load(path).linear() == pytest.approx(1, abs=0.01)
    (harmonics,) = white.save(tmp_path / "d.json", exposure=1)
    first = json.loads(harmonics.read_text())["coefficients"][0]["radiance"]
    assert first == pytest.approx([2 * np.sqrt(4 * np.pi)] * 3, rel=1e-3)


def test_nothing_is_overwritten_unless_asked(tmp_path):
    (tmp_path / "a_up.png").write_text("mine")
    with pytest.raises(SkysmithError, match=r"a_up\.png already exists"):
        SKY.save(tmp_path / "a.png", "faces")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert (
        len(SKY.save(tmp_path / "a.png", "faces", overwrite=True))
        == len(list(tmp_path.iterdir()))
        == 6
    )


def test_a_cancelled_export_leaves_nothing(tmp_path):
    def stop(stage, done):
        if stage == "Writing" and done > 0.5:
            raise KeyboardInterrupt

    for layout in ("faces", "cross_horizontal"):
        with pytest.raises(KeyboardInterrupt), parallel.listening(stop):
            SKY.save(tmp_path / "a.png", layout)
    assert not list(tmp_path.iterdir())


def test_a_set_that_fails_half_way_is_put_back(tmp_path, monkeypatch):
    old = {path: path.read_bytes() for path in SKY.save(tmp_path / "a.png", "faces", size=4)}
    replace = Path.replace

    def locked(path, target):
        if path.name == "a_dn.png":
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(SkysmithError, match="Permission denied"):
        SKY.save(tmp_path / "a.png", "faces", overwrite=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == old


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.xyz", {}),
        ("a.dds", {"layout": "latlong"}),
        ("a.png", {"layout": "cubemap"}),
        ("a.png", {"layout": "faces", "projection": "healpix"}),
        ("a.jpg", {"depth": "float"}),
        ("a.png", {"exposure": float("nan")}),
        ("a.png", {"size": 0}),
    ],
)
def test_impossible_exports_are_refused(tmp_path, name, options):
    with pytest.raises(SkysmithError):
        SKY.save(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", PROJECTIONS)
def test_mirroring_any_map(name):
    seen = DIRECTIONS[(DIRECTIONS[:, 0] > 0.05) & (DIRECTIONS[:, 2] > 0.05)]
    mirror = (-1, 1, 1) if name == "mirror_ball" else (1, -1, 1)
    assert abs(painted(name, 96).mirrored().sample(seen) - smooth(seen * mirror)).mean() < 0.002


def test_light_becomes_the_nearest_8_bit_value():
    light = np.random.default_rng(0).uniform(-0.2, 1.1, (1000, 30, 3)).astype(np.float32) ** 3
    light[0, 0] = (-0.0, 1e30, 1e-40)
    exact = encode(light, "linear", np.uint16) / 257
    assert abs(encode(light, "linear", np.uint8) - exact).max() < 0.56
    levels = np.arange(256, dtype=np.uint8).repeat(3).reshape(1, -1, 3)
    assert np.array_equal(encode(encode(levels, "srgb", np.float32), "linear", np.uint8), levels)


@pytest.mark.parametrize("sun", [1, 1e6])
def test_openexr_cubes_keep_turns_and_light_on_the_way_in_and_out(tmp_path, sun):
    pixels = painted("latlong", 128).faces[0]
    pixels[50, 120] *= sun
    sky = Environment("latlong", [pixels])
    (cube,) = sky.save(tmp_path / "a.exr", convention="openexr", rotation=30)
    (outcome,) = skysmith.convert([cube], tmp_path / "b.exr", layout="latlong", rotation=-30)
    back = skysmith.load(outcome.written[0])
    assert flux(back) == pytest.approx(flux(sky), rel=0.03)
    assert np.median(abs(back.linear() - sky.linear())) < 0.001
