"""Which files, by their names, are one cube's faces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import detection
from ..detection.names import normalized
from ..errors import SkysmithError
from ..formats.extensions import READABLE
from ..formats.image import Image
from ..layouts import CONVENTIONS

AXES = [(axis, sign) for axis in "xyz" for sign in (0, 1)]
SIGNS = (("p", "n"), ("pos", "neg"), ("positive", "negative"), ("plus", "minus"), ("+", "-"))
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
    )
]
POLES = [
    words.split("/")
    for words in (
        "top/bottom",
        "up/down",
        "up/dn",
        "top/bot",
        "top/down",
        "up/bottom",
        "tp/bt",
        "u/d",
        "t/b",
    )
]
# Each set of names, in the order of its convention's files. Earlier rows win ties.
FAMILIES = [
    *(
        (CONVENTIONS[name].suffixes.split(), name)
        for name in ("gl", "quake", "unity", "ogre", "compass")
    ),
    *(
        ([form.format(axis=axis, sign=signs[sign]) for axis, sign in AXES], "gl")
        for signs in SIGNS
        for form in ("{sign}{axis}", "{axis}{sign}", "{sign}_{axis}", "{axis}_{sign}")
    ),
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


@dataclass(frozen=True)
class FaceSet:
    """Files named alike. A place is None where its file is missing."""

    paths: tuple[Path | None, ...]
    words: tuple[str, ...]
    convention: str
    pattern: tuple[str, str] = ("", "")
    """What comes before and after the word in each name."""
    is_chosen: bool = False
    """The user picked these very files."""

    @property
    def name(self) -> str:
        return "".join(self.pattern).strip("_-. ") or self.present[0].resolve().parent.name

    @property
    def present(self) -> list[Path]:
        return [path for path in self.paths if path]

    @property
    def is_vague(self) -> bool:
        """Unrelated pictures are numbered and lettered too, so such names prove nothing."""
        return len(self.words[0]) == 1 and self.convention != "minecraft"

    def detect(self, images: Sequence[Image]) -> detection.Detection:
        words = () if self.is_vague else self.words
        return detection.of_faces(self.present[0], images, self.convention, words)

    def incomplete(self) -> SkysmithError:
        before, after = self.pattern
        known = self.present[0]
        missing = [
            f"{before}{word}{after}{known.suffix}"
            for word, path in zip(self.words, self.paths, strict=True)
            if path is None
        ]
        return SkysmithError(
            f"{known.name} is one face of a cube, but its set lacks {', '.join(missing)}. "
            "Put all six faces in one folder."
        )


def images_in(folder: Path) -> list[Path]:
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() in READABLE]
    except OSError as error:
        raise SkysmithError(f"{folder} cannot be listed: {error.strerror}.") from None
    # macOS leaves a "._" file beside each file on other systems' disks.
    return sorted((path for path in paths if not path.name.startswith("._")), key=_natural_order)


class Folder:
    """Images indexed by name, in which any face finds its set."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.by_stem: dict[str, list[Path]] = {}
        for path in paths:
            self.by_stem.setdefault(normalized(path.stem), []).append(path)

    def set_of(self, path: Path) -> FaceSet | None:
        """The fullest set that a file belongs to, if at least half of it is there."""
        best = max(self._sets_of(path), key=lambda found: len(found.present), default=None)
        return None if best and best.is_vague and len(best.present) < 5 else best

    def _sets_of(self, path: Path) -> Iterator[FaceSet]:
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
                yield FaceSet(
                    paths, tuple(words), "minecraft" if is_minecraft else convention, pattern
                )

    def _counts_past_six(self, before: str, after: str) -> bool:
        has = [f"{before}{number}{after}" in self.by_stem for number in (0, 6, 7)]
        return has[2] or (has[0] and has[1])

    def _named(self, stem: str, like: Path) -> Path | None:
        def likeness(path: Path) -> tuple[bool, int]:
            shared = sum(a == b for a, b in zip(path.name, like.name, strict=False))
            return path.suffix.lower() == like.suffix.lower(), shared

        return max(self.by_stem.get(stem, []), key=likeness, default=None)


def unnamed_set(paths: Sequence[Path]) -> FaceSet:
    """Six files whose names say nothing; only their seams can."""
    return FaceSet(tuple(sorted(paths, key=_natural_order)), tuple("012345"), "gl")


def _places(word: str, stem: str) -> Iterator[tuple[str, str]]:
    """What comes before and after each occurrence of a word."""
    start = -1
    while (start := stem.find(word, start + 1)) >= 0:
        yield stem[:start], stem[start + len(word) :]


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name.lower())
