"""What happens to pictures between the camera and somebody's repository."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.random import Generator

from skysmith.core.arrays import Array
from skysmith.core.formats import reader
from skysmith.core.formats.writer import ImageWriter
from skysmith.core.resample import fit


def saved(random: Generator, pixels: Array) -> Array:
    """Perhaps resized a little, and perhaps a JPEG."""
    if random.uniform() < 0.2:
        scale = random.uniform(0.6, 1)
        pixels = fit(pixels, tuple(max(round(n * scale), 1) for n in pixels.shape[:2]))
    if random.uniform() < 0.55:
        return pixels
    with tempfile.TemporaryDirectory() as folder:
        path, quality = Path(folder, "a.jpg"), f"jpeg:{random.integers(55, 96)}"
        with ImageWriter(path, pixels.shape[:2], np.uint8, compression=quality) as writer:
            writer.write([pixels])
        return reader.read(path).pixels


def filler(random: Generator) -> Array:
    colors = (np.zeros(3), np.full(3, 255), np.full(3, 128), random.integers(256, size=3))
    return colors[random.choice(4, p=(0.55, 0.27, 0.06, 0.12))].astype(np.uint8)


def sign(random: Generator, pixels: Array) -> None:
    """Writes a credit somewhere in a view."""
    height, width = pixels.shape[:2]
    top, left = random.integers(height * 3 // 4 + 1), random.integers(width // 2 + 1)
    patch = pixels[top : top + height // 8, left : left + width // 2]
    patch[random.uniform(size=patch.shape[:2]) < 0.4] = random.choice([0, 255])


def blurred(pixels: Array, factor: int) -> Array:
    height, width = pixels.shape[:2]
    return fit(fit(pixels, (height // factor, width // factor)), (height, width))


def stretched(pixels: Array, height: int, width: int) -> Array:
    rows, columns = (
        np.arange(new) * old // new for new, old in zip((height, width), pixels.shape, strict=False)
    )
    return pixels[rows][:, columns]


def framed(random: Generator, pixels: Array, color: Array, most: float) -> tuple[Array, tuple]:
    """With uneven margins, and the crop that takes them off again."""
    height, width = pixels.shape[:2]
    left, right, top, bottom = (random.uniform(0, most, 4) * (width, width, height, height)).astype(
        int
    )
    if random.integers(2):
        right, bottom = left, top
    return _placed(pixels, color, left, top, right, bottom)


def squared(random: Generator, pixels: Array, color: Array) -> tuple[Array, tuple]:
    """The same on a square, as engines that want powers of two have it."""
    spare = max(pixels.shape[:2]) - np.array(pixels.shape[1::-1])
    before = spare * random.integers(3) // 2
    return _placed(pixels, color, *before, *spare - before)


def _placed(
    pixels: Array, color: Array, left: int, top: int, right: int, bottom: int
) -> tuple[Array, tuple]:
    height, width = pixels.shape[:2]
    sheet = np.empty((top + height + bottom, left + width + right, 3), np.uint8)
    sheet[:] = color
    sheet[top : top + height, left : left + width] = pixels
    return sheet, tuple(
        np.array([left, top, left + width, top + height]) / (sheet.shape[1::-1] * 2)
    )
