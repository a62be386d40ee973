"""The library as the sidebar shows it. It reads the cache, and a worker brings that up to date."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews

from ..core.errors import SkysmithError
from ..core.library import scan
from ..core.library.catalog import Catalog, Sky, Variant
from ..core.worker import Worker
from . import preferences

POLL_SECONDS = 0.5
Item = tuple[str, str, str, int | str, int]


class Browser:
    """It holds no Blender data, so a timer may change it."""

    def __init__(self) -> None:
        self.skies: list[Sky] = []
        self.favorites: set[str] = set()
        self.status = self.problem = ""
        self._folders: list[str] = []
        self._by_path: dict[str, tuple[Sky, Variant]] = {}
        self._files: set[str] = set()
        self._items: dict[tuple[str, bool], list[Item]] = {}
        self._worker: Worker[None] | None = None
        self._previews: Any = None

    @property
    def catalog(self) -> Catalog:
        return Catalog(preferences.user_folder())

    def open(self) -> bool:
        """Follow the preferences, and say whether there is a library."""
        if (folders := preferences.library_folders()) != self._folders:
            self._folders = folders
            self.rescan()
        return bool(folders)

    def rescan(self) -> None:
        self.reload()
        self._stop()
        if self._folders:
            self.status = "Looking for skies..."
            # Not from here, which may be a draw: starting a process takes a moment.
            bpy.app.timers.register(self._poll, first_interval=0.01, persistent=True)

    def reload(self) -> None:
        if not self._folders:
            self.skies, self._by_path, self._items = [], {}, {}
            return
        catalog = self.catalog
        # One library folder may lie in another.
        self.skies = [*{sky.identity: sky for sky in catalog.skies(self._folders)}.values()]
        self.favorites, self._files, self._items = catalog.favorites(), catalog.cached_files(), {}
        self._by_path = {one.path: (sky, one) for sky in self.skies for one in sky.variants}

    def close(self) -> None:
        self._stop()
        if self._previews is not None:
            bpy.utils.previews.remove(self._previews)
        self.__init__()  # type: ignore[misc]

    def find(self, paths: Sequence[str]) -> tuple[Sky, Variant] | None:
        """The entry that any of these files belongs to."""
        return next(filter(None, map(self._by_path.get, paths)), None)

    def items(self, search: str, only_favorites: bool) -> list[Item]:
        """For a menu, in which a sky's number is its place in `skies` plus one."""
        if (search, only_favorites) not in self._items:
            thumbnails = self.catalog.thumbnails
            self._items = {
                (search, only_favorites): [
                    self._item(number, sky, thumbnails)
                    for number, sky in enumerate(self.skies, 1)
                    if sky.matches(search)
                    and (not only_favorites or sky.identity in self.favorites)
                ]
            }
        return self._items[search, only_favorites]

    def _item(self, number: int, sky: Sky, thumbnails: Path) -> Item:
        name, about = _printable(sky.name), _printable(sky.variants[0].path)
        icon: int | str = "TIME"
        if (picture := f"{sky.thumbnail}.png") in self._files:
            if self._previews is None:
                self._previews = bpy.utils.previews.new()
            if picture not in self._previews:
                # Blender reads it when it is first drawn, and not on the main thread.
                self._previews.load(picture, f"{thumbnails}/{picture}", "IMAGE")
            icon = self._previews[picture].icon_id
        elif f"{sky.thumbnail}.txt" in self._files:
            name, icon = f"Unreadable: {name}", "ERROR"
            with suppress(OSError):
                about = (thumbnails / f"{sky.thumbnail}.txt").read_text("utf-8")
        return sky.thumbnail, "★ " * (sky.identity in self.favorites) + name, about, icon, number

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker, self.status = None, ""

    def _poll(self) -> float | None:
        """Of several timers, whichever comes first does the work."""
        if not self.status:
            return None
        try:
            is_done = self._advance()
        except (SkysmithError, RuntimeError, OSError) as error:
            self._stop()
            self.problem, is_done = str(error), True
        for window in bpy.context.window_manager.windows:
            for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
                for region in (region for region in area.regions if region.type == "UI"):
                    region.tag_redraw()
        return None if is_done else POLL_SECONDS

    def _advance(self) -> bool:
        if self._worker is None:
            self._worker, self.problem = (
                Worker(partial(scan, self.catalog.cache, self._folders)),
                "",
            )
        before, is_done = self._worker.progress, self._worker.is_done()
        progress = self._worker.progress
        if is_done:
            try:
                self._worker.result()
            except (SkysmithError, RuntimeError):
                if not progress:
                    raise
                # That file took the worker down. The next one goes on after it.
                self.catalog.failure(progress[0]).write_text(
                    "It crashes the program that reads it."
                )
                self._worker = None
                return False
            self._stop()
        elif progress:
            self.status = f"Making thumbnails: {progress[1]:.0%}"
        if is_done or progress != before:
            self.reload()
        return is_done


def _printable(text: str) -> str:
    """A file's name need not be valid UTF-8."""
    return text.encode("utf-8", "replace").decode()


BROWSER = Browser()
