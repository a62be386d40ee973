import numpy as np
import pytest

from skysmith.core.lighting.painted_sun import find_painted_sun
from support.skies import landscape, painted, random_directions, smooth, with_painted_sun


@pytest.mark.parametrize("seed", range(8))
def test_a_painted_sun_is_found_among_clouds(seed):
    towards = random_directions(1, seed)[0]
    towards[2] = abs(towards[2]) + 0.15
    towards /= np.linalg.norm(towards)
    sun = find_painted_sun(painted("cube", 64, with_painted_sun(towards, 0.03 + seed / 50, seed)))
    assert np.degrees(np.arccos(sun.direction @ towards)) < 2
    assert sun.irradiance[0] >= sun.irradiance[2] > 0


@pytest.mark.parametrize("seed", range(8))
def test_clouds_are_no_sun(seed):
    assert find_painted_sun(painted("cube", 64, lambda d: landscape(d, seed))) is None


@pytest.mark.parametrize(
    "sky",
    [
        smooth,
        np.ones_like,
        np.zeros_like,
        lambda d: np.clip(d[..., 2:], 0, 1).repeat(3, -1),
        lambda d: np.maximum(*(with_painted_sun((x, 0, 0.6))(d) for x in (0.8, -0.8))),
    ],
    ids=["waves", "white", "black", "overcast", "two lamps"],
)
def test_other_bright_skies_have_none(sky):
    assert find_painted_sun(painted("cube", 32, sky)) is None
