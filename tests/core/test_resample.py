import threading

import numpy as np
import pytest

from skysmith import PROJECTIONS, Environment, SkysmithError
from skysmith.core import parallel, resample
from skysmith.core.formats.color import encode
from skysmith.core.orientation import ORIENTATIONS
from skysmith.core.projections import texels
from support.skies import awkward_directions, flux, painted, random_directions, smooth

WHOLE = [name for name, projection in PROJECTIONS.items() if projection.is_full_sphere]
SQUARE = [name for name in WHOLE if not PROJECTIONS[name].is_disc]


def error(environment, sky=smooth):
    projection = environment.projection
    truth = sky(texels.directions(projection, environment.shape))
    inside = texels.solid_angles(projection, environment.shape) > 0
    return abs(environment.linear() - truth)[:, inside].max()


@pytest.mark.parametrize("name", SQUARE)
def test_sampling_has_no_seams(name):
    directions = np.concatenate([random_directions(40_000), awkward_directions()])
    sky = painted(name, round(64 * PROJECTIONS[name].relative_size))
    assert abs(sky.sample(directions) - smooth(directions)).max() < 0.012


@pytest.mark.parametrize("target", PROJECTIONS)
@pytest.mark.parametrize("source", SQUARE)
def test_every_pair_of_maps(source, target):
    sky = painted(source, round(48 * PROJECTIONS[source].relative_size))
    assert error(sky.convert(target)) < 0.02


@pytest.mark.parametrize("seed", range(30))
def test_shared_look_ups_equal_plain_ones(seed):
    """Odd sizes, turned views and rotations all change which symmetries hold."""
    random = np.random.default_rng(seed)
    source, target = (PROJECTIONS[name] for name in random.choice(list(PROJECTIONS), 2))
    size, rotation = int(random.integers(1, 70)), random.choice([0, 45, 90, 33.3])
    noise = random.uniform(size=(source.faces, size * source.aspect, size, 3)).astype(np.float32)
    sky = Environment(source, [np.rot90(face) for face in noise])
    result = sky.convert(
        target,
        int(size * target.relative_size / source.relative_size) + 40 + seed % 2,
        rotation=rotation,
    )
    x, y, z = np.moveaxis(texels.directions(target, result.shape), -1, 0)
    turned = (x + 1j * y) * np.exp(-1j * np.radians(rotation))
    s, t = texels.centres(result.shape[1]), texels.centres(result.shape[0])[:, None]
    is_used = target.covers(s, t)
    directions = np.stack([turned.real, turned.imag, z], axis=-1)[:, is_used]
    found = result.linear()[:, is_used]
    differs = abs(found - sky.sample(directions)).max(axis=-1) > 0.002
    # A texel exactly on a seam of noise may take either side, but nothing else.
    around = sky.sample(directions[differs][:, None] + 1e-5 * random_directions(400))
    assert (abs(around - found[differs][:, None]).max(axis=-1).min(axis=-1) < 0.01).all()


def test_rotation_is_anticlockwise_from_above():
    turned = painted("latlong", 64).convert("cube", rotation=90)
    assert np.allclose(turned.sample([0, 1, 0]), smooth(np.array([1, 0, 0])), atol=0.005)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float16])
def test_narrow_types_stay_narrow(dtype):
    sky = Environment("latlong", [encode(painted("latlong", 96).faces[0], "linear", dtype)])
    cube = sky.convert("cube")
    assert cube.faces[0].dtype == dtype
    assert error(cube) < 0.01


@pytest.mark.parametrize("size", [1, 7, 32, 50])
def test_shrinking_averages_light(size):
    board = np.indices((400, 800)).sum(axis=0) % 2 * 255
    sky = Environment("latlong", [np.stack([board.astype(np.uint8)] * 3, axis=-1)])
    assert abs(sky.convert("cube", size).linear() - 0.5).max() < 0.01


@pytest.mark.parametrize("target", SQUARE)
@pytest.mark.parametrize("detail", [1, 16, 64, 150, 400])
def test_a_one_texel_sun_keeps_its_energy(target, detail):
    pixels = painted("latlong", 128).faces[0]
    random = np.random.default_rng(detail)
    pixels[random.integers(128), random.integers(256)] = (9e5, 7e5, 4e5)
    sky = Environment("latlong", [pixels])
    result = sky.convert(
        target, int(np.ceil(detail * PROJECTIONS[target].relative_size)), rotation=5
    )
    assert flux(result) == pytest.approx(flux(sky), rel=0.003)


def test_what_a_lens_does_not_see_is_black():
    sky = painted("dome", 64).convert("latlong")
    assert not sky.faces[0][sky.size // 2 :].any()
    assert np.allclose(
        sky.sample([0.3, 0.4, 0.866]), smooth(np.array([0.3, 0.4, 0.866])), atol=0.01
    )


def test_a_listener_can_cancel_and_no_thread_remains():
    def stop(_stage, _done):
        raise KeyboardInterrupt

    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt), parallel.listening(stop):
        painted("latlong", 32).convert("cube", 700).linear()
    assert threading.active_count() == threads


@pytest.mark.parametrize("size", [0, -4, 10**6])
def test_sizes_out_of_range_are_refused(size):
    with pytest.raises(SkysmithError, match="out of range"):
        painted("cube", 4).convert("latlong", size)


def test_pitch_raises_the_front_and_roll_lowers_the_right():
    sky, (sine, cosine) = painted("cube", 48), (0.5, 0.75**0.5)
    raised = sky.convert("latlong", pitch=30, rotation=90).sample((0, cosine, sine))
    assert raised == pytest.approx(sky.sample((1, 0, 0)), abs=0.003)
    rolled = sky.convert("cube", roll=30).sample((0, -cosine, -sine))
    assert rolled == pytest.approx(sky.sample((0, -1, 0)), abs=0.003)


@pytest.mark.parametrize("seed", range(12))
def test_bytes_blend_as_floats_do(seed):
    random = np.random.default_rng(seed)
    source, target = (PROJECTIONS[name] for name in random.choice(list(PROJECTIONS), 2))
    noise = random.integers(256, size=(source.faces, 30, 30 * source.aspect, 3), dtype=np.uint8)
    whole, exact = (
        np.array(Environment(source, faces, "linear").convert(target, 150, rotation=7).faces)
        for faces in (noise, noise.astype(np.float32))
    )
    errors = whole - exact
    # Rounding alone gives 0.5 and 0.29. Between black and white, the weights can add two more.
    assert abs(errors).max() < 2.5 and errors.std() < 0.4 and abs(errors.mean()) < 0.02
    white = Environment("cube", np.full((6, 9, 9, 3), 255, np.uint8)).convert("latlong", 90)
    assert white.faces[0].min() == 255


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_a_turned_band_is_part_of_the_turned_face(monkeypatch, orientation):
    monkeypatch.setattr("skysmith.core.resample.plan.TILE", 8)
    pixels = painted("latlong", 64).faces[0]
    pixels[20, 70] = 1e6
    sky = Environment("latlong", [pixels])
    whole, lazy = sky.convert("cube", 37).faces, sky.convert("cube", 37)
    bands = [lazy.band({4: orientation, 2: orientation}, rows) for rows in resample.bands(37, 4)]
    assert len(bands) == 4
    for face in (2, 4):
        joined = np.vstack([band[face] for band in bands])
        assert np.array_equal(joined, orientation.apply(whole[face]))


def test_pixels_may_be_any_view_of_an_array():
    rgba = np.random.default_rng(0).uniform(size=(32, 64, 4)).astype(np.float32)
    row = np.broadcast_to(rgba[:1, :, :3], (32, 64, 3))
    for view in (rgba[..., :3], rgba[::-1, ::-1, 1:], rgba[..., 2::-1], row):
        found, wanted = (Environment("latlong", [one]).convert("cube") for one in (view, +view))
        assert np.array_equal(found.faces, wanted.faces)
