"""The slow half of an import. It needs no Blender, so a worker process can run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from os.path import abspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import parallel
from ...arrays import Array
from ...detection import Detection
from ...errors import SkysmithError, choose
from ...formats.color import encode
from ...importing import loading
from ...importing.discovery import Paths
from ...layouts import CONVENTIONS, LAYOUTS, LayoutSpec
from ...projections import PROJECTIONS, Projection, texels
from ...shader import atlas
from ...shader.textures import TEXTURES
from ...sphere_map import FILTERS, SphereMap
from . import checksums
from .sun_fit import SunFit, fit_sun

if TYPE_CHECKING:
    from ..schema import Detected, ImportRecord

PREVIEW_HEIGHT = 96
BLENDER_FORMATS = ("openexr", "hdr", "png", "jpeg", "targa", "tiff")
BLENDER_COLORSPACES = (
    "srgb",
    "linear",
    "display_p3",
    "linear_p3",
    "linear_rec2020",
    "acescg",
    "aces2065",
)


@dataclass
class Prepared:
    name: str
    projection: Projection
    size: int
    file: Path
    """The image for Blender to load: the user's own, or a temporary one."""
    colorspace: str
    sun: SunFit | None
    preview: Array
    is_temporary: bool
    checksum: str
    record: "ImportRecord | None" = None
    is_edited: bool = False
    """It was made from the user's pixels, and not from the record's files."""
    filter: str = "linear"
    warnings: Sequence[str] = ()


def from_files(
    folder: Path,
    path: Paths,
    texture: str = "auto",
    size: int | None = None,
    filter: str = "linear",
    **overrides: Any,
) -> Prepared:
    """`folder` is for a temporary image, and must last until Blender has packed it."""
    texture, filter = choose("texture", texture, TEXTURES), choose("filter", filter, FILTERS)
    sky = loading.open_sky(path, **overrides)
    record: ImportRecord = {
        "paths": [abspath(one) for one in sky.paths],  # noqa: PTH100
        "texture": texture,
        "size": size,
        "filter": filter,
        "name": sky.name,
        "colorspace": overrides.pop("colorspace", None),
        "overrides": overrides,
        "has_faces": LAYOUTS[sky.detection.spec.layout].is_cube,
        "is_finished": all(image.is_finished for image in sky.images),
        "detected": _detected(sky.detection),
        "alternatives": [
            {**_detected(other), "difference": other.spec.compared_to(sky.detection.spec)}
            for other in sky.detection.alternatives
        ],
    }
    environment, name, paths = sky.assemble(), sky.name, sky.paths
    is_native = (
        _blender_reads(sky) and texture in ("auto", "latlong") and size in (None, environment.size)
    )
    warnings = sky.detection.warnings()
    del sky
    if is_native:
        file, colorspace = paths[0], environment.colorspace
    else:
        # Rebinding lets the source's pixels go as soon as the texture's are made.
        environment = _as_texture(environment, texture, size, filter)
        file, colorspace = _write(folder, environment)
    prepared, record["checksums"] = _prepared(environment, name, file, colorspace, paths)
    return replace(prepared, record=record, filter=filter, warnings=warnings)


def from_environment(
    folder: Path,
    environment: SphereMap,
    name: str,
    texture: str = "auto",
    size: int | None = None,
    filter: str = "linear",
) -> Prepared:
    filter = choose("filter", filter, FILTERS)
    environment = _as_texture(environment, choose("texture", texture, TEXTURES), size, filter)
    prepared, _ = _prepared(environment, name, *_write(folder, environment))
    return replace(prepared, filter=filter)


def from_edited(
    folder: Path, environment: SphereMap, record: "ImportRecord", **changes: Any
) -> Prepared:
    """The user's own pixels, in another texture or mirrored, where the files would lose them."""
    options = record["detected"]["options"]
    mirror = bool(changes.pop("mirror", options["mirror"]))
    if mirror != options["mirror"]:
        environment, options["mirror"] = environment.mirrored(), mirror
        record["overrides"]["mirror"] = mirror
    prepared = from_environment(folder, environment, record["name"], **changes)
    record.update(changes)  # type: ignore[typeddict-item]
    prepared.record, prepared.is_edited = record, True
    return prepared


def _as_texture(environment: SphereMap, texture: str, size: int | None, filter: str) -> SphereMap:
    if texture == "auto":
        # A map that is a texture already goes in texel for texel.
        texture = environment.projection.name if environment.projection.name in TEXTURES else "cube"
    if texture == environment.projection.name and size is None:
        return environment
    return environment.convert(texture, size, filter=filter)


def _blender_reads(sky: loading.Sky) -> bool:
    """Whether Blender, loading the file itself, would get this very lat-long."""
    image, spec = sky.images[0], sky.detection.spec
    is_plain = spec == LayoutSpec("latlong", spec.convention, "latlong")
    is_plain &= not CONVENTIONS[spec.convention].is_edge_centred
    is_known = (
        image.metadata.get("format") in BLENDER_FORMATS and image.colorspace in BLENDER_COLORSPACES
    )
    return is_plain and is_known and image.is_as_stored


def _write(folder: Path, environment: SphereMap) -> tuple[Path, str]:
    """The temporary image, and its colour space."""
    try:
        file = atlas.write(environment, folder / "atlas")
    except OSError as error:
        raise SkysmithError(
            f"The temporary folder cannot be written to: {error.strerror}."
        ) from None
    return file, "linear" if file.suffix == ".exr" else "srgb"


def _prepared(
    environment: SphereMap, name: str, file: Path, colorspace: str, sources: Sequence[Path] = ()
) -> tuple[Prepared, list[str]]:
    """With the checksums of the sources, of which `file` may be one."""
    files = [*dict.fromkeys([file, *sources])]
    # Each of these reads a whole picture, and none needs another's result.
    tasks: list[Callable[[], Any]] = [partial(checksums.of_file, one) for one in files]
    tasks += [partial(fit_sun, environment), partial(preview_of, environment)]
    *sums, sun, preview = parallel.parallel_map("Finding the sun", call, tasks)
    prepared = Prepared(
        name,
        environment.projection,
        environment.size,
        file,
        colorspace,
        sun,
        preview,
        is_temporary=file not in sources,
        checksum=sums[0],
    )
    return prepared, [sums[files.index(one)] for one in sources]


def preview_of(environment: SphereMap) -> Array:
    directions = texels.directions(PROJECTIONS["latlong"], (PREVIEW_HEIGHT, 2 * PREVIEW_HEIGHT))
    return encode(environment.sample(directions[0].astype(np.float32)), "linear", np.uint8)


def _detected(found: Detection) -> "Detected":
    return {
        "options": found.spec.options,
        "label": found.spec.label,
        "confidence": found.confidence,
        "reasons": list(found.reasons),
        "notes": list(found.notes),
    }
