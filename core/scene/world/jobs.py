"""More work on a sky's files that needs no Blender, so that a worker process can run it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...arrays import Array
from ...environment import load
from ...errors import SkysmithError
from ...library import scanning
from .preparing import Prepared, from_files


def export(
    sources: Sequence[str], overrides: dict[str, Any], path: Path, **options: Any
) -> list[Path]:
    return load(sources, **overrides).save(path, keep_warp=False, **options)


def cube(
    sources: Sequence[str], overrides: dict[str, Any], exposure: float, **options: Any
) -> list[Array]:
    """Linear faces."""
    return list(load(sources, **overrides).convert("cube", **options).linear() * 2**exposure)


def next_sky(folder: Path, sources: Sequence[str], step: int, **options: Any) -> Prepared:
    """The next (1) or the previous (-1) sky beside these files, at their resolution."""
    skies = scanning.skies_in(Path(sources[0]).parent)[::step]
    own = [
        (place, one.width)
        for place, sky in enumerate(skies)
        for one in sky.variants
        if one.path in sources
    ]
    place, width = own[0] if own else (-1, None)
    for sky in skies[place + 1 :] + skies[: max(place, 0)]:
        with suppress(SkysmithError):  # Folders hold previews and broken downloads too.
            return from_files(folder, sky.nearest(width).path, **options)
    raise SkysmithError("There is no other sky in this one's folder.")
