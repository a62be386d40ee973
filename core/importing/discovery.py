"""From what the user chose to the files of a sky."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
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
    paths = as_paths(given)
    if len(paths) == 1 and os.path.isdir(paths[0]):
        paths = _sky_in(paths[0])
    for path in paths:
        reader.check_is_there(path)
    first, is_all = paths[0], len(paths) == 6
    beside = (
        paths if is_all else [first, *face_sets.images_beside(first.parent, first.suffix.lower())]
    )
    face_set = face_sets.Folder(beside).set_of(first)
    if not face_set or len(face_set.present) < 5:
        face_set = face_sets.across_folders(first) or face_set
    if is_all:
        named = face_set if face_set and len(face_set.present) == 6 else None
        face_set = replace(named or face_sets.set_of_six(paths), is_chosen=True)
        first = first if first in face_set.present else face_set.present[0]
    is_one = (
        face_set
        and _absolute(paths) <= _absolute([*face_set.present, face_set.spare or first])
        and look_like_faces(face_set)
    )
    if len(paths) > 1 and not is_one:
        raise SkysmithError(
            f"{first.name} and the other files are not one sky. Choose one image or the six faces "
            "of a cube; to convert many skies, give a folder to write to."
        )
    return first, face_set


def as_paths(given: str | PathLike[str] | Sequence[str | PathLike[str]]) -> list[Path]:
    paths = [Path(given)] if isinstance(given, str | PathLike) else [Path(one) for one in given]
    if not paths:
        raise SkysmithError("No file was chosen. Choose an image.")
    return paths


def _absolute(paths: Sequence[Path]) -> set[Path]:
    return {path.absolute() for path in paths}


def skies_among(paths: Sequence[Path]) -> list[Entry]:
    """One entry for each image or set of faces among these files and folders."""
    files = [
        file for path in paths for file in (_images_under(path) if os.path.isdir(path) else [path])
    ]

    @cache
    def folder(path: Path, suffix: str) -> face_sets.Folder:
        return face_sets.Folder(face_sets.images_beside(path, suffix))

    # Looking across folders is slow, and a folder that is not a face's is so for all its files.
    unrelated: set[Path] = set()
    across_folders = partial(face_sets.across_folders, index=cache(face_sets.folders_of))
    are_separate = cache(_are_separate_skies)
    taken: set[Path] = set()
    skies = []
    for file in files:
        if file.absolute() in taken:
            continue
        face_set = folder(file.parent, file.suffix.lower()).set_of(file)
        if not (face_set or file.parent in unrelated or (face_set := across_folders(file))):
            unrelated.add(file.parent)
        if face_set and look_like_faces(face_set) and not are_separate(face_set):
            taken |= _absolute(face_set.present)
            skies.append(Entry(file, face_set.name, face_set))
        else:
            taken.add(file.absolute())
            skies.append(Entry(file, file.stem, None))
    return skies


def _images_under(folder: Path) -> list[Path]:
    """Its own images, or else one face of a set that has a folder for each."""
    if images := face_sets.images_in(folder):
        return images
    inner = (path for one in face_sets.folders_in(folder) for path in face_sets.images_in(one)[:1])
    index = cache(face_sets.folders_of)
    return next(([path] for path in inner if face_sets.across_folders(path, index)), [])


def look_like_faces(face_set: FaceSet) -> bool:
    """Names alone may deceive: six lat-longs can be called sky_1 to sky_6."""
    header = reader.without_pixels(face_set.present[0])
    if header and detection.is_stated_whole(header):
        return False
    shapes = [shape for path in face_set.present if (shape := reader.shape_of(path))]
    squares = sum(abs(height - width) <= 0.02 * width for height, width in shapes)
    halves = sum(width == 2 * height for height, width in shapes)
    if len(shapes) >= 5 and not face_set.is_vague:
        # Game engines stretch faces of any shape.
        return halves < len(shapes) and (squares > 0 or not _is_a_sky(face_set.present[0]))
    return squares + halves == len(shapes) and halves <= 4 and (squares > 0 or len(shapes) < 3)


def _is_a_sky(path: Path) -> bool:
    try:
        alone = detection.of_image(path, sanitize.read(path))
    except SkysmithError:
        return False
    return bool(alone and alone.confidence >= face_sets.BY_SEAMS_ALONE)


def _are_separate_skies(face_set: FaceSet) -> bool:
    """Six square pictures that are only numbered may be six mirror balls."""
    if not face_set.is_vague:
        return False
    first = face_set.present[0]
    try:
        alone = detection.of_image(first, sanitize.read(first))
        # Numbers are enough to go by until a picture says otherwise. A shared name is not.
        is_doubtful = bool(alone or not face_set.words)
        return is_doubtful and not face_set.is_one_cube(face_set.detect(face_set.read()), alone)
    except SkysmithError:
        return not face_set.words


def _sky_in(folder: Path) -> list[Path]:
    paths, skies = _images_under(folder), skies_among([folder])
    if not paths:
        raise SkysmithError(f"There is no image in {folder}. Choose another folder.")
    if len(skies) == 1:
        return [skies[0].path]
    if len(paths) == 6 and look_like_faces(face_sets.set_of_six(paths)):
        return paths
    listed = ", ".join(sky.name for sky in skies[:5]) + ", ..." * (len(skies) > 5)
    raise SkysmithError(f"{folder} holds several skies ({listed}). Choose a file in it.")
