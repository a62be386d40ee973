import numpy as np
import pytest

import skysmith
from skysmith.core.colour import recode
from skysmith.core.formats.oiio import oiio
from support.files import GL, write
from support.skies import painted, random_directions, smooth

BLACK, WHITE, MAGENTA = (0, 0, 0), (255, 255, 255), (255, 0, 255)
HINTS = {"layout": "cross_horizontal", "convention": "gl"}


def cross(faces, filler):
    cells = dict(zip(GL, faces, strict=True)) | {".": np.full_like(faces[0], filler)}
    return np.vstack([np.hstack([cells[name] for name in row]) for row in (".U..", "LFRB", ".D..")])


# An unscaled JPEG smears only colour. Beside black or white it rings instead, and that stays.
@pytest.mark.parametrize(
    ("filler", "scale", "suffix"),
    [
        (MAGENTA, 1, "jpg"),
        (BLACK, 2, "png"),
        (MAGENTA, 2, "png"),
        (BLACK, 4, "jpg"),
        (WHITE, 4, "jpg"),
    ],
)
def test_smeared_filler_leaves_no_seam(tmp_path, filler, scale, suffix):
    faces = [recode(face, "linear", np.uint8) for face in painted("cube", 100).faces]
    size = oiio.ROI(0, 400 * scale, 0, 300 * scale, 0, 1, 0, 3)
    resized = oiio.ImageBufAlgo.resize(
        oiio.ImageBuf(cross(faces, filler)), "cubic" if scale > 1 else "box", roi=size
    )
    path = write(tmp_path / f"a.{suffix}", resized.get_pixels("uint8"), compression="jpeg:90")
    directions = random_directions(100_000)
    assert abs(skysmith.load(path).sample(directions) - smooth(directions)).max() < 0.1


@pytest.mark.parametrize("seed", range(30))
def test_a_clean_cross_stays_texel_for_texel(tmp_path, seed):
    random = np.random.default_rng(seed)
    size = random.choice([8, 16, 33, 64])
    faces = random.integers(256, size=(6, size, size, 3), dtype=np.uint8)
    if seed % 3 == 0:  # A chart: flat faces in frames.
        faces[:] = faces[:, :1, :1]
        faces[:, [0, -1]] = faces[:, :, [0, -1]] = 0
    loaded = skysmith.load(write(tmp_path / "a.png", cross(faces, 0)), **HINTS)
    assert np.array_equal(loaded.faces, faces)
