"""All that is decided about an export before a pixel is read, down to the names of its files."""

from dataclasses import dataclass
from pathlib import Path

from .. import projections
from ..errors import SkysmithError, choose
from ..layouts import CONVENTIONS
from ..sphere_map import SphereMap
from . import containers
from .encoding import depths_to_try
from .target import Target

CONTENTS = ("sky", "irradiance", "roughness")
USUAL_SIZES = {"irradiance": 32, "roughness": 256}


@dataclass(frozen=True)
class Plan:
    target: Target
    content: str
    size: int | None
    depths: list[str]
    roughnesses: list[float]
    """Each mip's, if that is the content."""
    paths: list[Path]


def plan(
    sky: SphereMap,
    path: Path,
    target: Target,
    content: str,
    size: int | None,
    depth: str | int | None,
) -> Plan:
    content, extension = choose("content", content, CONTENTS), target.extension
    if (extension, content) in ((".env", "irradiance"), (".vtf", "roughness")):
        raise SkysmithError(f"A {extension} file cannot hold the content {content}. Choose DDS.")
    content = "roughness" if extension == ".env" else content
    depths = depths_to_try(sky, target, depth)
    size = _size(sky, target, content, size, depths[0])
    roughnesses = (
        target.preset.roughness(size or USUAL_SIZES[content]) if content == "roughness" else []
    )
    paths = _paths(path, target, len(roughnesses))
    if extension == ".vtf":
        paths = containers.source_files(path, paths, depths[0])
    return Plan(target, content, size, depths, roughnesses, paths)


def _size(sky: SphereMap, target: Target, content: str, size: int | None, depth: str) -> int | None:
    if size is None and content == "sky":
        natural = sky.size_as(projections.find(target.projection, target.fov))
        size = target.preset.size_near(natural)
        return size + -size % 4 if depth == "bc6h" else size
    if size is not None and size < 1:
        raise SkysmithError(f"A size of {size} is out of range. It is at least 1.")
    if size and target.extension in (".vtf", ".env") and size.bit_count() > 1:
        near = target.preset.size_near(size)
        raise SkysmithError(f"A {target.extension} file's size is a power of two. Choose {near}.")
    if size and depth == "bc6h" and size % 4:
        raise SkysmithError(f"BC6H needs a size that divides by 4. Choose {size + -size % 4}.")
    return size


def _paths(path: Path, target: Target, mips: int) -> list[Path]:
    if target.layout == "cubemap":
        return [path]
    stems = [f"{path.stem}_m{mip}" for mip in range(mips)] if mips > 1 else [path.stem]
    convention = CONVENTIONS[target.convention]
    words = [convention.separator + word for word in convention.suffixes.split()]
    endings = words if target.layout == "faces" else [""]
    return [path.with_stem(stem + ending) for stem in stems for ending in endings]
