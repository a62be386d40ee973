from functools import partial

import numpy as np
import pytest

from skysmith import PROJECTIONS, Environment, SkysmithError
from skysmith.core.lighting import irradiance, prefilter, roughnesses
from skysmith.core.projections import texels
from support.light import ggx_weight, integrate, light_on, sunny
from support.skies import flux, landscape, painted


def probes(cube, count):
    """The directions and colours of the brightest, the darkest and some random texels."""
    colours = cube.linear().reshape(-1, 3)
    order = np.argsort(colours.sum(axis=1))
    chosen = np.unique(
        [*order[-count:], *order[:2], *np.random.default_rng(0).choice(order, count)]
    )
    return texels.directions(cube.projection, cube.shape).reshape(-1, 3)[chosen], colours[chosen]


def with_lamps(sky, count, brightness):
    """Single texels of pure red, green or blue: the worst case for grouping lights."""
    faces, random = sky.linear(), np.random.default_rng(count)
    places = tuple(random.integers(length, size=count) for length in faces.shape)
    faces[places] = brightness * random.random(count)
    return Environment(sky.projection, faces)


@pytest.mark.parametrize(
    ("size", "make"),
    [
        (128, lambda: sunny("latlong", 192, (1, 0.6, 0.9), degrees=0.5, strength=200)),
        (32, lambda: with_lamps(painted("cube", 64, landscape), 1, 1e7)),
        (32, lambda: with_lamps(painted("isocube", 64, landscape), 300, 1e3)),
        (16, lambda: sunny("mirror_ball", 128, (0.2, 1, 0), degrees=3)),
    ],
    ids=["sun", "one texel", "lamps", "rim of a ball"],
)
def test_every_mip_equals_brute_force(size, make):
    sky = make()
    chain = prefilter(sky, size)
    assert [level.size for level in chain] == [size >> n for n in range(size.bit_length())]
    np.testing.assert_allclose(flux(chain[0]), flux(sky), rtol=0.005)
    for number, level in enumerate(chain[1:], 1):
        normals, found = probes(level, 16)
        alpha = (number / (len(chain) - 1)) ** 2
        light, total = integrate(sky, normals, partial(ggx_weight, alpha=alpha))
        np.testing.assert_allclose(found, light / total, rtol=0.02)


def test_irradiance_equals_brute_force_on_the_dark_side_too():
    sky = sunny("latlong", 128, (1, 0.3, 0.2), strength=500)
    cube = irradiance(sky, 6)
    normals = texels.directions(cube.projection, cube.shape).reshape(-1, 3)
    expected = light_on(sky, normals) / np.pi
    np.testing.assert_allclose(cube.linear().reshape(-1, 3), expected, rtol=0.01)


@pytest.mark.parametrize("size", [1, 2, 12])
@pytest.mark.parametrize("level", [0, 255])
def test_white_stays_white_and_black_black(size, level):
    sky = Environment("latlong", [np.full((4, 8, 3), level, np.uint8)])
    cubes = [*prefilter(sky, size), irradiance(sky, size)]
    assert len(cubes) == len(roughnesses(size)) + 1
    for cube in cubes:
        assert cube.projection == PROJECTIONS["cube"] and cube.dtype == np.float32
        np.testing.assert_allclose(cube.linear(), level / 255, rtol=1e-4)


def test_what_a_lens_does_not_see_is_black():
    right, _, up, down, *_ = irradiance(painted("dome", 64, np.ones_like), 1).linear()[:, 0, 0, 0]
    np.testing.assert_allclose([up, right, down], [1, 0.5, 0], atol=0.01)


@pytest.mark.parametrize("function", [prefilter, irradiance])
@pytest.mark.parametrize("size", [0, -4, 10**6])
def test_sizes_out_of_range_are_refused(function, size):
    with pytest.raises(SkysmithError, match=f"not {size}"):
        function(painted("cube", 2), size)
