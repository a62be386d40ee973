"""Makes up the parts of a sky that its files lack."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, quantize
from ..errors import SkysmithError
from ..formats.image import MAX_PIXELS
from ..layouts import Region
from ..projections import CUBE, cylinder, texels
from ..resample import Source, border_of, fit
from ..resample.source import addressable

COARSE = 64


def missing_face(faces: Sequence[Array], number: int) -> Array:
    """A face that meets its four neighbours exactly, and blurs their edges towards its middle."""
    size, dtype = len(faces[0]), faces[0].dtype
    top, right, bottom, left = border_of(Source(CUBE, [*map(addressable, faces)]), number, 1)
    edges = [top[0, 1:-1], bottom[0, 1:-1], left[:, 0], right[:, 0]]
    # Each point takes the mean of the rim, weighted steeply by nearness.
    along, ends = texels.centres(COARSE, np.float32), np.zeros(COARSE, np.float32)
    s, t = np.r_[along, along, ends, ends + 1], np.r_[ends, ends + 1, along, along]
    weights = ((along[:, None, None] - t) ** 2 + (along[:, None] - s) ** 2) ** -1.5
    rim = np.concatenate([fit(edge[None].astype(np.float32), (1, COARSE))[0] for edge in edges])
    face = fit(weights @ rim / weights.sum(axis=-1, keepdims=True), (size, size))
    depth = max(size // COARSE, 1)
    fade = np.linspace(1, 0, depth, endpoint=False, dtype=np.float32)[:, None, None]
    turned = face.swapaxes(0, 1)
    for edge, view in zip(edges, (face, face[::-1], turned, turned[::-1]), strict=True):
        view[:depth] += (edge - view[:depth]) * fade
    return quantize(face, dtype)


def from_cylinder(pixels: Array, span: Region) -> Array:
    """The same part of the sphere, with a lat-long's rows."""
    left, top, right, bottom = span
    count = max(round(pixels.shape[1] / (right - left) * (bottom - top) / 2), 1)
    first, last = cylinder.height(np.array([top, bottom]))
    cuts = (cylinder.height(np.linspace(top, bottom, count + 1)) - first) / (last - first)
    rows = []
    for start, end in zip(cuts[:-1] * len(pixels), cuts[1:] * len(pixels), strict=True):
        # A box at least one row tall: an average where rows shrink, and linear where they grow.
        half, middle = max(end - start, 1) / 2, (start + end) / 2
        lines = np.arange(max(int(middle - half), 0), min(int(middle + half) + 1, len(pixels)) + 1)
        weights = np.diff(np.clip(lines, middle - half, middle + half)).astype(np.float32)
        row = np.tensordot(weights / weights.sum(), pixels[lines[0] : lines[-1]], 1)
        rows.append(quantize(row, pixels.dtype))
    return np.stack(rows)


def whole_panorama(part: Array, span: Region) -> Array:
    """What was not photographed takes the average colour of the nearest row."""
    left, top, right, bottom = span
    height, width = round(part.shape[0] / (bottom - top)), round(part.shape[1] / (right - left))
    if height * width > MAX_PIXELS:
        raise SkysmithError(
            f"The whole panorama would be {width} x {height} pixels, past the limit of "
            f"{MAX_PIXELS:,}. Use a smaller image."
        )
    first = min(round(top * height), height - len(part))
    means = part.mean(axis=1, dtype=np.float32, keepdims=True).astype(part.dtype)
    rows = np.pad(means, ((first, height - first - len(part)), (0, 0), (0, 0)), "edge")
    whole = rows.repeat(width, axis=1)
    whole[first : first + len(part), (np.arange(part.shape[1]) + round(left * width)) % width] = (
        part
    )
    return whole
