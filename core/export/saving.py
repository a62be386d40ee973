"""The one function behind every export."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any

from .. import lighting, parallel
from ..errors import SkysmithError, choose
from ..formats.writer import WRITABLE, ImageWriter
from ..layouts import CONVENTIONS, LAYOUTS
from ..sphere_map import SphereMap
from . import containers, sheets
from .atomic import Overwrite, staged
from .encoding import LIMITS, Encoding, TooBrightError
from .plan import USUAL_SIZES, Plan, plan
from .spreading import spread
from .target import Target, resolve, with_extension
from .tone_mapping import CURVES, Curve


class Written(list[Path]):
    """The files of an export, and what the user should know about them."""

    warnings: Sequence[str] = ()


def save(
    environment: SphereMap,
    path: str | PathLike[str],
    layout: str | None = None,
    *,
    convention: str | None = None,
    projection: str | None = None,
    size: int | None = None,
    fov: float | None = None,
    rotation: float = 0,
    pitch: float = 0,
    roll: float = 0,
    exposure: float = 0,
    tonemap: str | Curve | None = None,
    depth: str | int | None = None,
    content: str = "sky",
    filter: str = "linear",
    keep_warp: bool = True,
    overwrite: Overwrite = False,
) -> Written:
    """Write the sky, converted as need be, and return the files written. See docs/exporting.md."""
    if not (isfinite(exposure) and abs(exposure) <= 64):
        raise SkysmithError(f"An exposure is from -64 to 64 stops, not {exposure}.")
    curve = (
        tonemap if callable(tonemap) else CURVES[choose("tone mapping", tonemap or "clip", CURVES)]
    )
    angles = {"rotation": rotation, "pitch": pitch, "roll": roll}
    path = with_extension(Path(path), environment, layout, convention)
    if choose("file type", path.suffix, [*WRITABLE, ".json"]) == ".json":
        return Written(_save_harmonics(environment, path, angles, 2**exposure, overwrite))
    target = resolve(environment.projection, path, layout, convention, projection, fov, keep_warp)
    planned = plan(environment, path, target, content, size, depth)
    has_alpha = WRITABLE[target.extension].has_alpha and planned.depths[0] not in ("rgb9e5", "bc6h")
    environment = environment.with_cutout(has_alpha and planned.content == "sky")
    levels = _levels(environment, planned, angles | {"rotation": rotation + target.heading}, filter)
    encoding, *wider = (Encoding(one, 2**exposure, curve) for one in planned.depths)
    with staged(planned.paths, overwrite) as temporaries:
        try:
            _write(levels, temporaries, planned, encoding)
        except TooBrightError:
            if wider:
                encoding = wider[0]
            else:
                limit = 0.999 * LIMITS[encoding.depth] / encoding.gain
                levels = [spread(level, limit) for level in levels]
            _write(levels, temporaries, planned, encoding)
    written = Written(planned.paths)
    written.warnings = [*target.warnings(), *encoding.warnings()]
    return written


def files(
    environment: SphereMap, path: Path, layout: str | None = None, **options: Any
) -> list[Path]:
    """What `save` would write with these options. Only the sky's type and map matter."""
    if path.suffix.lower() == ".json":
        return [path]
    choose("file type", path.suffix, WRITABLE)
    convention, projection = options.get("convention"), options.get("projection")
    target = resolve(environment.projection, path, layout, convention, projection, None, False)
    content, size, depth = options.get("content", "sky"), options.get("size"), options.get("depth")
    return plan(environment, path, target, content, size, depth).paths


def _levels(
    environment: SphereMap, planned: Plan, angles: dict[str, Any], filter: str
) -> list[SphereMap]:
    """The maps to write: one, or a chain of mips."""
    target, size = planned.target, planned.size
    convert = partial(SphereMap.convert, projection=target.projection, fov=target.fov)
    if planned.content == "sky":
        return [convert(environment, size=size, filter=filter, **angles)]
    turned = environment.convert(environment.projection, **angles)
    edge = size or USUAL_SIZES[planned.content]
    if planned.content == "irradiance":
        return [convert(lighting.irradiance(turned, min(edge, 128)), size=size)]
    return [convert(level) for level in lighting.prefilter(turned, edge, planned.roughnesses)]


def _write(levels: list[SphereMap], paths: list[Path], planned: Plan, encoding: Encoding) -> None:
    target = planned.target
    if target.extension == ".vtf":
        containers.write_source(levels[0], planned.paths, paths, target, encoding)
    elif target.layout == "cubemap":
        encoding.check(levels[0])
        chain = levels if planned.roughnesses else containers.with_mips(levels[0])
        containers.write(chain, paths[0], target, encoding)
    elif target.layout == "faces":
        for number, level in enumerate(levels):
            _write_faces(level, paths[6 * number : 6 * number + 6], target, encoding)
    else:
        for level, path in zip(levels, paths, strict=True):
            _write_sheet(level, path, target, encoding)


def _write_sheet(environment: SphereMap, path: Path, target: Target, encoding: Encoding) -> None:
    layout, convention = LAYOUTS[target.layout], CONVENTIONS[target.convention]
    height, width = environment.shape
    shape = height * layout.rows, width * layout.columns
    layers, rules = sheets.layers(environment, encoding), convention.for_layout(layout.name)
    with ImageWriter(
        path,
        shape,
        encoding.dtype,
        target.note,
        _envmap(target),
        channels=2 + len(layers),
        is_panorama=layout.name == "latlong",
    ) as writer:
        parallel.pipeline(
            lambda band: writer.write(sheets.encoded(layers, band, layout.columns)),
            sheets.bands(layers, layout, target.arrangement, rules),
        )


def _write_faces(
    environment: SphereMap, paths: Sequence[Path], target: Target, encoding: Encoding
) -> None:
    """All six at once, as they share their look-ups."""
    layers = sheets.layers(environment, encoding)
    shape, channels = environment.shape, 2 + len(layers)
    cells = {cell: (face, turn) for face, (cell, turn) in enumerate(target.arrangement)}
    with ExitStack() as files:
        writers = [
            files.enter_context(
                ImageWriter(path, shape, encoding.dtype, target.note, channels=channels)
            )
            for path in paths
        ]

        def write(band: sheets.Band, cell: int) -> None:
            writers[cell].write(sheets.encoded(layers, [{0: layer[cell]} for layer in band]))

        for rows in sheets.band_rows(environment, len(cells)):
            start, end = rows.start / shape[0], rows.stop / shape[0]
            with parallel.step("Writing", start, (start + end) / 2):
                band = sheets.band(layers, cells, rows)
            with parallel.step("Writing", (start + end) / 2, end):
                parallel.parallel_map("Writing", partial(write, band), range(len(writers)))
            del band


def _envmap(target: Target) -> int | None:
    """The value of OpenEXR's attribute."""
    kinds = {"latlong": 0, "strip_vertical": 1}
    return kinds.get(target.layout) if target.convention == "openexr" else None


def _save_harmonics(
    environment: SphereMap, path: Path, angles: dict[str, Any], gain: float, overwrite: Overwrite
) -> list[Path]:
    with staged([path], overwrite) as (temporary,):
        turned = environment.convert(environment.projection, **angles)
        description = lighting.describe_harmonics(lighting.harmonics(turned) * gain)
        temporary.write_text(json.dumps(description, indent=2) + "\n")
    return [path]
