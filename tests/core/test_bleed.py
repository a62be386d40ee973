import numpy as np
import pytest

import skysmith
from skysmith.core.formats.color import encode
from skysmith.core.formats.oiio import oiio
from support.files import arranged, write
from support.skies import painted, random_directions, smooth

BLACK, WHITE, MAGENTA = (0, 0, 0), (255, 255, 255), (255, 0, 255)
CROSS = ".U../LFRB/.D.."
SHEETS = {CROSS: "cross_horizontal", "RLUDFB": "strip_horizontal", "RLU/DFB": "grid_3x2"}


# An unscaled JPEG smears only colour. Beside black or white it rings instead, and that stays.
@pytest.mark.parametrize(
    ("rows", "filler", "scale", "suffix"),
    [
        (CROSS, MAGENTA, 1, "jpg"),
        (CROSS, BLACK, 2, "png"),
        (CROSS, MAGENTA, 2, "png"),
        (CROSS, BLACK, 4, "jpg"),
        (CROSS, WHITE, 4, "jpg"),
        ("RLUDFB", 0, 2, "png"),
        ("RLU/DFB", 0, 4, "jpg"),
    ],
)
def test_a_smeared_sheet_leaves_no_seam(tmp_path, rows, filler, scale, suffix):
    faces = [encode(face, "linear", np.uint8) for face in painted("cube", 100).faces]
    sheet = arranged(faces, rows, filler)
    size = oiio.ROI(0, sheet.shape[1] * scale, 0, sheet.shape[0] * scale, 0, 1, 0, 3)
    kernel = "cubic" if scale > 1 else "box"
    resized = oiio.ImageBufAlgo.resize(oiio.ImageBuf(sheet), kernel, roi=size).get_pixels("uint8")
    path = write(tmp_path / f"a.{suffix}", resized, compression="jpeg:90")
    directions = random_directions(100_000)
    assert abs(skysmith.load(path).sample(directions) - smooth(directions)).max() < 0.1


@pytest.mark.parametrize("rows", SHEETS)
@pytest.mark.parametrize("seed", range(15))
def test_a_clean_sheet_stays_texel_for_texel(tmp_path, seed, rows):
    random = np.random.default_rng(seed)
    size = random.choice([8, 16, 33, 64])
    faces = random.integers(256, size=(6, size, size, 3), dtype=np.uint8)
    if seed % 3 == 0:  # A chart: flat faces in frames.
        faces[:] = faces[:, :1, :1]
        faces[:, [0, -1]] = faces[:, :, [0, -1]] = 0
    path = write(tmp_path / "a.png", arranged(faces, rows))
    assert np.array_equal(skysmith.load(path, layout=SHEETS[rows], convention="gl").faces, faces)


def test_bleed_removal_is_told_can_be_switched_off_and_spares_our_own_files(tmp_path):
    faces = np.array([encode(face, "linear", np.uint8) for face in painted("cube", 64).faces])
    faces[2:4, :, [0, -1]] //= 2
    faces[[0, 1, 5], 0] //= 2
    faces[[0, 1, 5], -1] //= 2
    path, reading = write(tmp_path / "a.png", arranged(faces, CROSS)), {"layout": SHEETS[CROSS]}
    with pytest.warns(skysmith.SkysmithWarning, match="bled into"):
        assert not np.array_equal(skysmith.load(path, **reading).faces, faces)
    kept = skysmith.load(path, **reading, remove_bleed=False)
    assert np.array_equal(kept.faces, faces)
    (own,) = kept.save(tmp_path / "own.png", SHEETS[CROSS])
    assert np.array_equal(skysmith.load(own).faces, faces) and not skysmith.detect(own).notes
