"""A level with its 3D skybox as files for a game engine. Those that never change are templates."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import pi
from pathlib import Path

import numpy as np

from ... import lighting
from ...arrays import Array
from ...sphere_map import SphereMap
from ..atomic import staged
from ..saving import save
from . import godot
from .records import Camera, Haze, Level, Light, Miniature, Triple, as_json, y_up

__all__ = ["Camera", "Haze", "Level", "Light", "Miniature", "Triple", "y_up"]

LEVEL, MINIATURE, SKY = "level.glb", "miniature.glb", "sky.hdr"
TEMPLATES = Path(__file__).with_name("templates")
DISC_SHARE = 0.02
"""How much of the sun's light may stay in the sky, so that its disc still shows."""


@dataclass(frozen=True)
class Engine:
    generated: Mapping[str, Callable[[Level], str]]
    project: str = ""
    """The file that makes a folder a project. A project that is already there keeps its own."""


def _json(level: Level) -> str:
    return json.dumps(as_json(level), indent=2) + "\n"


ENGINES = {
    "godot": Engine(godot.FILES, "project.godot"),
    "threejs": Engine({"level.json": _json}, "package.json"),
    "unity": Engine({"level.json": _json}),
}


def paths(folder: Path, engine: str) -> list[Path]:
    """The files that an export to this folder writes."""
    rules, templates = ENGINES[engine], TEMPLATES / engine
    fixed = sorted(str(one.relative_to(templates)) for one in templates.rglob("*") if one.is_file())
    files = [folder / name for name in (LEVEL, MINIATURE, SKY, *rules.generated, *fixed)]
    # Godot skips a folder that has a project file of its own.
    homes = [folder, *folder.parents] if engine == "godot" else [folder]
    has_project = any((home / rules.project).is_file() for home in homes)
    return [path for path in files if not (has_project and path.name == rules.project)]


def write(
    folder: Path, engine: str, level: Level, faces: Sequence[Array], models: Path, overwrite: bool
) -> list[Path]:
    """`faces` are the sky's, or none. The folder `models` holds the two glTF files."""
    rules, targets = ENGINES[engine], paths(folder, engine)
    sky, level = _with_sun_as_light(SphereMap("cube", faces or np.zeros((6, 4, 4, 3))), level)
    save(sky, models / SKY, "latlong", size=2 * sky.size, convention=engine)
    shutil.copytree(TEMPLATES / engine, models, dirs_exist_ok=True)
    for name, compose in rules.generated.items():
        (models / name).write_text(compose(level), encoding="utf-8", newline="\n")
    with staged(targets, overwrite) as temporaries:
        for target, temporary in zip(targets, temporaries, strict=True):
            shutil.copyfile(models / target.relative_to(folder), temporary)
    return targets


def _with_sun_as_light(sky: SphereMap, level: Level) -> tuple[SphereMap, Level]:
    """In an engine a sky casts no shadows, and a sun in both would light the level twice."""
    if not (sun := lighting.find_sun(sky)):
        return sky, level
    if not any(light.is_from_sky for light in level.lights):
        strength = max(sun.irradiance)
        red, green, blue = (channel / strength for channel in sun.irradiance)
        light = Light("sun", (red, green, blue), strength, y_up(-axis for axis in sun.direction))
        level = level._replace(lights=[light._replace(is_from_sky=True), *level.lights])
    disc = np.add(sun.ceiling, np.multiply(sun.irradiance, DISC_SHARE / (pi * sun.cone**2)))
    return lighting.without_sun(sky, replace(sun, ceiling=tuple(disc))), level
