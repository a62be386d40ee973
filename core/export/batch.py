"""Converting many skies, where one bad file does not stop the rest."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from .. import parallel
from ..detection import Detection
from ..errors import SkysmithError
from ..formats import reader
from ..importing import discovery, loading
from . import lanes
from .saving import Written, save
from .target import extension_for

BYTES_A_CORE, LEAST_BYTES = 2**28, 5 * 2**28
"""The memory that a batch may take, unless one sky alone needs more."""
PROCESS_BYTES = 2**27
"""What a lane takes besides its sky's pixels. As many pixels take about as long as its start."""


class Outcome(NamedTuple):
    source: Path
    written: Written
    error: SkysmithError | None = None
    detection: Detection | None = None

    @property
    def warnings(self) -> list[str]:
        """An unsure layout, with the keywords that select each candidate, and any notes."""
        return [*(self.detection.warnings() if self.detection else ()), *self.written.warnings]


def convert(
    inputs: str | PathLike[str] | Sequence[str | PathLike[str]],
    output: str | PathLike[str],
    reading: Mapping[str, Any] | None = None,
    **writing: Any,
) -> list[Outcome]:
    """Convert each sky. `output` is a file, a folder, or a path with {name} in it.

    `reading` holds keywords for `load`, and the rest are those of `Environment.save`.
    """
    paths, output = discovery.as_paths(inputs), os.fspath(output)
    writing = {"keep_warp": False} | writing
    # The dot in "skies_v1.2" begins no file type.
    has_type = bool(re.fullmatch(r"\.[A-Za-z]{2,}\d?", Path(output).suffix))
    is_folder = output.endswith(("/", os.sep)) or os.path.isdir(output) or not has_type
    if not is_folder and "{name}" not in output:
        return [_convert(paths[0], paths, Path(output), reading, **writing)]

    def target(sky: discovery.Entry) -> Path:
        usual = extension_for(sky.path.suffix, writing.get("layout"), writing.get("convention"))
        if "{name}" not in output:
            return Path(output, sky.name + usual)
        return Path(output.replace("{name}", sky.name) + usual * (not has_type))

    skies = discovery.skies_among(paths)
    if not skies:
        raise SkysmithError(f"There is no image in {paths[0]}. Choose another folder.")
    overwrite = writing.pop("overwrite", False)
    unnamed_sources = {_key(path) for sky in skies for path in _files(sky)} - set(map(_key, paths))
    writing["overwrite"] = partial(_may_replace, bool(overwrite), unnamed_sources)
    # For each name that is written: the first sky to want it, and those that are read from it.
    rivals = {_key(target(sky)): [sky] for sky in reversed(skies)}
    for sky in skies:
        rivals.get(_key(sky.path.with_name(sky.name + sky.path.suffix)), []).append(sky)
    jobs = [
        partial(_attempt, sky, target(sky), rivals[_key(target(sky))], reading, writing)
        for sky in skies
    ]
    # A script's own tone curve cannot be sent to another process.
    count = 1 if callable(writing.get("tonemap")) else _lane_count(skies)
    return [
        outcome or Outcome(sky.path, Written(), _crash(sky.path))
        for sky, outcome in zip(skies, lanes.run("Converting", jobs, count), strict=True)
    ]


def _lane_count(skies: Sequence[discovery.Entry]) -> int:
    """One for each core, as far as memory allows and there is work to repay its start."""
    sizes = [sum(map(reader.decoded_bytes, _files(sky))) for sky in skies]
    fitting = max(parallel.CORES * BYTES_A_CORE, LEAST_BYTES) // (max(sizes) + PROCESS_BYTES)
    worthwhile = 1 + sum(sizes) // PROCESS_BYTES + len(skies) // 8
    return max(min(parallel.CORES, len(skies), fitting, worthwhile), 1)


def _files(sky: discovery.Entry) -> Sequence[Path]:
    return sky.face_set.present if sky.face_set else [sky.path]


def _may_replace(overwrite: bool, unnamed_sources: Collection[str], path: Path) -> bool:
    if _key(path) in unnamed_sources:
        raise SkysmithError(
            f"{path} is one of the skies being converted. Write to another folder, or name "
            "each file that is to be replaced."
        )
    return overwrite


def _attempt(
    sky: discovery.Entry,
    target: Path,
    rivals: Sequence[discovery.Entry],
    reading: Mapping[str, Any] | None,
    writing: Mapping[str, Any],
) -> Outcome:
    try:
        if other := next((one for one in rivals if one != sky), None):
            raise SkysmithError(
                f"{sky.path} would be written over {other.path.name} or its result. Rename it."
            )
        return _convert(sky.path, sky, target, reading, **writing)
    except SkysmithError as error:
        # A new one, since a traceback would keep the sky's pixels in memory.
        prefix = "" if sky.path.name in str(error) else f"{sky.path.name}: "
        return Outcome(sky.path, Written(), SkysmithError(f"{prefix}{error}"))


def _crash(path: Path) -> SkysmithError:
    return SkysmithError(
        f"The process that was converting {path.name} crashed. The file may be damaged, or too "
        "large for the memory that is free."
    )


def _convert(
    source: Path,
    given: discovery.Paths,
    target: Path,
    reading: Mapping[str, Any] | None,
    **writing: Any,
) -> Outcome:
    sky = loading.open_sky(given, **reading or {})
    environment, found = sky.assemble_with_alpha(), sky.detection
    del sky  # Its images can go, where the map is not a view of them.
    return Outcome(source, save(environment, target, **writing), detection=found)


def _key(path: Path) -> str:
    return os.path.realpath(path).lower()
