"""An 8-bit export looks as the render does."""

import bpy
import numpy as np
import pytest

import skysmith
from skysmith.core.formats import reader
from support.files import stored, write
from support.rendering import census, panorama
from support.skies import painted


def export(path, **options):
    assert bpy.ops.skysmith.export_environment(filepath=str(path), **options) == {"FINISHED"}


@pytest.mark.parametrize(
    ("view", "look"), [("AgX", "AgX - Punchy"), ("Filmic", "None"), ("Standard", "None")]
)
def test_exposure_and_view_transform(tmp_path, scene, view, look):
    painted("latlong", 64).save(tmp_path / "sky.exr", exposure=5)
    skysmith.import_environment(tmp_path / "sky.exr")
    settings = scene.view_settings
    settings.view_transform, settings.look, settings.exposure = view, look, -4.5
    before = census(), scene.render.image_settings.color_depth
    export(tmp_path / "files.png")
    export(tmp_path / "world.png", source="WORLD", resolution=32, image_layout="LATLONG", size=64)
    skysmith.bake(32).save(tmp_path / "baked.png", "latlong", size=64)
    assert (census(), scene.render.image_settings.color_depth) == before
    panorama(64)
    scene.render.image_settings.file_format, scene.render.dither_intensity = "PNG", 0
    scene.render.image_settings.color_depth = "8"
    bpy.data.images["Render Result"].save_render(str(tmp_path / "render.png"))
    truth = reader.read(tmp_path / "render.png").pixels.astype(int)
    for name in ("files", "world", "baked"):
        assert abs(reader.read(tmp_path / f"{name}.png").pixels - truth).mean() < 1


def test_an_8_bit_sky_keeps_its_colours(tmp_path, scene):
    (source,) = painted("latlong", 32).save(tmp_path / "sky.png")
    skysmith.import_environment(source)
    export(tmp_path / "out.png")
    assert np.array_equal(reader.read(tmp_path / "out.png").pixels, reader.read(source).pixels)
    export(tmp_path / "sky", convention="QUAKE")
    assert len(list(tmp_path.glob("sky_*.tga"))) == 6


@pytest.mark.parametrize("kind", ["16 bits", "gamma", "adobe_rgb"])
def test_so_does_any_picture_with_no_light_above_white(tmp_path, scene, kind):
    pixels = stored("latlong", 32)[0]
    pixels = pixels.astype(np.uint16) * 257 if kind == "16 bits" else pixels
    tags = {"oiio:ColorSpace": "Gamma2.2", "oiio:Gamma": 2.2} if kind == "gamma" else {}
    source = write(tmp_path / "sky.png", pixels, **tags)
    reading = {"colorspace": kind} if kind == "adobe_rgb" else {}
    skysmith.import_environment(source, **reading)
    export(tmp_path / "out.png", depth="8")
    (outcome,) = skysmith.convert(source, tmp_path / "truth.png", reading, depth=8)
    truth = reader.read(outcome.written[0]).pixels.astype(int)
    assert abs(reader.read(tmp_path / "out.png").pixels - truth).max() <= 1


@pytest.mark.parametrize("engine", ["godot", "unity", "babylon", "bevy"])
def test_an_engine_gets_the_same_files_from_every_interface(tmp_path, scene, engine):
    (source,) = painted("latlong", 32).save(tmp_path / "in/sky.png")
    skysmith.convert(source, tmp_path / "script", convention=engine)
    options = {"output": str(tmp_path / "batch"), "convention": engine.upper()}
    bpy.ops.skysmith.convert_environments(filepath=str(source), **options)
    skysmith.import_environment(source)
    export(tmp_path / "world/sky", convention=engine.upper())
    script, *others = (
        sorted(path.name for path in (tmp_path / name).iterdir())
        for name in ("script", "batch", "world")
    )
    assert others == [script, script]


def test_a_folder_is_no_name_to_export_to(tmp_path, scene):
    skysmith.import_environment(painted("latlong", 8).save(tmp_path / "sky.exr")[0])
    with pytest.raises(RuntimeError, match="No file was named"):
        export(f"{tmp_path}/exports/")
