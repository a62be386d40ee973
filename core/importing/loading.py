"""Opens one sky, whether it is one file or six."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from .. import detection, parallel
from ..detection import Detection
from ..errors import SkysmithError
from ..formats import sanitize
from ..formats.image import Image
from ..layouts import CONVENTIONS, LAYOUTS
from ..sphere_map import SphereMap
from . import discovery
from .assembly import assemble
from .discovery import Paths
from .face_sets import FaceSet
from .overrides import Overrides


@dataclass
class Sky:
    """Decoded files and how to read them."""

    paths: list[Path]
    images: list[Image]
    detection: Detection
    name: str

    def assemble(self) -> SphereMap:
        return assemble(self.images, self.detection.spec)


def detect(path: Paths, **overrides: Any) -> Detection:
    """How `load` would read these files, with the reasons and the runners-up."""
    return open_sky(path, **overrides).detection


def load_map(path: Paths, **overrides: Any) -> SphereMap:
    """The sky in these files. The keywords, those of `Overrides`, replace what is detected."""
    return open_sky(path, **overrides).assemble()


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
    return replace(sky, detection=overrides.applied_to(sky.detection))


def _open_faces(first: Path, face_set: FaceSet | None, overrides: Overrides) -> Sky:
    face_set = face_set or discovery.find(first)[1]
    if face_set is None:
        raise SkysmithError(
            f"{first.name} is one face of a cube, and the others were not found. Choose all six."
        )
    if len(face_set.present) < 6:
        raise face_set.incomplete()
    read = partial(sanitize.read, colorspace=overrides.colorspace)
    images = parallel.parallel_map("Reading", read, face_set.present)
    return Sky(face_set.present, images, face_set.detect(images), face_set.name)


def _open_faces_or_one(first: Path, face_set: FaceSet, overrides: Overrides) -> Sky:
    """Files that are only numbered or lettered are a cube if their seams say so."""
    if len(face_set.present) < 6:
        return _open_one(first, overrides, face_set.incomplete())
    sky = _open_faces(first, face_set, overrides)
    if overrides.convention or overrides.faces or sky.detection.is_sure:
        return sky
    refusal = SkysmithError(
        f"{first.name} is no environment map by itself, and does not join the five files named "
        "like it. If they are a cube's faces, choose all six."
    )
    return _open_one(first, overrides, refusal)


def _open_one(path: Path, overrides: Overrides, refusal: SkysmithError | None = None) -> Sky:
    image = sanitize.read(path, overrides.colorspace)
    found = None if overrides.layout else detection.of_image(path, image, overrides.crop)
    # Some conventions have only one layout, so naming them names it.
    convention = overrides.convention or "gl"
    layout = overrides.layout or CONVENTIONS[convention].layout
    if found is None and layout != "faces":
        found = detection.of_layout(path, image, LAYOUTS[layout], overrides.crop, convention)
    if found is None:
        height, width = image.pixels.shape[:2]
        raise refusal or SkysmithError(
            f"{path.name} ({width} x {height}) does not look like an environment map: it has no "
            "disc, no cube faces that join, and does not wrap round. If it is one, name its layout."
        )
    if found.spec.layout == "faces":
        return _open_faces(path, None, overrides)
    return Sky([path], [image], found, path.stem)
