"""The one function behind every export."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .. import lighting, parallel
from ..arrays import Array
from ..errors import SkysmithError, choose
from ..formats import dds, ktx
from ..formats.writer import FORMATS, ImageWriter
from ..layouts import CONVENTIONS, LAYOUTS
from ..sphere_map import SphereMap
from . import sheets
from .atomic import Overwrite, staged
from .encoding import Encoding, TooBrightError, depths_to_try
from .target import Target, resolve

CONTENTS = ("sky", "irradiance", "roughness")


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
    depth: str | int | None = None,
    content: str = "sky",
    filter: str = "linear",
    keep_warp: bool = True,
    overwrite: Overwrite = False,
) -> list[Path]:
    """Write the sky, converted as need be, and return the files written. See docs/exporting.md."""
    path, content = Path(path), choose("content", content, CONTENTS)
    if not (isfinite(exposure) and abs(exposure) <= 64):
        raise SkysmithError(f"An exposure is from -64 to 64 stops, not {exposure}.")
    extension = choose("file type", path.suffix, [*FORMATS, ".json"])
    angles = {"rotation": rotation, "pitch": pitch, "roll": roll}
    if extension == ".json":
        return _save_harmonics(environment, path, angles, 2**exposure, overwrite)
    target = resolve(environment.projection, path, layout, convention, projection, fov, keep_warp)
    depths = depths_to_try(environment, extension, depth)
    keeps_alpha = content == "sky" and FORMATS[extension].has_alpha
    levels = _levels(environment.with_cutout(keeps_alpha), target, content, size, angles, filter)
    if target.layout == "cubemap":
        groups = [[path]]
    else:
        stems = (
            [path.stem] if len(levels) == 1 else [f"{path.stem}_m{n}" for n in range(len(levels))]
        )
        groups = [_paths(path.with_stem(stem), target) for stem in stems]
    paths = [one for group in groups for one in group]
    with staged(paths, overwrite) as temporaries:
        try:
            _write(levels, temporaries, target, Encoding(depths[0], 2**exposure))
        except TooBrightError:
            if len(depths) == 1:
                raise
            _write(levels, temporaries, target, Encoding(depths[1], 2**exposure))
    return paths


def _levels(
    environment: SphereMap,
    target: Target,
    content: str,
    size: int | None,
    angles: dict[str, Any],
    filter: str,
) -> list[SphereMap]:
    """The maps to write: one, or a chain of mips."""
    convert = partial(SphereMap.convert, projection=target.projection, fov=target.fov)
    if content == "sky":
        return [convert(environment, size=size, filter=filter, **angles)]
    turned = environment.convert(environment.projection, **angles)
    if content == "irradiance":
        return [convert(lighting.irradiance(turned, min(size or 32, 128)), size=size)]
    return [convert(level) for level in lighting.prefilter(turned, size or 256)]


def _paths(path: Path, target: Target) -> list[Path]:
    if target.layout != "faces":
        return [path]
    convention = CONVENTIONS[target.convention]
    return [
        path.with_stem(path.stem + convention.separator + word)
        for word in convention.suffixes.split()
    ]


def _write(levels: list[SphereMap], paths: list[Path], target: Target, encoding: Encoding) -> None:
    if target.layout == "cubemap":
        _write_container(levels, paths[0], target, encoding)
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
    layers, rules = _layers(environment, encoding), convention.for_layout(layout.name)
    with ImageWriter(
        path, shape, encoding.dtype, target.note, _envmap(target), channels=2 + len(layers)
    ) as writer:

        def write(bands: tuple[dict[int, Array], ...]) -> None:
            writer.write(_stripes(layers, bands, layout.columns))

        bands = (sheets.bands(layer, layout, target.arrangement, rules) for layer, _ in layers)
        # Not zip, which would hold on to each band while it makes the next.
        parallel.pipeline(write, map(lambda *together: together, *bands))


def _layers(environment: SphereMap, encoding: Encoding) -> list[tuple[SphereMap, sheets.Encode]]:
    """The colour and any alpha. Two are made whole first, so that they come in like bands."""
    if not environment.cutout:
        return [(environment, encoding)]
    color, alpha = (
        SphereMap(one.projection, one.faces, one.colorspace)
        for one in (environment, environment.cutout.alpha)
    )
    return [(color, encoding), (alpha, encoding.alpha)]


def _stripes(
    layers: list[tuple[SphereMap, sheets.Encode]], bands: Sequence[dict[int, Array]], columns: int
) -> Iterator[Array]:
    color, *alpha = (
        sheets.stripes(band, columns, layer.colorspace, encode)
        for (layer, encode), band in zip(layers, bands, strict=True)
    )
    return map(lambda *parts: np.dstack(parts)[..., :4], color, *alpha) if alpha else color


def _write_faces(
    environment: SphereMap, paths: Sequence[Path], target: Target, encoding: Encoding
) -> None:
    arrangement, layers = target.arrangement, _layers(environment, encoding)

    def write(face: tuple[int, Array]) -> None:
        cell, orientation = arrangement[face[0]]
        planes = [face[1], *(alpha.faces[face[0]] for alpha, _ in layers[1:])]
        with ImageWriter(
            paths[cell], environment.shape, encoding.dtype, target.note, channels=2 + len(layers)
        ) as writer:
            writer.write(_stripes(layers, [{0: orientation.apply(one)} for one in planes], 1))

    # Opposite faces share their look-ups, and large ones are not all held at once.
    is_small = 18 * environment.size**2 * environment.dtype.itemsize <= sheets.BAND_BYTES
    for numbers in [range(6)] if is_small else [(0, 1), (2, 3), (4, 5)]:
        parallel.parallel_map(
            "Writing", write, list(next(environment.in_bands(numbers, 1)).items())
        )


def _write_container(
    levels: list[SphereMap], path: Path, target: Target, encoding: Encoding
) -> None:
    arrangement, chain = target.arrangement, list(levels)
    while chain[-1].size > 1:
        chain.append(chain[-1].convert(chain[-1].projection, chain[-1].size // 2))
    mips = []
    for level in chain:
        layers = _layers(level, encoding)
        mip = np.empty((6, *level.shape, 2 + len(layers)), encoding.dtype)
        for (layer, encode), channels in zip(layers, (mip[..., :3], mip[..., 3:]), strict=False):
            for face, (cell, orientation) in zip(layer.faces, arrangement, strict=True):
                stored = encode(orientation.apply(face), layer.colorspace)
                channels[cell] = stored[..., : channels.shape[-1]]
        mips.append(mip)
    (dds if path.suffix.lower() == ".dds" else ktx).write(path, mips, target.note)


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
