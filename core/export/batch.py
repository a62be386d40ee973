"""Converting many skies, where one bad file does not stop the rest."""

import os
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from .. import parallel
from ..detection import Detection
from ..errors import SkysmithError
from ..formats import reader
from ..importing import discovery, loading
from .saving import Written, save
from .target import extension_for

SIDE_BY_SIDE_PIXELS = 2**25
"""Skies up to 8K are converted two at a time, so that no core waits for a decoder."""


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
    inputs: Sequence[str | PathLike[str]],
    output: str | PathLike[str],
    reading: Mapping[str, Any] | None = None,
    **writing: Any,
) -> list[Outcome]:
    """Convert each sky. `output` is a file, a folder, or a path with {name} in it.

    `reading` holds keywords for `load`, and the rest are those of `Environment.save`.
    """
    paths, output = [Path(one) for one in inputs], os.fspath(output)
    writing = {"keep_warp": False} | writing
    is_folder = output.endswith(("/", os.sep)) or Path(output).is_dir() or not Path(output).suffix
    if not is_folder and "{name}" not in output:
        return [_convert(paths[0], paths, Path(output), reading, **writing)]

    def target(sky: discovery.Entry) -> Path:
        usual = extension_for(sky.path.suffix, writing.get("layout"), writing.get("convention"))
        if "{name}" not in output:
            return Path(output, sky.name + usual)
        return Path(output.replace("{name}", sky.name) + usual * (not Path(output).suffix))

    def may_replace(path: Path) -> bool:
        if _key(path) in unnamed_sources:
            raise SkysmithError(
                f"{path} is one of the skies being converted. Write to another folder, or name "
                "each file that is to be replaced."
            )
        return bool(overwrite)

    def convert_one(sky: discovery.Entry) -> Outcome:
        try:
            if other := next((one for one in rivals[_key(target(sky))] if one != sky), None):
                raise SkysmithError(
                    f"{sky.path} would be written over {other.path.name} or its result. Rename it."
                )
            return _convert(sky.path, sky, target(sky), reading, overwrite=may_replace, **writing)
        except SkysmithError as error:
            is_named = sky.path.name in str(error)
            return Outcome(
                sky.path,
                Written(),
                error if is_named else SkysmithError(f"{sky.path.name}: {error}"),
            )

    skies = discovery.skies_among(paths)
    if not skies:
        raise SkysmithError(f"There is no image in {paths[0]}. Choose another folder.")
    overwrite = writing.pop("overwrite", False)
    sources = (
        path for sky in skies for path in (sky.face_set.present if sky.face_set else [sky.path])
    )
    unnamed_sources = set(map(_key, sources)) - set(map(_key, paths))
    # For each name that is written: the first sky to want it, and those that are read from it.
    rivals = {_key(target(sky)): [sky] for sky in reversed(skies)}
    for sky in skies:
        rivals.get(_key(sky.path.with_name(sky.name + sky.path.suffix)), []).append(sky)
    shapes = [reader.shape_of(sky.path) or (0, 0) for sky in skies]
    are_small = all(height * width <= SIDE_BY_SIDE_PIXELS for height, width in shapes)
    return parallel.parallel_map("Converting", convert_one, skies, threads=2 if are_small else 1)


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
    return str(path.resolve()).lower()
