"""Finds six square pictures that are named alike, whatever their names mean."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..detection.names import normalized
from ..formats import reader

CROWD = 60
"""Among more files than this, a shared beginning means nothing."""
WORD = 3
"""The fewest letters that names do not share by chance."""
FEW = 12
"""A set may lie beside its preview and other sizes of itself."""


class Namesakes:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = {_key(path): path for path in paths}
        self.keys = sorted(self.paths)
        self.shape_of = cache(reader.shape_of)

    def of(self, path: Path) -> list[Path]:
        """The six whose names begin and end most like this one's, or none."""
        keys = self._most_like(_key(path))
        shape = self.shape_of(path) if 6 <= len(keys) <= FEW else None
        if not shape or shape[0] != shape[1]:
            return []
        shapes = {self.paths[one]: self.shape_of(self.paths[one]) for one in keys}
        same = [one for one, own in shapes.items() if own == shape]
        # A plain top or bottom is often stored smaller.
        squares = [one for one, own in shapes.items() if own and own[0] == own[1]]
        return next((found for found in (same, squares) if len(found) == 6), [])

    def _most_like(self, key: str) -> list[str]:
        """The fewest that are six or more. They share a word, unless they are all that there is."""
        first = key.index("/") + 1
        lengths = range(len(key), first - 1, -1)
        start = next((n for n in lengths if len(self._beginning_with(key[:n])) >= 6), first)
        places = self._beginning_with(key[:start])
        for end in range(start, len(key) + 1) if len(places) <= CROWD else ():
            keys = [self.keys[place] for place in places if self.keys[place].endswith(key[end:])]
            if len(keys) >= 6:
                is_all = len(keys) == len(self._beginning_with(key[:first]))
                return keys if is_all or start - first + len(key) - end >= WORD else []
        return []

    def _beginning_with(self, start: str) -> range:
        return range(*(bisect_left(self.keys, start + end) for end in ("", "\U0010ffff")))


def _key(path: Path) -> str:
    """Sorts by type first, since a set has one."""
    return f"{path.suffix.lower()}/{normalized(path.stem)}"
