"""From what the user chose to the files of a sky."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from .. import detection
from ..errors import SkysmithError
from ..formats import reader, sanitize
from . import face_sets
from .face_sets import FaceSet


class Entry(NamedTuple):
    """One sky among many."""

    path: Path
    name: str
    face_set: FaceSet | None


Paths = str | PathLike[str] | Sequence[str | PathLike[str]] | Entry
"""A file, any one of a cube's faces, all six of them, or a folder that holds one sky."""


def find(given: Paths) -> tuple[Path, FaceSet | None]:
    """The file that was meant, and the set of faces that its name suggests."""
    if isinstance(given, Entry):
        return given.path, given.face_set
    paths = [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]
    if len(paths) == 1 and paths[0].is_dir():
        paths = _sky_in(paths[0])
    if not paths:
        raise SkysmithError("No file was chosen. Choose an image.")
    for path in paths:
        if not path.is_file():
            raise SkysmithError(f"{path} does not exist. Check its name and folder.")
    first, is_all = paths[0], len(paths) == 6
    face_set = face_sets.Folder(
        paths if is_all else [first, *face_sets.images_in(first.parent)]
    ).set_of(first)
    if is_all:
        is_named = face_set and len(face_set.present) == 6
        face_set = replace(
            face_set if face_set and is_named else face_sets.unnamed_set(paths), is_chosen=True
        )
    is_one = face_set and set(paths) <= set(face_set.present) and look_like_faces(face_set)
    if len(paths) > 1 and not is_one:
        raise SkysmithError(
            f"{first.name} and the other files are not one sky. Choose one image or the six faces "
            "of a cube; to convert many skies, give a folder to write to."
        )
    return first, face_set


def skies_among(paths: Sequence[Path]) -> list[Entry]:
    """One entry for each image or set of faces among these files and folders."""
    files = [
        file for path in paths for file in (face_sets.images_in(path) if path.is_dir() else [path])
    ]
    folders = {
        folder: face_sets.Folder(face_sets.images_in(folder) if folder.is_dir() else [])
        for folder in {file.parent for file in files}
    }
    are_separate = cache(_are_separate_skies)
    taken: set[Path] = set()
    skies = []
    for file in files:
        if file in taken:
            continue
        face_set = folders[file.parent].set_of(file)
        if face_set and look_like_faces(face_set) and not are_separate(face_set):
            taken.update(face_set.present)
            skies.append(Entry(file, face_set.name, face_set))
        else:
            taken.add(file)
            skies.append(Entry(file, file.stem, None))
    return skies


def look_like_faces(face_set: FaceSet) -> bool:
    """Names alone may deceive: six lat-longs can be called sky_1 to sky_6."""
    shapes = [shape for path in face_set.present if (shape := reader.shape_of(path))]
    squares = sum(abs(height - width) <= 0.02 * width for height, width in shapes)
    halves = sum(width == 2 * height for height, width in shapes)
    if len(shapes) == 6 and not face_set.is_vague:
        return halves < 6  # Game engines stretch faces of any shape.
    return squares + halves == len(shapes) and halves <= 4 and (squares > 0 or len(shapes) < 3)


def _are_separate_skies(face_set: FaceSet) -> bool:
    """Six square pictures that are only numbered may be six mirror balls."""
    if not face_set.is_vague:
        return False
    first, *others = face_set.present
    try:
        images = [sanitize.read(first)]
        if detection.of_image(first, images[0]) is None:
            return False
        images += map(sanitize.read, others)
    except SkysmithError:
        return False
    return len(images) < 6 or not face_set.detect(images).is_sure


def _sky_in(folder: Path) -> list[Path]:
    paths, skies = face_sets.images_in(folder), skies_among([folder])
    if not paths:
        raise SkysmithError(f"There is no image in {folder}. Choose another folder.")
    if len(skies) == 1:
        return [skies[0].path]
    if len(paths) == 6 and look_like_faces(face_sets.unnamed_set(paths)):
        return paths
    listed = ", ".join(sky.name for sky in skies[:5]) + ", ..." * (len(skies) > 5)
    raise SkysmithError(f"{folder} holds several skies ({listed}). Choose a file in it.")
