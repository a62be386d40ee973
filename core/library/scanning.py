"""Finds the skies in folders, and makes their thumbnails."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from .. import parallel
from ..arrays import Array
from ..errors import SkysmithError
from ..export.atomic import staged
from ..formats.color import encode
from ..formats.writer import ImageWriter
from ..importing import discovery, loading
from ..importing.discovery import Entry
from .catalog import Catalog, Sky, Variant

THUMBNAIL_HEIGHT = 128
RESOLUTION = re.compile(r"(?:^|[_\-. ]+)(\d{1,2}(?:\.\d)?)k(?=$|[_\-. ])", re.IGNORECASE)


def scan(cache: Path, folders: Sequence[str]) -> None:
    """The catalog is written first. Then each thumbnail's name is reported before it is made."""
    catalog = Catalog(cache)
    with parallel.listening(lambda *_: None):
        found = {folder: list(_skies_under(Path(folder))) for folder in folders}
    catalog.set_skies(found)
    skies = [sky for some in found.values() for sky in some]
    if all(found.values()):  # An unplugged drive's thumbnails will be wanted again.
        catalog.forget_all_but(sky.thumbnail for sky in skies)
    done = {name.partition(".")[0] for name in catalog.cached_files()}
    waiting = [sky for sky in skies if sky.thumbnail not in done]
    for number, sky in enumerate(waiting):
        parallel.report(sky.thumbnail, number / len(waiting))
        with parallel.listening(lambda *_: None):
            _make_thumbnail(catalog, sky)


def skies_in(folder: Path, label: str = "") -> list[Sky]:
    return _grouped(discovery.skies_among([folder]), label)


def _skies_under(root: Path) -> Iterator[Sky]:
    entries: dict[Path, list[Entry]] = {}
    seen = set()
    for folder, inner, _ in os.walk(root, followlinks=True):
        is_new = (real := os.path.realpath(folder)) not in seen
        seen.add(real)
        inner[:] = sorted(name for name in inner if is_new and not name.startswith((".", "__")))
        with suppress(SkysmithError):
            found = discovery.skies_among([Path(folder)]) if is_new else []
            entries.setdefault(_home(Path(folder), root), []).extend(found)
    for home, found in entries.items():
        yield from _grouped(found, "/".join(home.relative_to(root).parts))


def _home(folder: Path, root: Path) -> Path:
    """Folders named 2k and 8k hold the same skies."""
    return folder.parent if folder != root and RESOLUTION.fullmatch(folder.name) else folder


def _grouped(entries: Sequence[Entry], folder: str) -> list[Sky]:
    """Names that differ only in resolution are one sky."""
    groups: dict[object, list[tuple[float, Entry]]] = {}
    for entry in entries:
        said = RESOLUTION.search(entry.name) or RESOLUTION.fullmatch(entry.path.parent.name)
        key = _plain_name(entry).casefold() if said else entry.path
        groups.setdefault(key, []).append((float(said[1]) if said else 0, entry))
    return [_sky(sorted(group, key=lambda one: one[0]), folder) for group in groups.values()]


def _plain_name(entry: Entry) -> str:
    return RESOLUTION.sub("", entry.name).strip("_-. ") or entry.path.parent.name


def _sky(group: list[tuple[float, Entry]], folder: str) -> Sky:
    counts, (width, first) = Counter(width for width, _ in group), group[0]
    variants = [
        Variant(
            str(entry.path),
            f"{size:g}K" + f" {entry.path.suffix[1:].upper()}" * (counts[size] > 1),
            size,
        )
        for size, entry in group
    ]
    name, stamps = _plain_name(first), []
    for path in first.face_set.present if first.face_set else [first.path]:
        with suppress(OSError):
            stamps.append((str(path), (status := path.stat()).st_size, status.st_mtime_ns))
    thumbnail = hashlib.sha256(repr((first.path, stamps)).encode()).hexdigest()[:20]
    home = _home(first.path.parent, Path())
    return Sky(name, folder, str(home / name if width else first.path), thumbnail, variants)


def _make_thumbnail(catalog: Catalog, sky: Sky) -> None:
    try:
        small = loading.load_map(sky.variants[0].path).convert("latlong", THUMBNAIL_HEIGHT)
    except (SkysmithError, MemoryError) as error:
        reason = str(error) or "There is not enough memory to read it."
        catalog.failure(sky.thumbnail).write_text(reason, "utf-8", "replace")
        return
    light = small.linear()[0]
    if small.native_dtype.kind == "f":
        light = _tone_mapped(light)
    with (
        staged([catalog.picture(sky.thumbnail)], overwrite=True) as (path,),
        ImageWriter(path, light.shape[:2], np.uint8) as writer,
    ):
        writer.write([encode(light, "linear", np.uint8)])


def _tone_mapped(light: Array) -> Array:
    """Files may be in any units. Half-way to an even exposure, a night still looks like one."""
    level = max(float(np.quantile(light, 0.75)), 1e-9)
    exposed = np.maximum(light, 0) * (np.clip(level**0.5, 0.15, 0.9) / level)
    return (1 - np.exp(-exposed)).astype(np.float32)
