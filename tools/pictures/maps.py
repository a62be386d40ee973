"""Each map's texel grid on a globe, for docs/maps.md."""

from pathlib import Path

import numpy as np

from skysmith.core import compare
from skysmith.core.arrays import Array
from skysmith.core.formats.oiio import oiio
from skysmith.core.projections import PROJECTIONS, Projection, texels

SIZE, OVERSAMPLING, TEXELS = 176, 4, 6 * 8**2
VIEWER = np.array([0.72, 0.42, 0.55])
# For texels of half the mean area, of the mean, and of twice the mean.
TINTS = np.array([(90, 150, 225), (240, 240, 235), (240, 140, 70)])
LINE, SEAM = (125, 125, 125), (20, 20, 20)


def globe() -> tuple[Array, Array]:
    """The direction under each sample of the picture, and whether the sample is on the globe."""
    ahead = VIEWER / np.linalg.norm(VIEWER)
    right = np.cross((0, 0, 1), ahead)
    right /= np.linalg.norm(right)
    u, v = np.meshgrid(*[2 * texels.centres(SIZE * OVERSAMPLING) - 1] * 2)
    depth = np.sqrt(np.maximum(1 - u * u - v * v, 0))
    directions = np.stack([u, v, depth], axis=-1) @ [right, np.cross(right, ahead), ahead]
    return directions, depth > 0


def borders(labels: Array, width: int) -> Array:
    shifts = ((step, axis) for step in (-width, width) for axis in (0, 1))
    return np.any([labels != np.roll(labels, step, axis) for step, axis in shifts], axis=0)


def draw(projection: Projection) -> Array:
    directions, is_globe = globe()
    height, width = texels.shape_of(projection, compare.size_for(projection, TEXELS))
    face, s, t = projection.locate(*np.moveaxis(directions, -1, 0))
    row, column = np.minimum(t * height, height - 1) // 1, np.minimum(s * width, width - 1) // 1
    density = np.linalg.norm(np.cross(*texels.tangents(projection, face, s, t)), axis=-1)
    mean = 4 * np.pi / projection.faces / (np.pi / 4 if projection.is_disc else 1)
    # In steps, which read as contours and keep the files small.
    stops = np.rint(5 * np.log2(np.maximum(density / mean, 0.5))) / 5
    colours = np.stack([np.interp(stops, (-1, 0, 1), channel) for channel in TINTS.T], axis=-1)
    colours[borders((face * height + row) * width + column, 1)] = LINE
    colours[borders(np.where(is_globe, face, -1), 3)] = SEAM
    samples = np.dstack([colours, 255 * is_globe])
    pixels = samples.reshape(SIZE, OVERSAMPLING, SIZE, OVERSAMPLING, 4).mean(axis=(1, 3))
    return np.rint(pixels).astype(np.uint8)


def write(path: Path, pixels: Array) -> None:
    spec = oiio.ImageSpec(SIZE, SIZE, 4, "uint8")
    spec.attribute("oiio:UnassociatedAlpha", 1)
    output = oiio.ImageOutput.create(str(path))
    if not (output.open(str(path), spec) and output.write_image(pixels) and output.close()):
        raise OSError(output.geterror())


def draw_all(folder: Path) -> None:
    for name, projection in PROJECTIONS.items():
        if projection.is_full_sphere:
            write(folder / f"map_{name}.png", draw(projection))
