"""From images and their LayoutSpec to a SphereMap."""

from collections.abc import Sequence

import numpy as np

from .. import projections
from ..arrays import Array
from ..errors import SkysmithError
from ..formats.color import encode
from ..formats.image import Image
from ..layouts import CONVENTIONS, LAYOUTS, WHOLE, LayoutSpec
from ..layouts.cells import cells_of, cropped
from ..projections import CUBE, cylinder, texels
from ..projections.edge_centred import edge_centred
from ..resample import fit
from ..resample.stitch import lenses_of, stitch
from ..sphere_map import SphereMap
from . import bleed, filling

FRONT_HALF = (0.25, 0, 0.75, 1)


def assemble(images: Sequence[Image], spec: LayoutSpec, missing: int | None = None) -> SphereMap:
    """The faces are views of the images wherever they can be. The cell `missing` is made up."""
    colorspace = _unify(images)
    projection = projections.find(spec.projection, spec.fov)
    cells = cells_in(images, spec)
    if spec.layout == "dual_fisheye" and (spec.lenses or spec.fov):
        projection, faces = CUBE, _stitched(cropped(images[0].pixels, spec.crop), spec)
    elif projection.name == "latlong":
        faces = [_panorama(cells[0], spec)]
    else:
        bleed.remove(bleed.find(cells, spec))
        faces = _faces(cells, spec, missing)
    if projection.is_disc and "skysmith" not in images[0].metadata:
        faces = [_with_clean_rim(face) for face in faces]
    environment = SphereMap(projection, faces, colorspace)
    if CONVENTIONS[spec.convention].for_layout(spec.layout).is_edge_centred:
        stored = SphereMap(edge_centred(projection, environment.shape), faces, colorspace)
        environment = stored.convert(projection, environment.size)
    environment = (
        environment.convert(projection, rotation=-spec.heading) if spec.heading else environment
    )
    if spec.pose:
        environment = environment.convert(projection, pitch=spec.pose[0], roll=spec.pose[1])
    return environment.mirrored() if spec.mirror else environment


def cells_in(images: Sequence[Image], spec: LayoutSpec) -> list[Array]:
    padding = CONVENTIONS[spec.convention].for_layout(spec.layout).padding
    pixels = [image.pixels for image in images]
    padding *= min(pixels[0].shape[:2]) > 4 * padding + 2
    cells = cells_of(pixels, LAYOUTS[spec.layout], spec.crop, padding, spec.grid)
    if not all(cell.size for cell in cells):
        raise SkysmithError(f"The picture is too small to read as: {spec.label}.")
    return cells


def _faces(cells: Sequence[Array], spec: LayoutSpec, missing: int | None) -> list[Array]:
    faces = [orientation.undo(cells[cell]) for cell, orientation in spec.arrangement]
    edge = max(max(face.shape[:2]) for face in faces)
    faces = [fit(face, (edge, edge)) for face in faces]
    if missing is not None:
        number = [cell for cell, _ in spec.arrangement].index(missing)
        faces[number] = filling.missing_face(faces, number)
    return faces


def _panorama(pixels: Array, spec: LayoutSpec) -> Array:
    (height, width), span = pixels.shape[:2], spec.span
    if spec.layout == "vr180" and span == WHOLE:
        span = FRONT_HALF
    if spec.layout == "cylindrical":
        if not 0 < span[1] < span[3] < 1:
            span = cylinder.span(width / height, spec.fov)
        pixels = filling.from_cylinder(pixels, span)
    return pixels if span == WHOLE else filling.whole_panorama(pixels, span)


def _stitched(frame: Array, spec: LayoutSpec) -> list[Array]:
    lenses, fov = lenses_of(spec.lenses), spec.fov or 180
    if fov < 180:
        raise SkysmithError(f"Two lenses of {fov:g} degrees leave a gap. Give 180 or more.")
    size = max(round(lenses[0].radius * min(frame.shape[:2]) * 180 / fov), 1)
    return stitch(frame, lenses, fov, size)


def _unify(images: Sequence[Image]) -> str | None:
    """Bring six files to one type and colour space, and return that space."""
    if len({(image.pixels.dtype, image.colorspace) for image in images}) > 1:
        for image in images:
            image.pixels = encode(image.pixels, image.colorspace or "linear", np.float32)
            image.colorspace = "linear"
    return images[0].colorspace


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
