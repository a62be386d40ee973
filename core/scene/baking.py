"""Rendering a world, a skybox or a whole scene into a cube."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from math import isfinite

import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from .. import parallel
from ..arrays import Array
from ..environment import Environment
from ..errors import SkysmithError, choose
from ..projections.cube import FRAMES
from . import rendering, schema
from .skybox import get_skybox, level_scene

INCLUDES = ("world", "skybox", "scene")
MAX_SIZE = 8192


def bake(
    size: int = 1024,
    include: str = "world",
    location: Sequence[float] | None = None,
    *,
    skybox: bool = True,
    scene: Scene | None = None,
) -> Environment:
    """Render the "world", the world and its 3D "skybox", or the whole "scene", into a cube.

    `location` is the active camera's unless given. `skybox=False` leaves it out of a scene.
    """
    return Environment("cube", faces(level_scene(scene), size, include, location, skybox))


def faces(
    scene: Scene, size: int, include: str, location: Sequence[float] | None, skybox: bool = True
) -> Iterator[Array]:
    """Each face in turn. Between faces the scene is as the user left it."""
    include = choose("subject to bake", include, INCLUDES)
    if location is None:
        location = scene.camera.matrix_world.translation[:] if scene.camera else (0, 0, 0)
    _check(scene, size, include, location)
    for number, (ahead, right, down) in enumerate(FRAMES):
        parallel.report("Baking", number / len(FRAMES))
        view = Matrix.LocRotScale(
            location, Matrix(np.transpose([right, -down, -ahead]).tolist()), None
        )
        with ExitStack() as undo:
            is_world = include == "world"
            stage = (
                rendering.world_alone(undo, scene)
                if is_world
                else _staged(undo, scene, include, skybox)
            )
            rendering.aim(undo, stage, view, size)
            face = rendering.render(undo, stage)
        yield face


def _check(scene: Scene, size: int, include: str, location: Sequence[float]) -> None:
    if not 4 <= size <= MAX_SIZE:
        raise SkysmithError(f"A baked face is from 4 to {MAX_SIZE} pixels wide, not {size}.")
    if len(location) != 3 or not all(map(isfinite, location)):
        raise SkysmithError("The point to bake from must be three numbers.")
    if include == "world" and scene.world is None:
        raise SkysmithError("The scene has no world to bake. Add one, or bake the scene.")
    if include == "skybox" and get_skybox(scene) is None:
        raise SkysmithError("The scene has no 3D skybox. Create one, or bake the world.")


def _staged(undo: ExitStack, scene: Scene, include: str, with_skybox: bool) -> Scene:
    skybox = get_skybox(scene)
    if skybox:
        # The render would note its own mode as the skybox's.
        undo.callback(setattr, skybox.record, "full_size_reason", skybox.full_size_reason)
        # Full size, it needs no compositor, whose grading and glare would put seams in the cube.
        rendering.override(
            undo, skybox, mode="FULL_SIZE", enabled=with_skybox or include == "skybox"
        )
    if skybox and include == "skybox":
        scenery = set(skybox.scenery.all_objects)
        for obj in scene.objects:
            if obj.type != "LIGHT" and obj not in scenery and not schema.role_of(obj):
                rendering.override(undo, obj, hide_render=True)
    for marker in scene.timeline_markers:
        rendering.override(undo, marker, camera=None)
    return scene
