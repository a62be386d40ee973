"""Opens one sky, whether it is one file or six."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .. import detection
from ..detection import Detection
from ..errors import SkysmithError, SkysmithWarning
from ..formats import sanitize
from ..formats.image import Image
from ..layouts import CONVENTIONS, LAYOUTS
from ..sphere_map import Cutout, SphereMap
from . import bleed, discovery, transparency
from .assembly import assemble, cells_in
from .discovery import Paths
from .face_sets import FaceSet
from .overrides import Overrides

BEYOND_DOUBT = 0.9


@dataclass
class Sky:
    """Decoded files and how to read them."""

    paths: list[Path]
    images: list[Image]
    detection: Detection
    name: str
    missing: int | None = None
    """The place of a cube's absent face among the images."""

    def assemble(self) -> SphereMap:
        return assemble(self.images, self.detection.spec, self.missing)

    def assemble_with_alpha(self) -> SphereMap:
        """For conversion. A world has no use for alpha."""
        environment = self.assemble()
        spec = self.detection.spec
        if alphas := transparency.alpha_images(self.images, spec):
            alpha = assemble(alphas, spec, self.missing)
            if not transparency.is_opaque(alpha):
                own = transparency.own_colors(self.images)
                environment.cutout = Cutout(
                    alpha, assemble(own, spec, self.missing) if own else None
                )
        return environment


def detect(path: Paths, **overrides: Any) -> Detection:
    """How `load` would read these files, with the reasons and the runners-up."""
    return open_sky(path, **overrides).detection


def load_map(path: Paths, **overrides: Any) -> SphereMap:
    """The sky in these files. The keywords, those of `Overrides`, replace what is detected."""
    sky = open_sky(path, **overrides)
    warn(sky.name, sky.detection.warnings())
    return sky.assemble_with_alpha()


def warn(name: str, messages: Sequence[str]) -> None:
    """For scripts, which have no other way to hear."""
    for message in messages:
        warnings.warn(f"{name}: {message}", SkysmithWarning, stacklevel=4)


def open_sky(path: Paths, **keywords: Any) -> Sky:
    overrides = Overrides(**keywords)
    first, face_set = discovery.find(path)
    if overrides.layout == "faces":
        sky = _open_faces(first, face_set, overrides)
    elif face_set and overrides.layout is None and discovery.look_like_faces(face_set):
        is_meant = face_set.is_chosen or not face_set.is_vague
        sky = (_open_faces if is_meant else _open_faces_or_one)(first, face_set, overrides)
    else:
        sky = _open_one(first, overrides)
    found, notes = overrides.applied_to(sky.detection), sky.detection.notes
    if spoilt := bleed.find(cells_in(sky.images, found.spec), found.spec):
        notes += (
            f"Filler had bled into {len(spoilt)} edges of faces, so up to "
            f"{max(depth for _, depth in spoilt)} lines of each were replaced. "
            "Switch off bleed removal to keep them.",
        )
    return replace(sky, detection=replace(found, notes=notes))


def _open_faces(first: Path, face_set: FaceSet | None, overrides: Overrides) -> Sky:
    face_set = face_set or discovery.find(first)[1]
    if face_set is None:
        raise SkysmithError(
            f"{first.name} is one face of a cube, and the others were not found. Choose all six."
        )
    images = face_set.read(overrides.colorspace)
    if (whole := face_set.with_spare(images, overrides.colorspace)) is not face_set:
        face_set, images = whole, whole.read(overrides.colorspace)
    notes = _show_alpha(images)
    if face_set.missing is not None:
        notes += (f"{face_set.missing_names()} is missing, and was filled from its neighbours.",)
    found = replace(face_set.detect(images), notes=notes)
    return Sky(face_set.present, images, found, face_set.name, face_set.missing)


def _show_alpha(images: list[Image]) -> tuple[str, ...]:
    is_shown = transparency.show_over_background(images)
    return ("The picture is in the alpha, and is shown over a plain colour.",) * is_shown


def _open_faces_or_one(first: Path, face_set: FaceSet, overrides: Overrides) -> Sky:
    """Files whose names are vague are a cube if their seams say so."""
    try:
        sky = _open_faces(first, face_set, overrides)
    except SkysmithError as error:
        # A damaged neighbour matters only if this file is no sky without it.
        return _open_one(first, overrides, error)
    if overrides.convention or overrides.faces or sky.detection.confidence >= BEYOND_DOUBT:
        return sky
    own = sky.images[[path and path.name for path in face_set.paths].index(first.name)]
    if face_set.is_one_cube(sky.detection, detection.of_image(first, own)):
        return sky
    refusal = SkysmithError(
        f"{first.name} is no environment map by itself, and does not join the files named "
        "like it. If they are a cube's faces, choose all six."
    )
    return _open_one(first, overrides, refusal)


def _open_one(path: Path, overrides: Overrides, refusal: SkysmithError | None = None) -> Sky:
    image = sanitize.read(path, overrides.colorspace)
    notes = _show_alpha([image])
    found = None if overrides.layout else detection.of_image(path, image, overrides.crop)
    # Some conventions have only one layout, so naming them names it.
    convention = overrides.convention or "gl"
    layout = overrides.layout or CONVENTIONS[convention].layout
    if found is None and layout != "faces":
        found = detection.of_layout(path, image, LAYOUTS[layout], overrides.crop, convention)
    if found is None:
        height, width = image.pixels.shape[:2]
        raise refusal or SkysmithError(
            f"{path.name} ({width} x {height}) does not look like an environment map: it is not a "
            "whole panorama, a disc, or cube faces that join. If it is one, name its layout."
        )
    if found.spec.layout == "faces":
        return _open_faces(path, None, overrides)
    return Sky([path], [image], replace(found, notes=notes), path.stem)
