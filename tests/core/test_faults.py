"""Real files that were once read wrongly. They are not ours to ship, so these skip without them."""

import numpy as np
import pytest

import skysmith
from skysmith.core.formats import reader
from support import samples
from support.skies import flux, random_directions

FOLDER = samples.FOLDER.parent / "faults" / "files"
pytestmark = [
    pytest.mark.skipif(not FOLDER.exists(), reason="the sample files are absent"),
    pytest.mark.filterwarnings("ignore::skysmith.SkysmithWarning"),
]


def first(name):
    return sorted((FOLDER / name).iterdir())[0]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("tga_gamma", {"layout": "latlong"}),
        ("dual_fisheye", {"layout": "dual_fisheye"}),
        ("vr180", {"layout": "vr180"}),
        ("cylindrical", {"layout": "cylindrical"}),
        ("gpano_pose", {"pose": (20, 0)}),
        ("tee", {"faces": "U . . . F R B L D . . ."}),
        ("five_faces", {"convention": "quake", "faces": None}),
        ("names_overruled", {"convention": "gl", "faces": None}),
        ("names_mx", {"layout": "faces"}),
        ("names_single_letter", {"layout": "faces", "convention": "gl", "faces": None}),
        ("z_up", {"convention": "unreal"}),
        ("matcap", {"layout": "mirror_ball"}),
        ("mip_atlas", {"layout": "latlong", "crop": (0, 0, 1, 0.5)}),
        ("dds_array", {"convention": "gl", "projection": "cube", "faces": None}),
        ("babylon_env", {"layout": "cubemap", "convention": "gl", "faces": None}),
    ],
)
def test_layouts_from_any_file(name, wanted):
    for path in (FOLDER / name).iterdir():
        assert skysmith.detect(path).options.items() >= wanted.items()


def test_half_a_sky_is_not_surely_a_whole_one():
    found = skysmith.detect(first("half_sky"))
    assert (0, 0, 1, 0.5) in [one.span for one in found.choices[: 1 if found.is_sure else None]]


def test_colours():
    assert skysmith.load(first("tga_gamma")).colorspace == "srgb"
    sky = skysmith.load(first("gain_map"))
    assert np.median(sky.faces[0][::8, ::8]) == pytest.approx(0.089, rel=0.05)
    assert sky.faces[0].max() > 65000
    stored = reader.read(first("rgbm"))
    assert np.allclose(
        skysmith.load(first("rgbm")).faces[0], stored.pixels / 255 * stored.alpha / 255 * 6
    )


def test_apart_from_its_sun_a_gain_map_has_the_light_of_its_radiance_twin():
    sky = skysmith.load(first("gain_map"))
    sky.faces[0][sky.faces[0] >= 100] = 0
    # The same sum over spruit_sunrise_1k.hdr, from the same repository.
    assert flux(sky).mean() / (4 * np.pi) == pytest.approx(0.2875, rel=0.01)


@pytest.mark.xfail(strict=True, reason="its encoder cut the sun off at 65,504, which leaves 0.62")
def test_a_gain_map_has_the_light_of_the_radiance_file_that_it_was_made_from():
    sky = skysmith.load(first("gain_map")).convert("cube", 64)
    assert flux(sky).mean() / (4 * np.pi) == pytest.approx(1.15, rel=0.05)


def test_a_dual_fisheye_chart_has_four_sides_of_equal_width():
    around = np.radians(np.arange(0.5, 360))
    rays = np.c_[np.cos(around), np.sin(around), np.full(360, 0.45)]
    _, widths = np.unique(
        skysmith.load(first("dual_fisheye")).sample(rays) > 0.4, axis=0, return_counts=True
    )
    assert np.sort(widths)[-4:] == pytest.approx([90] * 4, abs=5)


def test_clouds_follow_their_alpha():
    red = skysmith.load(first("alpha_clouds"), convention="gl").faces[0][..., 0]
    assert np.corrcoef(red.ravel(), reader.read(first("alpha_clouds")).alpha.ravel())[0, 1] > 0.98


def test_no_margin_is_left_in_the_sky():
    assert (
        skysmith.load(first("cross_with_margin")).sample(random_directions(300_000)).min(1).max()
        < 0.85
    )
