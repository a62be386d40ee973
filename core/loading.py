"""From paths to an Environment: find the files, decode them, detect, and apply the user's word."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from . import detection, finding, repair, work
from .assembly import assemble
from .conventions import CONVENTIONS
from .detection.names import FaceSet
from .environment import Environment
from .errors import SkysmithError
from .finding import Paths
from .formats.picture import Picture
from .hints import Hints
from .layouts import LAYOUTS
from .reading import Reading


@dataclass
class Sky:
    """Decoded files and how to read them."""

    paths: list[Path]
    pictures: list[Picture]
    reading: Reading
    name: str

    def assemble(self) -> Environment:
        return assemble(self.pictures, self.reading)


def detect(path: Paths, **overrides: Any) -> Reading:
    """How `load` would read these files, with the reasons and the runners-up."""
    return open_sky(path, **overrides).reading


def load(path: Paths, **overrides: Any) -> Environment:
    """The sky in these files. The keywords, those of `Hints`, override what is detected."""
    return open_sky(path, **overrides).assemble()


def open_sky(path: Paths, **overrides: Any) -> Sky:
    hints = Hints(**overrides)
    first, face_set = finding.find(path)
    if hints.layout == "faces":
        sky = _open_faces(first, face_set, hints)
    elif face_set and hints.layout is None and finding.look_like_faces(face_set):
        is_meant = face_set.is_chosen or not face_set.is_vague
        sky = (_open_faces if is_meant else _open_faces_or_one)(first, face_set, hints)
    else:
        sky = _open_one(first, hints)
    return replace(sky, reading=hints.applied_to(sky.reading))


def _open_faces(first: Path, face_set: FaceSet | None, hints: Hints) -> Sky:
    face_set = face_set or finding.find(first)[1]
    if face_set is None:
        raise SkysmithError(
            f"{first.name} is one face of a cube, and the others were not found. Choose all six."
        )
    if len(face_set.present) < 6:
        raise face_set.incomplete()
    read = partial(repair.read, colorspace=hints.colorspace)
    pictures = work.spread("Reading", read, face_set.present)
    return Sky(face_set.present, pictures, detection.of_faces(face_set, pictures), face_set.name)


def _open_faces_or_one(first: Path, face_set: FaceSet, hints: Hints) -> Sky:
    """Files that are only numbered or lettered are a cube if their seams say so."""
    if len(face_set.present) < 6:
        return _open_one(first, hints, face_set.incomplete())
    sky = _open_faces(first, face_set, hints)
    if hints.convention or hints.faces or detection.is_sure(sky.reading):
        return sky
    refusal = SkysmithError(
        f"{first.name} is no environment map by itself, and does not join the five files named "
        "like it. If they are a cube's faces, choose all six."
    )
    return _open_one(first, hints, refusal)


def _open_one(path: Path, hints: Hints, refusal: SkysmithError | None = None) -> Sky:
    picture = repair.read(path, hints.colorspace)
    reading = None if hints.layout else detection.of_picture(path, picture, hints.crop)
    # Some conventions have only one layout, so naming them names it.
    convention = hints.convention or "gl"
    layout = hints.layout or CONVENTIONS[convention].layout
    if reading is None and layout != "faces":
        reading = detection.of_layout(path, picture, LAYOUTS[layout], hints.crop, convention)
    if reading is None:
        height, width = picture.pixels.shape[:2]
        raise refusal or SkysmithError(
            f"{path.name} ({width} x {height}) does not look like an environment map: it has no "
            "disc, no cube faces that join, and does not wrap round. If it is one, name its layout."
        )
    if reading.layout == "faces":
        return _open_faces(path, None, hints)
    return Sky([path], [picture], reading, path.stem)
