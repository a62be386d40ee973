"""Rendering a world, a skybox or a whole scene into a cube."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from math import isfinite
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Color, Matrix

from .. import parallel
from ..arrays import Array
from ..environment import Environment
from ..errors import SkysmithError, choose
from ..formats import sanitize
from ..projections.cube import FRAMES
from . import compat, tags
from .skybox import get_skybox, level_scene, sync_skybox

INCLUDES = ("world", "skybox", "scene")
MAX_SIZE = 8192
WORLD_SAMPLES = 8


def bake(
    size: int = 1024,
    include: str = "world",
    location: Sequence[float] | None = None,
    *,
    skybox: bool = True,
    scene: Any = None,
) -> Environment:
    """Render the "world", the world and its 3D "skybox", or the whole "scene", into a cube.

    `location` is the active camera's unless given. `skybox=False` leaves it out of a scene.
    """
    return Environment("cube", faces(level_scene(scene), size, include, location, skybox))


def faces(
    scene: Any, size: int, include: str, location: Sequence[float] | None, skybox: bool = True
) -> Iterator[Array]:
    """Each face in turn. Between faces the scene is as the user left it."""
    include = choose("subject to bake", include, INCLUDES)
    if location is None:
        location = scene.camera.matrix_world.translation if scene.camera else (0, 0, 0)
    _check(scene, size, include, location)
    for number, (ahead, right, down) in enumerate(FRAMES):
        parallel.report("Baking", number / len(FRAMES))
        view = Matrix.LocRotScale(
            location, Matrix(np.transpose([right, -down, -ahead]).tolist()), None
        )
        with ExitStack() as undo:
            is_world = include == "world"
            stage = _world_alone(undo, scene) if is_world else _staged(undo, scene, include, skybox)
            _aim(undo, stage, view, size)
            face = _render(undo, stage)
        yield face


def _check(scene: Any, size: int, include: str, location: Sequence[float]) -> None:
    if not 4 <= size <= MAX_SIZE:
        raise SkysmithError(f"A baked face is from 4 to {MAX_SIZE} pixels wide, not {size}.")
    if len(location) != 3 or not all(map(isfinite, location)):
        raise SkysmithError("The point to bake from must be three numbers.")
    if include == "world" and scene.world is None:
        raise SkysmithError("The scene has no world to bake. Add one, or bake the scene.")
    if include == "skybox" and get_skybox(scene) is None:
        raise SkysmithError("The scene has no 3D skybox. Create one, or bake the world.")


def _override(undo: ExitStack, owner: Any, **values: Any) -> None:
    for name, value in values.items():
        if getattr(owner, name) != value:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)


def _world_alone(undo: ExitStack, scene: Any) -> Any:
    scratch = tags.tag(bpy.data.scenes.new("Skysmith Bake"), "bake")
    undo.callback(bpy.data.scenes.remove, scratch)
    scratch.world, scratch.frame_current = scene.world, scene.frame_current
    # Cycles needs no graphics card, and reproduces a world exactly.
    scratch.render.engine = "CYCLES"
    cycles = scratch.cycles
    cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = WORLD_SAMPLES, False, False
    cycles.pixel_filter_type = "BOX"
    # With nothing to light, an importance map would only take time.
    _override(undo, scene.world.cycles, sampling_method="NONE")
    return scratch


def _staged(undo: ExitStack, scene: Any, include: str, with_skybox: bool) -> Any:
    # This runs last, once everything else is back.
    undo.callback(sync_skybox, scene)
    skybox = get_skybox(scene)
    if skybox:
        # Full size, it needs no compositor, whose grading and glare would put seams in the cube.
        _override(undo, skybox, mode="FULL_SIZE", enabled=with_skybox or include == "skybox")
    if skybox and include == "skybox":
        scenery = set(skybox.scenery.all_objects)
        for item in scene.objects:
            if item.type != "LIGHT" and item not in scenery and not tags.role_of(item):
                _override(undo, item, hide_render=True)
    for marker in scene.timeline_markers:
        _override(undo, marker, camera=None)
    return scene


def _aim(undo: ExitStack, scene: Any, view: Any, size: int) -> None:
    lens = bpy.data.cameras.new("Skysmith Bake")
    lens.lens, lens.clip_start, lens.clip_end = lens.sensor_width / 2, 0.05, 1e6
    camera = bpy.data.objects.new("Skysmith Bake", lens)
    undo.callback(bpy.data.batch_remove, [camera, lens])
    scene.collection.objects.link(camera)
    camera.matrix_world = view
    _override(undo, scene, camera=camera)
    _override(
        undo,
        scene.render,
        resolution_x=size,
        resolution_y=size,
        resolution_percentage=100,
        pixel_aspect_x=1,
        pixel_aspect_y=1,
        **dict.fromkeys(
            (
                "use_border",
                "use_compositing",
                "use_sequencer",
                "use_multiview",
                "use_stamp",
                "film_transparent",
            ),
            False,
        ),
    )
    sync_skybox(scene)


def _write_exr(undo: ExitStack, output: Any) -> None:
    # Changing the format changes these too, so they are put back after it.
    for name in ("color_depth", "color_mode", "file_format"):
        undo.callback(setattr, output, name, getattr(output, name))
    _override(undo, output, **compat.STILL_IMAGE, file_format="OPEN_EXR", color_mode="RGB")
    _override(undo, output, color_depth="32", exr_codec="NONE", color_management="FOLLOW_SCENE")


def _render(undo: ExitStack, scene: Any) -> Array:
    active = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    earlier = set(bpy.data.images)
    _write_exr(undo, scene.render.image_settings)
    try:
        bpy.ops.render.render(scene=scene.name, layer=active.name)
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        with tempfile.TemporaryDirectory(prefix="skysmith-") as folder:
            path = Path(folder, "face.exr")
            result.save_render(str(path), scene=scene)
            pixels = sanitize.read(path, "linear").pixels
    except RuntimeError as error:
        raise SkysmithError(f"The render failed: {str(error).strip()}") from None
    finally:
        bpy.data.batch_remove(set(bpy.data.images) - earlier)
    to_rec709 = np.array(
        [Color(axis).from_scene_linear_to_rec709_linear() for axis in np.eye(3)], np.float32
    )
    return pixels if np.allclose(to_rec709, np.eye(3), atol=1e-3) else pixels @ to_rec709
