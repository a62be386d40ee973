"""The library as it is cached. Everything here lies in one folder of our own."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import SkysmithError

VERSION = 1
USUAL_WIDTH = 2
"""In K. It lights a scene as well as any, and loads at once."""


class Variant(NamedTuple):
    """One resolution or file type of a sky."""

    path: str
    label: str
    width: float
    """In K, as its name says. 0 if it does not."""


class Sky(NamedTuple):
    name: str
    folder: str
    """From the library's folder down."""
    identity: str
    """The same for as long as the sky stays where it is."""
    thumbnail: str
    """The stem of its files in the cache. It changes when the sky's files do."""
    variants: Sequence[Variant]
    """Smallest first."""

    def nearest(self, width: float | None = None) -> Variant:
        """Of equals, the first."""
        return min(self.variants, key=lambda one: abs(one.width - (width or USUAL_WIDTH)))

    def matches(self, search: str) -> bool:
        text = f"{self.folder} {self.name}".casefold()
        return all(word in text for word in search.casefold().split())


class Catalog:
    def __init__(self, cache: Path) -> None:
        self.cache, self.thumbnails = cache, cache / "thumbnails"

    def skies(self, folders: Sequence[str]) -> list[Sky]:
        """Those in these folders at the last scan."""
        found = self._read("catalog") or {}
        rows = (row for folder in folders for row in found.get(folder, ()))
        return [Sky(*row[:4], [Variant(*one) for one in row[4]]) for row in rows]  # type: ignore[call-arg]

    def set_skies(self, by_folder: dict[str, list[Sky]]) -> None:
        self._write("catalog", by_folder)

    def favorites(self) -> set[str]:
        return set(self._read("favorites") or ())

    def toggle_favorite(self, sky: Sky) -> None:
        self._write("favorites", sorted(self.favorites() ^ {sky.identity}))

    def picture(self, thumbnail: str) -> Path:
        return self.thumbnails / f"{thumbnail}.png"

    def failure(self, thumbnail: str) -> Path:
        """In place of a picture: a text that says why there is none."""
        return self.thumbnails / f"{thumbnail}.txt"

    def cached_files(self) -> set[str]:
        return set(os.listdir(self.thumbnails)) if self.thumbnails.is_dir() else set()  # noqa: PTH208

    def forget_all_but(self, thumbnails: Iterable[str]) -> None:
        kept = set(thumbnails)
        for name in self.cached_files():
            if name.partition(".")[0] not in kept and not name.startswith("."):
                (self.thumbnails / name).unlink(missing_ok=True)

    def _read(self, name: str) -> Any:
        with suppress(OSError, ValueError):
            version, content = json.loads((self.cache / f"{name}.json").read_bytes())
            return content if version == VERSION else None
        return None

    def _write(self, name: str, content: Any) -> None:
        """Whole or not at all, as another Blender may be reading."""
        partial = self.cache / f".{name}-{os.getpid()}"
        try:
            self.thumbnails.mkdir(parents=True, exist_ok=True)
            partial.write_text(json.dumps([VERSION, content]))
            partial.replace(self.cache / f"{name}.json")
        except OSError as error:
            raise SkysmithError(f"{self.cache} cannot be written to: {error.strerror}.") from None
