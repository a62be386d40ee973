"""A level, its 3D skybox and its sky, read from the scene for `export/level/` to write."""

from collections.abc import Callable, Generator
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...arrays import Array
from ...errors import SkysmithError, choose
from ...export import level
from ...export.atomic import check_free
from ...worker import temporary_folder
from .. import baking
from ..skybox import get_skybox, level_scene
from ..skybox.rig import layers
from ..world import exporting, sky_world
from . import description, models


def export_level(
    folder: str | PathLike[str],
    engine: str = "godot",
    *,
    sky_size: int = 1024,
    overwrite: bool = False,
    scene: Scene | None = None,
) -> list[Path]:
    """Write the level, its 3D skybox and its sky for "godot", "threejs" or "unity".

    `sky_size` is the edge of each face that the world is rendered to. Returns the files written.
    """
    work, result = steps(folder, engine, sky_size, overwrite, scene), None
    try:
        while True:
            job = work.send(result)
            result = job() if job else None
    except StopIteration as end:
        return end.value
    finally:
        work.close()


def steps(
    folder: str | PathLike[str], engine: str, sky_size: int, overwrite: bool, scene: Scene | None
) -> Generator[Callable[[], Any] | None, Any, list[Path]]:
    """Yields None wherever the scene is as the user left it, or there a job that needs no bpy."""
    scene, engine = level_scene(scene), choose("engine", engine, level.ENGINES)
    target = _folder(folder)
    skybox = get_skybox(scene)
    if not (skybox and skybox.enabled):
        raise SkysmithError(
            f'Scene "{scene.name}" has no 3D skybox, or it is switched off. Create or enable one.'
        )
    skybox.ensure_editable()
    models.check_exporter()
    check_free(level.paths(target, engine), overwrite)

    faces = (yield from _sky(scene, sky_size)) if scene.world else []
    with temporary_folder() as scratch:
        lights = models.write(scratch / level.LEVEL, scene, layers.level_objects(skybox))
        yield None
        miniature_lights = models.write(
            scratch / level.MINIATURE, scene, layers.scenery_objects(skybox)
        )
        described = description.describe(skybox, lights, miniature_lights)
        return (yield partial(level.write, target, engine, described, faces, scratch, overwrite))


def _sky(scene: Scene, size: int) -> Generator[Callable[[], Any] | None, Any, list[Array]]:
    baking.check_size(size)
    if (sky := sky_world.of(scene)) and exporting.shows_its_files(sky):
        return (yield exporting.faces_from_files(sky, size))
    faces = []
    for face in baking.faces(scene, size, "world", None):
        faces.append(face)
        yield None
    return faces


def _folder(given: str | PathLike[str]) -> Path:
    text = fspath(given)
    if not text or (text.startswith("//") and not bpy.data.filepath):
        raise SkysmithError("No folder was named, or it is relative to a file that is not saved.")
    folder = Path(bpy.path.abspath(text)).absolute()
    if folder.exists() and not folder.is_dir():
        raise SkysmithError(f"{folder} is a file. Choose a folder for the level.")
    return folder
