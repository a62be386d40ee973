"""Which files, by their names, are one cube's faces."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np

from .. import detection, parallel
from ..detection.names import normalized
from ..errors import SkysmithError
from ..formats import sanitize
from ..formats.extensions import READABLE
from ..formats.image import Image
from ..layouts import CONVENTIONS
from .namesakes import Namesakes

AXES = [(axis, sign) for axis in "xyz" for sign in (0, 1)]
SIGNS = (
    ("p", "n"),
    ("p", "m"),
    ("pos", "neg"),
    ("positive", "negative"),
    ("plus", "minus"),
    ("+", "-"),
)
# People pair any words for the sides with any for the poles.
SIDES = [
    (words.split(), convention)
    for words, convention in (
        ("right left front back", "gl"),
        ("right left forward back", "unity"),
        ("right left front rear", "gl"),
        ("rt lf ft bk", "quake"),
        ("rt lt ft bk", "quake"),
        ("rt lf fr bk", "ogre"),
        ("east west north south", "compass"),
        ("r l f b", "gl"),
        ("e w n s", "compass"),
        ("1 3 0 2", "gl"),
        ("2 4 1 3", "gl"),
    )
]
POLES = [
    words.split("/")
    for words in (
        "top/bottom",
        "up/down",
        "up/dn",
        "top/bot",
        "top/base",
        "top/down",
        "up/bottom",
        "tp/bt",
        "u/d",
        "t/b",
        "zenith/nadir",
        "ceiling/floor",
        "sky/ground",
    )
]
# Each set of names, in the order of its convention's files. Earlier rows win ties.
FAMILIES = [
    *(
        ([form.format(axis=axis, sign=signs[sign]) for axis, sign in AXES], "gl")
        for signs in SIGNS
        for gap in ("", "_", "-", ".")
        for form in (f"{{sign}}{gap}{{axis}}", f"{{axis}}{gap}{{sign}}")
    ),
    *((CONVENTIONS[name].suffixes.split(), name) for name in ("quake", "unity", "ogre", "compass")),
    *(
        ([right, left, up, down, front, back], convention)
        for (right, left, front, back), convention in SIDES
        for up, down in POLES
        if down != back
    ),
    *(
        (words.split(), convention)
        for words, convention in (
            ("3_right-x 2_left+x 4_up+y 5_down-y 0_front+z 1_back-z", "unity"),
            ("c00 c01 c02 c03 c04 c05", "gl"),
            ("0 1 2 3 4 5", "gl"),
            ("1 2 3 4 5 6", "gl"),
        )
    ),
]
WORDS = {word for words, _ in FAMILIES for word in words}
FEWEST_FACES = 3
BY_SEAMS_ALONE = 0.75
"""The confidence that makes namesakes a set. A tiling material's six maps come near it."""


@dataclass(frozen=True)
class FaceSet:
    """Files named alike. A place is None where its file is missing."""

    paths: tuple[Path | None, ...]
    words: tuple[str, ...]
    """What stands for each face in the names, if anything that we know does."""
    convention: str
    pattern: tuple[str, str] = ("", "")
    """What comes before and after the word in each name."""
    is_chosen: bool = False
    """The user picked these very files."""
    is_vague: bool = False
    """Unrelated pictures are numbered and lettered too, so such names prove nothing."""
    is_in_folders: bool = False
    """The words are in the names of the files' folders."""
    spare: Path | None = None
    """A file that came with five faces. It may be the sixth under another name, or a preview."""

    @property
    def name(self) -> str:
        folder = Path(os.path.realpath(self.present[0])).parents[self.is_in_folders]
        return "".join(self.pattern).strip("_-. ") or folder.name

    @property
    def present(self) -> list[Path]:
        return [path for path in self.paths if path]

    @property
    def missing(self) -> int | None:
        """The place of the first file that is not there."""
        return self.paths.index(None) if None in self.paths else None

    def read(self, colorspace: str | None = None) -> list[Image]:
        """Six images. One face may be missing, and a black texel holds its place."""
        if len(self.present) < 5:
            raise self.incomplete()
        read = partial(sanitize.read, colorspace=colorspace)
        images = parallel.parallel_map("Reading", read, self.present)
        if self.missing is not None:
            black = np.zeros((1, 1, 3), images[0].pixels.dtype)
            images.insert(self.missing, Image(black, images[0].colorspace, is_finished=True))
        return images

    def detect(self, images: Sequence[Image]) -> detection.Detection:
        words = () if self.is_vague else self.words
        return detection.of_faces(self.present[0], images, self.convention, words, self.missing)

    def with_spare(self, images: Sequence[Image], colorspace: str | None) -> "FaceSet":
        """The set with the spare file in the missing one's place, if it joins there."""
        if self.spare is None or self.missing is None:
            return self
        tried = [*images]
        tried[self.missing] = sanitize.read(self.spare, colorspace)
        if not detection.joins(tried, self.detect(images).spec.arrangement, self.missing):
            return self
        return replace(self, paths=tuple(path or self.spare for path in self.paths), spare=None)

    def is_one_cube(self, together: detection.Detection, alone: detection.Detection | None) -> bool:
        """For vague names: by how the files read as a set, and how one reads by itself."""
        is_likely = together.is_a_sky if self.words else together.confidence >= BY_SEAMS_ALONE
        return is_likely and (not alone or together.confidence >= alone.confidence)

    def missing_names(self) -> str:
        before, after = self.pattern
        suffix = "" if self.is_in_folders else self.present[0].suffix
        pairs = zip(self.words, self.paths, strict=True)
        return ", ".join(f"{before}{word}{after}{suffix}" for word, path in pairs if path is None)

    def incomplete(self) -> SkysmithError:
        return SkysmithError(
            f"{self.present[0].name} is one face of a cube, but its set lacks "
            f"{self.missing_names()}. Put at least five faces in one folder."
        )


def images_in(folder: Path, also: str | None = None) -> list[Path]:
    """Those of the usual types, and any with the suffix `also`."""
    paths = [path for path in _listing(folder) if path.suffix.lower() in (*READABLE, also)]
    # Where both are there, a material and its texture are one image.
    unwanted = ".vtf" if also == ".vmt" else ".vmt"
    if also == ".vmt" or any(path.suffix.lower() == ".vtf" for path in paths):
        paths = [path for path in paths if path.suffix.lower() != unwanted]
    return [path for path in paths if path.suffix.lower() in READABLE or os.path.isfile(path)]


def images_beside(folder: Path, also: str) -> list[Path]:
    """None, where the folder cannot be listed: a file in it may be readable all the same."""
    try:
        return images_in(folder, also)
    except SkysmithError:
        return []


def folders_in(folder: Path) -> list[Path]:
    return [path for path in _listing(folder) if os.path.isdir(path)]


def _listing(folder: Path) -> list[Path]:
    try:
        # macOS leaves a "._" file beside each file on other systems' disks.
        paths = [path for path in folder.iterdir() if not path.name.startswith("._")]
    except OSError as error:
        raise SkysmithError(f"{folder} cannot be listed: {error.strerror}.") from None
    return sorted(paths, key=_natural_order)


def folders_of(parent: Path) -> "Folder":
    """With a suffix added, a dot in a folder's name stays part of its stem."""
    return Folder([one.with_name(f"{one.name}.d") for one in _listing(parent)])


def across_folders(path: Path, index: Callable[[Path], "Folder"] = folders_of) -> FaceSet | None:
    """The set of a file in a folder for each face, as in px/sky.png or front/front.png."""
    folder, suffix = path.absolute().parent, path.suffix.lower()
    try:
        found = folder.name and index(folder.parent).set_of(folder.with_name(f"{folder.name}.d"))
        if not found or found.is_vague:
            return None
        contents = [images_in(one.with_suffix(""), suffix) if one else [] for one in found.paths]
    except SkysmithError:
        return None
    own = next(
        word
        for word, one in zip(found.words, found.paths, strict=True)
        if one and one.with_suffix("") == folder
    )
    paths = []
    for word, files in zip(found.words, contents, strict=True):
        names = (normalized(path.name), normalized(path.stem).replace(own, word) + suffix)
        alike = (one for one in files if normalized(one.name) in names or len(files) == 1)
        paths.append(next(alike, None))
    found = replace(found, paths=tuple(paths), is_in_folders=True)
    return found if len(found.present) >= 5 and path.absolute() in paths else None


class Folder:
    """Images indexed by name, in which any face finds its set."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.by_stem: dict[str, list[Path]] = {}
        for path in paths:
            self.by_stem.setdefault(normalized(path.stem), []).append(path)
        self.namesakes = Namesakes(paths)

    def set_of(self, path: Path) -> FaceSet | None:
        """The fullest set that a file belongs to, if at least half of it is there."""
        # Of five numbered files, the last is likelier to be missing than the first.
        best = max(
            self.sets_of(path),
            key=lambda found: (len(found.present), not found.is_vague, found.missing != 0),
            default=None,
        )
        if best and len(best.present) >= 5:
            return best
        if (six := self.namesakes.of(path)) and not (found := set_of_six(six)).spare:
            return found
        return best if best and len(best.words[0]) > 1 else None

    def sets_of(self, path: Path) -> Iterator[FaceSet]:
        stem = normalized(path.stem)
        # Lower case keeps nearly every name's length, and then messages can keep its spelling.
        spelled = path.stem if len(path.stem) == len(stem) else stem
        places = {word: list(_places(word, stem)) for word in WORDS if word in stem}
        for words, convention in FAMILIES:
            for before, after in (place for word in words for place in places.get(word, ())):
                stems = [before + word + after for word in words]
                if len(self.by_stem.keys() & stems) < FEWEST_FACES:
                    continue
                is_in_number = before.rstrip("0")[-1:].isdigit() or after[:1].isdigit()
                if words[0].isdigit() and (is_in_number or self._counts_past_six(before, after)):
                    continue
                paths = tuple(self._named(other, path) for other in stems)
                is_minecraft = words[0] == "0" and "panorama" in before
                pattern = spelled[: len(before)], spelled[len(stem) - len(after) :]
                # Six letters name faces, unless they are a part of the alphabet.
                is_series = (
                    words[0].isdigit()
                    or None in paths
                    or any(before + letter + after in self.by_stem for letter in "acg")
                )
                yield FaceSet(
                    paths,
                    tuple(words),
                    "minecraft" if is_minecraft else convention,
                    pattern,
                    is_vague=len("".join(words)) == 6 and is_series and not is_minecraft,
                )

    def _counts_past_six(self, before: str, after: str) -> bool:
        has = [f"{before}{number}{after}" in self.by_stem for number in (0, 6, 7)]
        return has[2] or (has[0] and has[1])

    def _named(self, stem: str, like: Path) -> Path | None:
        def likeness(path: Path) -> tuple[bool, int]:
            shared = sum(a == b for a, b in zip(path.name, like.name, strict=False))
            return path.suffix.lower() == like.suffix.lower(), shared

        return max(self.by_stem.get(stem, []), key=likeness, default=None)


def set_of_six(paths: Sequence[Path]) -> FaceSet:
    """Each name may hold a face's word among others, as right1 does. If not, seams must tell."""
    stems = [path.stem for path in paths]
    before = _shared_start(stems)
    after = _shared_start([stem[len(before) :][::-1] for stem in stems])[::-1]
    own = [normalized(stem[len(before) : len(stem) - len(after)]) for stem in stems]
    for words, convention in FAMILIES:
        holders = [[n for n, text in enumerate(own) if word in text] for word in words]
        if min(map(len, words)) > 1 and sorted(holders) == [[n] for n in range(6)]:
            named = tuple(paths[n] for (n,) in holders)
            return FaceSet(named, tuple(words), convention, (before, after))
    # One of the first two is not the odd one out.
    for five in (one for path in paths[:2] for one in Folder(paths).sets_of(path)):
        if len(five.present) == 5 and not five.is_vague:
            return replace(five, spare=next((x for x in paths if x not in five.present), None))
    in_order = tuple(sorted(paths, key=_natural_order))
    return FaceSet(in_order, (), "gl", (before, after), is_vague=True)


def _shared_start(texts: Sequence[str]) -> str:
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in columns)


def _places(word: str, stem: str) -> Iterator[tuple[str, str]]:
    """What comes before and after each occurrence of a word."""
    start = -1
    while (start := stem.find(word, start + 1)) >= 0:
        yield stem[:start], stem[start + len(word) :]


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name.lower())
