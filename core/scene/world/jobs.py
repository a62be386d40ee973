"""More work on a sky's files that needs no Blender, so that a worker process can run it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...environment import load
from ...errors import SkysmithError
from ...importing import discovery
from .preparing import Prepared, from_files


def export(
    sources: Sequence[str], overrides: dict[str, Any], path: Path, **options: Any
) -> list[Path]:
    return load(sources, **overrides).save(path, keep_warp=False, **options)


def next_sky(folder: Path, sources: Sequence[str], step: int, **options: Any) -> Prepared:
    """The next (1) or the previous (-1) sky beside these files."""
    own = [Path(path) for path in sources]
    paths = [entry.path for entry in discovery.skies_among([own[0].parent])][::step]
    place = next((number for number, path in enumerate(paths) if path in own), -1)
    for path in paths[place + 1 :] + paths[: max(place, 0)]:
        if path not in own:
            with suppress(SkysmithError):  # Folders hold previews and broken downloads too.
                return from_files(folder, path, **options)
    raise SkysmithError("There is no other sky in this one's folder.")
