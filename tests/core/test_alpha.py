import numpy as np
import pytest

import skysmith
from skysmith import SkysmithWarning
from skysmith.core.formats import reader
from support.files import arranged, sheet, stored, write

(SCENE,) = stored("latlong", 64)


def clouds():
    cover = (np.clip(SCENE[..., :1].astype(int) - 130, 0, 127) * 2).astype(np.uint8)
    return np.dstack([np.where(cover, 255, 0).astype(np.uint8).repeat(3, axis=2), cover])


def test_clouds_in_the_alpha_are_shown_over_a_plain_colour(tmp_path):
    with pytest.warns(SkysmithWarning, match="in the alpha"):
        sky = skysmith.load(write(tmp_path / "a.png", clouds()), layout="latlong")
    cover = clouds()[..., 3:] / 255
    (background,) = np.unique(sky.faces[0][cover[..., 0] == 0], axis=0)
    assert background[2] > background[0] > 0
    assert abs(sky.faces[0] - (255 * cover + background * (1 - cover))).max() <= 1
    assert np.array_equal(reader.read(sky.save(tmp_path / "b.hdr")[0]).pixels > 0.05, SCENE >= 0)
    again = reader.read(sky.save(tmp_path / "b.png")[0])
    assert np.array_equal(np.dstack([again.pixels, again.alpha]), clouds())


def test_stars_in_the_alpha_are_shown_over_black(tmp_path):
    pixels = np.full((64, 128, 4), (255, 255, 255, 0), np.uint8)
    pixels[::9, ::7, 3] = 200
    with pytest.warns(SkysmithWarning):
        (face,) = skysmith.load(write(tmp_path / "a.png", pixels), layout="latlong").faces
    assert np.array_equal(face[..., 0], pixels[..., 3])


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("b.png", "cross_horizontal"),
        ("b.tga", "faces"),
        ("b.tif", "mirror_ball"),
        ("b.exr", "latlong"),
        ("b.dds", None),
        ("b.ktx2", None),
    ],
)
def test_conversion_keeps_alpha(tmp_path, name, layout):
    cover = np.rint(np.linspace(255, 0, 64))[:, None, None].repeat(128, axis=1).astype(np.uint8)
    sky = skysmith.load(write(tmp_path / "a.png", np.dstack([SCENE, cover])), layout="latlong")
    assert np.array_equal(sky.faces[0], SCENE)
    again = skysmith.load(sky.save(tmp_path / name, layout, size=48, exposure=0.01)[0])
    rays = np.array([(1, 0, 1), (1, 1, 0), (0, -1, -1)])
    assert again.cutout.alpha.sample(rays)[:, 0] == pytest.approx([0.754, 0.5, 0.246], abs=0.02)
    assert abs(again.sample(rays) - sky.sample(rays)).max() < 0.1


def test_a_crosss_clear_filler_is_no_alpha(tmp_path):
    rows = ".U../LFRB/.D.."
    cover = arranged(np.full((6, 64, 64, 1), 255, np.uint8), rows)
    sky = skysmith.load(write(tmp_path / "a.png", np.dstack([sheet(rows), cover])))
    assert reader.read(sky.save(tmp_path / "b.png", "latlong")[0]).alpha is None


@pytest.mark.parametrize(("projection", "size"), [("latlong", 200), ("cube", 64), ("isocube", 5)])
def test_nearest_texels_make_no_new_colours(projection, size):
    faces = np.random.default_rng(0).choice([0, 255], (6, 8, 8, 3)).astype(np.uint8)
    sky = skysmith.Environment("cube", faces)
    assert set(np.unique(sky.convert(projection, size, filter="nearest").faces)) == {0, 255}
    assert np.array_equal(
        sky.convert("cube", 24, filter="nearest").faces, faces.repeat(3, 1).repeat(3, 2)
    )
