"""An analytic sky, files that hold it, and how far a result is from it."""

from pathlib import Path

import numpy as np

import skysmith
from skysmith.core.arrays import Array
from skysmith.core.formats import reader
from skysmith.core.formats.color import encode, to_linear
from skysmith.core.formats.writer import ImageWriter
from skysmith.core.layouts import CONVENTIONS, LAYOUTS
from skysmith.core.projections import texels

# Waves from whole-sky gradients down to about 25 pixels of an 8K lat-long.
WAVES = np.random.default_rng(1).normal(size=(3, 12)) * np.geomspace(1, 200, 12)
TINTS = np.random.default_rng(2).uniform(0.02, 0.045, (12, 3))


def light(x: Array, y: Array, z: Array) -> Array:
    phases = np.stack([x, y, z], axis=-1).astype(np.float32) @ WAVES.astype(np.float32)
    return 0.45 + np.sin(phases) @ TINTS.astype(np.float32)


def file(
    folder: Path,
    layout: str,
    size: int,
    extension: str,
    convention: str = "gl",
    is_half: bool = False,
) -> Path:
    """The sky as another program would write it, with no note of its layout."""
    grid = LAYOUTS[layout]
    path = folder / f"{size}-{grid.columns}x{grid.rows}-{convention}{'-16' * is_half}.{extension}"
    if path.exists():
        return path
    dtype = np.uint8 if extension == "jpg" else np.float16 if is_half else np.float32
    projection = skysmith.PROJECTIONS[grid.projection]
    height, width = texels.shape_of(projection, size)
    faces = {cell: face for face, (cell, _) in enumerate(grid.arrangement(convention))}
    s, t = (_positions(count, convention).astype(np.float32) for count in (width, height))
    envmap = int(grid.is_cube) if convention == "openexr" else None
    unfinished = path.with_stem("unfinished")
    with ImageWriter(
        unfinished, (height * grid.rows, width * grid.columns), dtype, envmap=envmap
    ) as writer:
        for row in range(grid.rows):
            cells = range(row * grid.columns, (row + 1) * grid.columns)
            for band in np.array_split(t[:, None], max(height // 64, 1)):
                parts = [
                    light(*projection.direction(faces[cell], s, band))
                    if cell in faces
                    else np.zeros((len(band), width, 3), np.float32)
                    for cell in cells
                ]
                writer.write([encode(np.hstack(parts), "linear", dtype)])
    return unfinished.replace(path)


def variants(folder: Path, size: int) -> dict[str, Path]:
    """A lat-long as a JPEG, with a sun, with alpha, and as a 360-degree camera's frame."""
    names = "sun.hdr", "opaque.exr", "alpha.png", "camera.jpg"
    paths = {name.partition(".")[0]: folder / f"{size}-{name}" for name in names}
    paths["plain"] = file(folder, "latlong", size, "jpg")
    if not paths["camera"].exists():
        stored = reader.read(paths["plain"]).pixels
        linear = to_linear(stored, "srgb")
        _write(paths["alpha"], np.dstack([stored, stored[..., :1] // 2 + 128]))
        _write(paths["opaque"], np.dstack([linear, np.ones_like(linear[..., :1])]).astype("f2"))
        linear[size // 3 : size // 3 + 4, size // 2 : size // 2 + 4] = 90_000
        _write(paths["sun"], linear)
        skysmith.Environment("latlong", [stored]).save(paths["camera"], "dual_fisheye", size=size)
    return paths


def _write(path: Path, pixels: Array) -> None:
    with ImageWriter(path, pixels.shape[:2], pixels.dtype, channels=pixels.shape[2]) as writer:
        writer.write([pixels])


def error_of_file(path: Path, layout: str, convention: str = "gl") -> float:
    pixels, grid = reader.read(path).pixels, LAYOUTS[layout]
    cells = [cell for row in np.vsplit(pixels, grid.rows) for cell in np.hsplit(row, grid.columns)]
    faces = [cells[cell][4::8, 4::8] for cell, _ in grid.arrangement(convention)]
    space = "srgb" if pixels.dtype == np.uint8 else "linear"
    return error(grid.projection, [to_linear(face, space) for face in faces], convention)


def error(projection: str, faces: list[Array], convention: str = "gl") -> float:
    """The root mean square error in linear light, of every eighth texel."""
    s, t = (_positions(8 * count, convention)[4::8] for count in faces[0].shape[1::-1])
    numbers = np.arange(len(faces))[:, None, None]
    x, y, z = skysmith.PROJECTIONS[projection].direction(numbers, s, t[:, None])
    # The centre of OpenEXR's lat-long is the back of its cube.
    turn = -1 if convention == "openexr" else 1
    return float(np.sqrt(np.mean((np.array(faces) - light(turn * x, turn * y, z)) ** 2)))


def _positions(count: int, convention: str) -> Array:
    return (
        np.linspace(0, 1, count)
        if CONVENTIONS[convention].is_edge_centred
        else texels.centres(count)
    )
