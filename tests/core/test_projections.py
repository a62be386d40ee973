import numpy as np
import pytest

from skysmith import PROJECTIONS, SkysmithError
from skysmith.core import projections
from skysmith.core.orientation import ORIENTATIONS
from skysmith.core.projections import texels
from support.skies import awkward_directions, random_directions

every_map = pytest.mark.parametrize("projection", PROJECTIONS.values(), ids=PROJECTIONS)


@every_map
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 2e-6), (np.float32, 2e-3)])
def test_directions_round_trip(projection, dtype, tolerance):
    directions = np.concatenate([random_directions(5000), awkward_directions()]).astype(dtype)
    face, s, t = projection.locate(*directions.T)
    assert s.dtype == t.dtype == dtype
    assert set(face) == set(range(projection.faces))
    seen = projection.covers(s, t)
    assert seen.all() if projection.is_full_sphere else 0.45 < seen.mean() < 0.55
    back = np.stack(projection.direction(face, s, t), axis=-1)
    assert back.dtype == dtype
    assert abs(back - directions)[seen].max() < tolerance


@every_map
def test_texels_round_trip(projection):
    random = np.random.default_rng(1)
    face, (s, t) = random.integers(projection.faces, size=3000), random.uniform(size=(2, 3000))
    inside = projection.covers(s, t)
    found = projection.locate(*projection.direction(face, s, t))
    for before, after in zip((face, s, t), found, strict=True):
        assert abs(before - after)[inside].max() < 1e-7


@every_map
def test_plain_numbers_work(projection):
    face, s, t = projection.locate(3, -2, 6)
    assert np.allclose(
        projection.direction(int(face), float(s), float(t)), np.array([3, -2, 6]) / 7
    )


@every_map
def test_only_the_mirror_ball_is_a_mirror_image(projection):
    face, s, t = np.arange(projection.faces), np.array(0.45), np.array(0.6)
    right, down = texels.tangents(projection, face, s, t)
    outwards = (np.cross(right, down) * np.stack(projection.direction(face, s, t), -1)).sum(-1)
    assert np.all((outwards < 0) == (projection.name == "mirror_ball"))


@every_map
@pytest.mark.parametrize("size", [3, 32, 300])
def test_solid_angles_add_up(projection, size):
    total = texels.solid_angles(projection, texels.shape_of(projection, size)).sum()
    sphere = 4 * np.pi if projection.is_full_sphere else 2 * np.pi
    ragged = projection.is_disc or projection.name == "octahedral"
    assert total * projection.faces == pytest.approx(sphere, rel=0.3 / size if ragged else 2e-5)


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("isocube", 1, 1.001),
        ("healpix", 1, 1.001),
        ("octahedral_equal_area", 1, 1.001),
        ("rhombic_dodecahedron", 1.3, 1.55),
        ("eac", 1.35, 1.42),
        ("cube", 4.9, 5.2),
    ],
)
def test_area_spread(name, least, most):
    areas = texels.solid_angles(PROJECTIONS[name], (64, 64))
    assert least <= areas.max() / areas.min() <= most


def test_healpix_cells_are_the_standard_ones():
    reference = pytest.importorskip("astropy_healpix")
    units = pytest.importorskip("astropy.units")
    x, y, z = random_directions(50_000).T
    face, s, t = PROJECTIONS["healpix"].locate(x, y, z)
    column, row = (s * 64).astype(int), (t * 64).astype(int)
    nested = sum(
        (column >> bit & 1) << 2 * bit | (row >> bit & 1) << 2 * bit + 1 for bit in range(6)
    )
    angles = np.arctan2(y, x) * units.rad, np.arcsin(z) * units.rad
    assert (face * 64**2 + nested == reference.lonlat_to_healpix(*angles, 64, order="nested")).all()


def test_blender_reads_these_maps_the_same_way():
    x, y, z = random_directions(1000).T
    _, s, t = PROJECTIONS["latlong"].locate(x, y, z)
    assert np.allclose((s, 1 - t), (0.5 - np.arctan2(y, x) / 2 / np.pi, 0.5 + np.arcsin(z) / np.pi))
    _, s, t = PROJECTIONS["mirror_ball"].locate(x, y, z)
    k = np.sqrt(2 * (1 - y))
    assert np.allclose((s, 1 - t), (0.5 + x / 2 / k, 0.5 + z / 2 / k))


def test_a_lens_takes_a_field_of_view():
    edge = projections.find("fisheye", 120).direction(0, 1, 0.5)
    assert np.allclose(edge, (0.5, -np.sqrt(0.75), 0))
    with pytest.raises(SkysmithError, match="field of view"):
        projections.find("dome", 400)


def test_turns_compose_and_undo():
    image = np.arange(6).reshape(2, 3)
    for first in ORIENTATIONS:
        assert np.array_equal(first.undo(first.apply(image)), image)
        for second in ORIENTATIONS:
            assert np.array_equal(first.then(second).apply(image), second.apply(first.apply(image)))
