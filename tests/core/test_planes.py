import numpy as np
import pytest

from skysmith.core.formats import decoder, planes, reader
from support.files import write


@pytest.mark.parametrize("seed", range(12))
def test_blank_parts_read_back_as_they_were(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(planes, "SPARSE_BYTES", 0)
    monkeypatch.setattr(decoder, "BAND_PIXELS", 1)
    random = np.random.default_rng(seed)
    name, dtype, white = [("a.png", np.uint8, 255), ("a.exr", np.float16, 1)][seed % 2]
    pixels = np.zeros((1100, random.integers(12, 60), 4), dtype)
    pixels[..., 3] = white
    for _ in range(seed):
        pixels[tuple(random.integers(pixels.shape))] = white / 2
    image = reader.read(write(tmp_path / name, pixels))
    assert np.array_equal(np.dstack([image.pixels, image.alpha]), pixels)
    assert image.pixels.flags.writeable
    assert any(image.alpha.strides[:2]) == (pixels[..., 3] != white).any()
