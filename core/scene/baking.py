"""Rendering a world, a skybox or a whole scene into a cube."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from math import isfinite

import numpy as np
from bpy.types import Scene, World
from mathutils import Matrix

from .. import parallel
from ..arrays import Array
from ..environment import Environment
from ..errors import SkysmithError, choose
from ..projections.cube import FRAMES
from . import compat, rendering, schema
from .look import look_of
from .skybox import get_skybox, level_scene
from .skybox.shaders import connected_nodes
from .world import sky_world

INCLUDES = ("world", "skybox", "scene")
MAX_SIZE = 8192
MAX_SAMPLES = 1024
SUN_CONTRAST = 50
SUN_PATCH = 24
SUN_SAMPLES = 300_000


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
    scene = level_scene(scene)
    baked = Environment("cube", faces(scene, size, include, location, skybox))
    baked.look = look_of(scene)
    return baked


def faces(
    scene: Scene, size: int, include: str, location: Sequence[float] | None, skybox: bool = True
) -> Iterator[Array]:
    """Each face in turn. Between faces the scene is as the user left it."""
    include = choose("subject to bake", include, INCLUDES)
    if location is None:
        location = scene.camera.matrix_world.translation[:] if scene.camera else (0, 0, 0)
    _check(scene, size, include, location)
    for number, frame in enumerate(FRAMES):
        parallel.report("Baking", number / len(FRAMES))
        with ExitStack() as undo:
            if include == "world":
                face = _world_face(scene, rendering.world_copy(undo, scene), frame, size, location)
            else:
                ahead, right, down = frame
                turn = Matrix(np.transpose([right, -down, -ahead]).tolist())
                stage = _staged(undo, scene, include, skybox)
                rendering.aim(undo, stage, Matrix.LocRotScale(location, turn, None), size)
                face = rendering.render(undo, stage)
        yield face


def _world_face(
    scene: Scene, world: World, frame: Sequence[Array], size: int, location: Sequence[float]
) -> Array:
    """A sun holds much of the light in a few pixels, so those get many more samples."""
    samples = _world_samples(scene, size)
    face = rendering.world_view(scene, world, frame, size, 1, location, samples)
    brightness = face.sum(axis=-1)
    if brightness.max() > SUN_CONTRAST * np.median(brightness) > 0:
        # A coarse face has its sun in fewer pixels.
        patch = min(max(SUN_PATCH * size // max(detail(world), size), 3), size)
        peak = np.unravel_index(brightness.argmax(), brightness.shape)
        top, left = np.clip(np.subtract(peak, patch // 2), 0, size - patch)
        ahead, right, down = frame
        ahead = (
            ahead + ((2 * left + patch) * right + (2 * top + patch) * down) / size - right - down
        )
        face[top : top + patch, left : left + patch] = rendering.world_view(
            scene,
            world,
            (ahead, right, down),
            patch,
            patch / size,
            location,
            SUN_SAMPLES // patch**2,
        )
    return rendering.in_rec709(face)


def detail(world: World | None) -> int:
    """The edge of a cube that is as fine as the world's finest image, or 0."""
    tree = compat.shader_tree(world)
    images = (getattr(node, "image", None) for node in (tree.nodes if tree else ()))
    return min(max((image.size[1] // 2 for image in images if image), default=0), MAX_SIZE)


def _world_samples(scene: Scene, size: int) -> int:
    """A coarse bake must still meet a sun of one texel, and a blur is made by the samples."""
    sky = sky_world.of(scene)
    is_blurred = sky and sky.socket("backdrop", "Blur").default_value
    least = rendering.WORLD_SAMPLES * (8 if is_blurred else 1)
    return max(least, min(round(2 * (detail(scene.world) / size) ** 2), MAX_SAMPLES))


def check_size(size: int) -> None:
    if not 4 <= size <= MAX_SIZE:
        raise SkysmithError(f"A baked face is from 4 to {MAX_SIZE} pixels wide, not {size}.")


def _check(scene: Scene, size: int, include: str, location: Sequence[float]) -> None:
    check_size(size)
    if len(location) != 3 or not all(map(isfinite, location)):
        raise SkysmithError("The point to bake from must be three numbers.")
    if include == "world" and scene.world is None:
        raise SkysmithError("The scene has no world to bake. Add one, or bake the scene.")
    for node in connected_nodes(compat.shader_tree(scene.world)):
        if (image := getattr(node, "image", None)) and not all(image.size):
            raise SkysmithError(
                f'Image "{image.name}" of the world is missing. Find it with File > External Data.'
            )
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
