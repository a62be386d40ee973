"""From images and their LayoutSpec to a SphereMap."""

from collections.abc import Sequence

import numpy as np

from .. import projections
from ..arrays import Array
from ..errors import SkysmithError
from ..formats.color import encode
from ..formats.image import MAX_PIXELS, Image
from ..layouts import CONVENTIONS, LAYOUTS, WHOLE, LayoutSpec, Region
from ..layouts.cells import cells_of
from ..projections import texels
from ..resample import fit
from ..sphere_map import SphereMap
from .bleed import remove_bleed


def assemble(images: Sequence[Image], spec: LayoutSpec) -> SphereMap:
    """The faces are views of the images wherever they can be."""
    layout = LAYOUTS[spec.layout]
    convention = CONVENTIONS[spec.convention].for_layout(layout.name)
    projection = projections.find(spec.projection, spec.fov)
    colorspace = _unify(images)
    cells = cells_of([image.pixels for image in images], layout, spec.crop, convention.padding)
    if not all(cell.size for cell in cells):
        raise SkysmithError(f"The picture is too small to read as: {spec.label}.")
    remove_bleed(cells, layout, [cell for cell, _ in spec.arrangement])
    faces = [orientation.undo(cells[cell]) for cell, orientation in spec.arrangement]

    edge = max(max(face.shape[:2]) for face in faces)
    shape = faces[0].shape[:2] if layout.name == "latlong" else (edge, edge)
    faces = [fit(face, shape, inset=0.5 * convention.is_edge_centred) for face in faces]
    if spec.span != WHOLE:
        faces = [_whole_panorama(faces[0], spec.span)]
    if projection.is_disc and "skysmith" not in images[0].metadata:
        faces = [_with_clean_rim(face) for face in faces]
    environment = SphereMap(projection, faces, colorspace)
    return environment.mirrored() if spec.mirror else environment


def _unify(images: Sequence[Image]) -> str | None:
    """Bring six files to one type and colour space, and return that space."""
    if len({(image.pixels.dtype, image.colorspace) for image in images}) > 1:
        for image in images:
            image.pixels = encode(image.pixels, image.colorspace or "linear", np.float32)
            image.colorspace = "linear"
    return images[0].colorspace


def _whole_panorama(part: Array, span: Region) -> Array:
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


def _with_clean_rim(face: Array) -> Array:
    """Spread a disc's own colours over the background that would be blended into its rim."""
    size, face = len(face), face.copy()
    across = (texels.centres(size) - 0.5) * size
    inner = max(size / 2 - 0.7, 0)
    for first in range(0, size, 256):
        radius = np.hypot(across[first : first + 256, None], across)
        rows, columns = np.nonzero((radius > inner) & (radius < inner + 3))
        pull = max(inner - 0.5, 0) / radius[rows, columns]
        rows += first
        inside = (
            np.rint(across[index] * pull + (size - 1) / 2).astype(int) for index in (rows, columns)
        )
        face[rows, columns] = face[tuple(inside)]
    return face
