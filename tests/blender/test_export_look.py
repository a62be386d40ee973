"""An 8-bit export looks as the render does."""

import bpy
import numpy as np
import pytest

import skysmith
from skysmith.core.formats import reader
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
