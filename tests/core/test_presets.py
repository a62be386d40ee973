"""What an engine's name brings, and the formats made for engines. tests/engines runs some."""

import struct

import numpy as np
import pytest

import skysmith
from skysmith import Environment, SkysmithError
from skysmith.core import cli
from skysmith.core.export import saving
from skysmith.core.export.presets import PRESETS
from skysmith.core.export.spreading import spread
from skysmith.core.export.tone_mapping import CURVES
from skysmith.core.formats import reader
from skysmith.core.formats.oiio import oiio
from skysmith.core.projections import texels
from support.light import sunny
from support.skies import flux, landscape, painted, random_directions, smooth

DIRECTIONS = random_directions(2000)
SKY = painted("latlong", 75)


@pytest.mark.parametrize(
    ("engine", "name", "size"),
    [
        ("quake", "sky_rt.tga", 32),
        ("goldsrc", "skyrt.tga", 256),
        ("source", "skyrt.vtf", 32),
        ("minecraft", "sky_0.png", 32),
        ("roblox", "sky_rt.png", 32),
        ("luanti", "sky_east.png", 32),
        ("unreal", "sky.hdr", 64),
        ("godot", "sky.exr", 75),
        ("threejs", "sky_px.hdr", 38),
        ("bevy", "sky.ktx2", 32),
        ("unity", "sky_right.exr", 32),
    ],
)
def test_an_engines_name_is_enough(tmp_path, engine, name, size):
    SKY.save(tmp_path / "sky.exr")
    ((_, written, *_),) = skysmith.convert(
        [tmp_path / "sky.exr"], tmp_path / "out", convention=engine
    )
    assert written == saving.files(SKY, written[0].with_stem("sky"), convention=engine)
    assert sorted(written) == sorted((tmp_path / "out").iterdir())
    back = skysmith.load(written[0])
    assert (written[0].name, back.size) == (name, size)
    assert abs(back.sample(DIRECTIONS) - smooth(DIRECTIONS)).mean() < 0.005


def test_an_env_file_loads_back(tmp_path):
    (path,) = SKY.save(tmp_path / "sky", convention="babylon", size=32)
    assert path.name == "sky.env"
    assert abs(skysmith.load(path).sample(DIRECTIONS) - smooth(DIRECTIONS)).mean() < 0.005


@pytest.mark.parametrize("engine", PRESETS)
def test_a_container_that_an_engine_cannot_load_is_refused(tmp_path, engine):
    for suffix in {".dds", ".ktx2", ".env", ".vtf"} - set(PRESETS[engine].containers):
        with pytest.raises(SkysmithError, match=f"one of: {PRESETS[engine].file_types[0]}"):
            SKY.save(tmp_path / f"a{suffix}", convention=engine)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.vtf", {"size": 48}),
        ('a".vtf', {}),
        ("a.env", {"projection": "isocube"}),
        ("a.dds", {"depth": "bc6h", "size": 6}),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, options):
    with pytest.raises(SkysmithError):
        SKY.save(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(8))
def test_a_spread_sun_keeps_its_energy_and_its_place(seed):
    projection = ("cube", "latlong", "isocube", "octahedral")[seed % 4]
    towards = random_directions(1, seed)[0] if seed else np.ones(3) / np.sqrt(3)
    sky = sunny(projection, 96, towards, degrees=1.5, strength=20)
    wider = spread(sky, 255)
    light = wider.linear().sum(axis=-1) * texels.solid_angles(sky.projection, sky.shape)
    centre = (texels.directions(sky.projection, sky.shape) * light[..., None])[
        wider.linear().max(axis=-1) > 20
    ].sum(axis=0)
    assert sky.linear().max() > 1000 and wider.linear().max() <= 255
    assert flux(wider) == pytest.approx(flux(sky), rel=0.002)
    assert centre @ towards / np.linalg.norm(centre) > np.cos(np.radians(1))


@pytest.mark.parametrize(
    ("name", "depth", "tolerance"),
    [("a.ktx2", None, 0.005), ("a.ktx2", "bc6h", 0.02), ("a.dds", "bc6h", 0.02)],
)
def test_a_sunny_cube_for_bevy_is_small_and_keeps_its_light(tmp_path, name, depth, tolerance):
    faces = painted("cube", 256, landscape).linear()
    faces[2, 100:102, 60:62] = (3e5, 2e5, 1e5)
    sky = Environment("cube", faces)
    (path,) = sky.save(tmp_path / name, convention="bevy", depth=depth)
    assert path.stat().st_size < (0.53e6 if depth else 2.2e6)
    back = skysmith.load(path)
    assert flux(back) == pytest.approx(flux(sky), rel=tolerance)
    error = abs(back.linear() / faces - 1)[faces.max(axis=(1, 2, 3)) <= 1].mean()
    print(name, depth, path.stat().st_size, flux(back) / flux(sky), error)
    assert error < tolerance


@pytest.mark.parametrize("contrast", [0, 0.002, 0.1, 1, 4])
def test_openimageio_reads_each_mode_of_bc6h(tmp_path, contrast):
    random = np.random.default_rng(0)
    blocks = (2 ** random.uniform(-6, 8, (6, 4, 4, 3))).repeat(4, axis=1).repeat(4, axis=2)
    faces = blocks * 2 ** (contrast * random.random((6, 16, 16, 1)))
    (path,) = Environment("cube", faces).save(tmp_path / "a.dds", depth="bc6h")
    seen = oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT).reshape(faces.shape)
    assert abs(np.log2(seen / faces)).mean() < 0.002 + 0.04 * contrast


def test_srctools_reads_a_sky_for_source(tmp_path):
    vtf, vmt = (pytest.importorskip(f"srctools.{name}") for name in ("vtf", "vmt"))
    sky = Environment("cube", painted("cube", 16).linear() * 3)
    assert len(sky.save(tmp_path / "dusk.vtf")) == 18
    sky.save(tmp_path / "dusk.tga", convention="source")
    material = vmt.Material.parse((tmp_path / "duskup.vmt").read_text())
    assert (material.shader, material["$basetexture"]) == ("Sky", "skybox/duskup")
    with (tmp_path / "duskup.vtf").open("rb") as file:
        texture = vtf.VTF.read(file)
        pixels = [[tuple(texture.get()[x, y])[:3] for x in range(16)] for y in range(16)]
    assert np.array_equal(pixels, reader.read(tmp_path / "duskup.tga").pixels)
    with (tmp_path / f"{material['$hdrbasetexture'][7:]}.vtf").open("rb") as file:
        assert vtf.VTF.read(file).format is vtf.ImageFormats.RGBA16161616F
    assert skysmith.load(tmp_path / "duskup.vmt").linear() == pytest.approx(sky.linear(), rel=0.002)


def test_roughness_mips_end_while_they_can_still_light(tmp_path):
    (path,) = SKY.save(tmp_path / "a.ktx2", convention="bevy", content="roughness", size=64)
    assert struct.unpack_from("<I", path.read_bytes(), 40) == (4,)
    for mip, roughness in enumerate(PRESETS["unity"].roughness(256)):
        assert 6 * roughness * (1.7 - 0.7 * roughness) == pytest.approx(min(mip, 6))


def test_a_latlong_jpeg_tells_viewers_that_it_is_a_sphere(tmp_path):
    (path,) = SKY.save(tmp_path / "a.jpg")
    metadata = reader.read(path).metadata
    assert path.read_bytes().count(b"http://ns.adobe.com/xap/1.0/\0") == 1
    assert b"http://ns.google.com/photos/1.0/panorama/" in path.read_bytes()
    assert metadata["GPano:ProjectionType"] == "equirectangular"
    assert int(metadata["GPano:FullPanoWidthPixels"]) == 150
    assert b"GPano" not in SKY.save(tmp_path / "b.jpg", "cube")[0].read_bytes()


@pytest.mark.parametrize("curve", CURVES)
def test_the_command_says_what_it_clipped_unless_it_tone_maps(tmp_path, capsys, curve):
    pixels = np.full((16, 32, 3), 0.3, np.float32)
    pixels[:2], pixels[2:4] = 1.5, 3
    (source,), target = (
        Environment("latlong", [pixels]).save(tmp_path / "a.exr"),
        tmp_path / "a.png",
    )
    assert cli.main(["convert", str(source), str(target), "--tonemap", curve]) == 0
    dim, bright, brightest = reader.read(target).pixels[[9, 0, 3], 0, 0]
    assert ("25% of the pixels" in capsys.readouterr().err) == (curve == "clip")
    assert (dim < bright < brightest < 255) == (curve != "clip")
