import tracemalloc
from functools import cache

import numpy as np
import pytest

from skysmith import PROJECTIONS, Environment
from skysmith.core.formats.color import to_linear
from skysmith.core.formats.oiio import oiio
from skysmith.core.lighting import find_sun, without_sun
from skysmith.core.projections import texels
from support import samples
from support.light import SUN_COLOUR, glow, light_on, sunny, unit
from support.skies import flux, landscape, painted, random_directions, smooth

SOMEWHERE = unit([0.6, -0.5, 0.4])
AWKWARD = {"pole": (0, 0, 1), "seam": (-1, 0, 0), "corner": (1, 1, 1), "side": (0, -1, 0)}


def degrees_between(a, b):
    return np.degrees(np.arccos(min(unit(a) @ unit(b), 1)))


def lamp_light(sun, normals):
    """From an even disc, as a Sun lamp is."""
    offsets = random_directions(4000)
    offsets = unit(offsets - np.outer(offsets @ sun.direction, sun.direction))
    offsets *= np.sqrt(np.linspace(0, 1, len(offsets)))[:, None] * np.tan(sun.angle / 2)
    rays = unit(sun.direction + np.concatenate([offsets, -offsets]))
    return np.outer(np.maximum(normals @ rays.T, 0).mean(axis=1), sun.irradiance)


def subdivided(sky):
    """Brute force takes each texel for a point, which would make the sun too narrow."""
    return Environment(sky.projection, sky.linear().repeat(3, axis=1).repeat(3, axis=2))


def edge_on(sun, count):
    """Normals for which the sun is rising or setting: they feel its place and shape the most."""
    tilts = np.outer(np.linspace(-0.8, 0.4, count) * sun.angle, sun.direction)
    return unit(unit(np.cross(random_directions(count), sun.direction)) + tilts)


def split_and_whole(sky, sun, normals):
    split = light_on(subdivided(without_sun(sky, sun)), normals) + lamp_light(sun, normals)
    return split, light_on(subdivided(sky), normals)


def check_same_light(sky, sun):
    normals = random_directions(12)
    normals = normals[np.abs(normals @ sun.direction) > sun.angle]
    split, whole = split_and_whole(sky, sun, np.concatenate([edge_on(sun, 12), normals]))
    np.testing.assert_allclose(split[12:], whole[12:], rtol=0.02)
    # A glow or a square texel is no disc, and edge-on surfaces may have next to no other light.
    assert (np.abs(split - whole)[:12] < 0.001 * np.array(sun.irradiance)).all()


@cache
def plain(name):
    sky = painted(name, round(64 * PROJECTIONS[name].relative_size))
    return sky.linear(), texels.directions(sky.projection, sky.shape)


def with_sources(*sources, name="latlong"):
    """Each source is a direction, a deviation in degrees and a strength."""
    background, directions = plain(name)
    return Environment(name, background + sum(glow(directions, *source) for source in sources))


@pytest.mark.parametrize("place", AWKWARD)
@pytest.mark.parametrize("name", [n for n, p in PROJECTIONS.items() if p.is_full_sphere])
def test_any_map_with_the_sun_anywhere(name, place):
    sky = with_sources((AWKWARD[place], 1, 20), name=name)
    sun = find_sun(sky)
    assert degrees_between(sun.direction, AWKWARD[place]) < 0.3
    rest = without_sun(sky, sun)
    np.testing.assert_allclose(flux(rest) + sun.irradiance, flux(sky), rtol=1e-4)
    assert rest.linear().max() < sun.peak / 100


@pytest.mark.parametrize("name", ["latlong", "cube", "healpix"])
@pytest.mark.parametrize("seed", range(3))
def test_sky_and_lamp_light_any_surface_as_before(name, seed):
    random = np.random.default_rng(seed)
    towards, width = random.normal(size=3), random.uniform(0.6, 2)
    sky = with_sources((towards, width, random.uniform(2, 60)), name=name)
    check_same_light(sky, find_sun(sky))


@samples.needs_samples
def test_a_real_sunrise_lights_every_surface_as_before():
    pixels = oiio.ImageBuf(str(samples.FOLDER / "latlong/blender_sunrise/sunrise.exr")).get_pixels()
    sky = Environment("latlong", [pixels[..., :3]])
    sun = find_sun(sky)
    normals = np.concatenate([edge_on(sun, 24), np.eye(3), -np.eye(3)])
    split = light_on(without_sun(sky, sun), normals) + lamp_light(sun, normals)
    np.testing.assert_allclose(split, light_on(sky, normals), rtol=0.02)


@pytest.mark.parametrize("diameter", [2, 5])
def test_a_disc_is_measured(diameter):
    def sky(directions):
        is_sun = directions @ SOMEWHERE > np.cos(np.radians(diameter / 2))
        return smooth(directions) + is_sun[..., None] * 5000 * SUN_COLOUR

    sun = find_sun(painted("latlong", 512, sky))
    assert np.degrees(sun.angle) == pytest.approx(diameter, rel=0.05)
    assert sun.peak == pytest.approx(5000, abs=1)
    assert degrees_between(sun.direction, SOMEWHERE) < 0.1
    expected = 5000 * SUN_COLOUR * np.pi * np.radians(diameter / 2) ** 2
    np.testing.assert_allclose(sun.irradiance, expected, rtol=0.05)


def test_a_sun_behind_a_mirror_ball_stays_in_the_sky():
    """Texels at the rim are too long to place a lamp by."""
    assert find_sun(with_sources(((0, 1, 0), 3, 20), name="mirror_ball")) is None


def test_only_the_cone_is_clamped():
    sky = with_sources((SOMEWHERE, 1, 20), (-SOMEWHERE, 1, 1))
    before, sun = sky.linear(), find_sun(sky)
    is_inside = plain("latlong")[1] @ sun.direction >= np.cos(sun.cone)
    expected = np.where(is_inside[..., None], np.minimum(before, np.float32(sun.ceiling)), before)
    np.testing.assert_array_equal(without_sun(sky, sun).linear(), expected)
    np.testing.assert_array_equal(sky.linear(), before)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["latlong", "cube"])
def test_one_texel_is_found_and_its_interpolated_light_is_in_the_cone(name, seed):
    faces, directions = plain(name)[0].copy(), plain(name)[1]
    place = tuple(np.random.default_rng(seed).integers(faces.shape[:3]))
    faces[place] = 1e6
    sky = Environment(name, faces)
    sun = find_sun(sky)
    assert degrees_between(sun.direction, directions[place]) < 0.01
    rim = unit(np.cross(random_directions(200), sun.direction))
    assert sky.sample(sun.direction + rim * np.tan(sun.cone)).max() < 1


def test_a_brighter_glint_is_not_the_sun():
    faces = with_sources((SOMEWHERE, 2, 60)).linear()
    faces[0, 60, 20] = 1.2 * faces.max()
    assert degrees_between(find_sun(Environment("latlong", faces)).direction, SOMEWHERE) < 0.1


def test_a_reflection_in_water_is_no_rival():
    sky = with_sources(((1, 0, 0.2), 1, 20), ((1, 0, -0.2), 1, 10))
    assert degrees_between(find_sun(sky).direction, (1, 0, 0.2)) < 0.1


def test_paint_outside_a_disc_is_not_the_sun():
    faces = with_sources((SOMEWHERE, 1, 20), name="angular").linear()
    faces[0, :40, :30] = 1e6
    assert degrees_between(find_sun(Environment("angular", faces)).direction, SOMEWHERE) < 0.1


def test_a_partial_map():
    sky = sunny("dome", 128, SOMEWHERE)
    check_same_light(sky, find_sun(sky))


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_sources((SOMEWHERE, 15, 20)),
        lambda: with_sources((SOMEWHERE, 5, 200)),
        lambda: with_sources((SOMEWHERE, 0.5, 0.03)),
        lambda: with_sources((SOMEWHERE, 1, 20), ((-1, 0, 1), 1, 15)),
        lambda: painted("cube", 32, lambda d: 100 * landscape(d)),
        lambda: painted("cube", 32, lambda d: np.minimum(glow(d, SOMEWHERE), 1)),
        lambda: Environment("latlong", [np.eye(64, 128, 127, np.uint8)[..., None].repeat(3, 2)]),
        lambda: painted("latlong", 16, np.zeros_like),
        lambda: painted("latlong", 16, lambda d: -smooth(d)),
        lambda: Environment("cube", np.eye(6, 3, dtype=np.float32)[:, None, None] * 1e4),
    ],
    ids=[
        "overcast",
        "softbox",
        "faint",
        "lamps",
        "cloudy",
        "clipped",
        "integer",
        "black",
        "negative",
        "tiny",
    ],
)
def test_no_sun(make):
    assert find_sun(make()) is None


@pytest.mark.parametrize(
    "store",
    [
        lambda face: face.astype(np.float16),
        lambda face: face[::-1, ::-1].copy()[::-1, ::-1],
        lambda face: face.swapaxes(0, 1)[:, ::-1].copy()[:, ::-1].swapaxes(0, 1),
        lambda face: np.pad(face, ((3, 3), (5, 5), (0, 0)), constant_values=1e9)[3:-3, 5:-5],
    ],
    ids=["half", "turned", "transposed", "cell"],
)
def test_storage_makes_no_difference(store):
    sky = sunny("cube", 67, SOMEWHERE)
    sun, other = find_sun(sky), find_sun(Environment("cube", map(store, sky.faces)))
    np.testing.assert_allclose(other.direction, sun.direction, atol=1e-4)
    np.testing.assert_allclose(other.irradiance, sun.irradiance, rtol=1e-3)


def test_the_sun_is_in_rec709_whatever_the_sky_is_in():
    faces = with_sources((SOMEWHERE, 1, 20)).faces
    sky = Environment("latlong", faces, "acescg")
    sun = find_sun(sky)
    np.testing.assert_allclose(sun.irradiance, to_linear(20 * SUN_COLOUR, "acescg"), rtol=0.01)
    check_same_light(sky, sun)


def test_a_large_image_is_neither_copied_nor_widened():
    face = np.ones((2048, 4096, 3), np.float16)
    face[700:706, 1000:1006] = 60000
    sky = Environment("latlong", [face])
    tracemalloc.start()
    sun = find_sun(sky)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sun.peak == 60000 and most < face.nbytes / 8
