import pytest

import skysmith
from skysmith.core.formats import reader
from support.samples import FOLDER, INDEX, RIGHT, difference, needs_samples

pytestmark = needs_samples
# Flat charts have no seams to go by.
CHART_CONVENTIONS = {"py360_FRBLUD": "py360convert", "gl_negz_upright": "upright_back"}
LINEAR_PNG = "grid_3x2/eac_labels/OutputER.png"


@pytest.mark.parametrize("entry", [e for e in INDEX if "expected" in e], ids=lambda e: e["path"])
def test_real_files_load_the_right_way_round(entry):
    convention = CHART_CONVENTIONS.get(entry["convention"]) if entry["test_chart"] else None
    # Its expected picture leaves out its linear ICC profile, which the next test shows to be true.
    colorspace = "srgb" if entry["path"] == LINEAR_PNG else None
    assert difference(entry, convention=convention, colorspace=colorspace) < RIGHT


def test_a_linear_profile_gives_the_colours_of_the_picture_that_it_was_made_from():
    twins = LINEAR_PNG, "latlong/eac_labels_source/EquiRectImage.png"
    made, source = (skysmith.load(FOLDER / path).sample((1, 0, 0.7)) for path in twins)
    assert made == pytest.approx(source, rel=0.06)


def test_a_texture_array_is_no_sky():
    with pytest.raises(skysmith.SkysmithError, match="not look like"):
        skysmith.load(FOLDER / "other/not_an_environment_dds/2d_array.dds")


def by_aspect_alone(width, height):
    """Unity's rule."""
    is_wide, shape = width >= height, min(width, height) / max(width, height)
    kinds = {
        "strip": 1 / 6,
        "cross": 3 / 4,
        "latlong": 1 / 1.85 if is_wide else 9,
        "mirror_ball": 1,
    }
    kind = min(kinds, key=lambda name: abs(kinds[name] - shape))
    return (
        f"{kind}_{'horizontal' if is_wide else 'vertical'}" if kind in ("strip", "cross") else kind
    )


def is_right(entry, **hints):
    try:
        return difference(entry, **hints) < RIGHT
    except skysmith.SkysmithError:
        return False


def test_the_score_beside_the_aspect_rule():
    entries = [entry for entry in INDEX if "expected" in entry and not entry["test_chart"]]
    theirs = 0
    for entry in entries:
        layout = by_aspect_alone(*reader.read(FOLDER / entry["path"]).pixels.shape[1::-1])
        # The rule looks at one file and takes all of it, with its faces in the usual order.
        theirs += is_right(entry, layout=layout, convention="gl", crop=(0, 0, 1 - 1e-9, 1))
    ours = sum(map(is_right, entries))
    print(
        f"Of {len(entries)} real skies, Skysmith reads {ours} right and the aspect rule {theirs}."
    )
    assert theirs < ours == len(entries)


@pytest.mark.parametrize(
    ("path", "layout"),
    [
        ("mirror_ball/ogre_spheremap/spheremap.png", "mirror_ball"),
        ("octahedral/oem_sky/T_OutputExample.jpg", "octahedral"),
        ("other/fisheye_forward/hemi.tif", "fisheye"),
    ],
)
def test_square_maps_are_told_apart(path, layout):
    assert skysmith.detect(FOLDER / path).layout == layout


def test_a_small_ball_in_a_photograph_is_not_taken_for_a_grid():
    with pytest.raises(skysmith.SkysmithError, match="not look like"):
        skysmith.load(FOLDER / "mirror_ball/frostkiwi_gene_miller/gene_miller.jpg")
