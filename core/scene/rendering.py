"""Renders into arrays. Whatever a function changes, its `undo` stack puts back."""

import tempfile
from contextlib import ExitStack
from math import pi
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Color, Matrix

from ..arrays import Array
from ..errors import SkysmithError
from ..formats import sanitize
from . import compat, schema

WORLD_SAMPLES = 8
# Just above the horizon, in radians: below it many skies have their ground.
_HORIZON = (0.02, 0.12)


def horizon_color(scene: Scene) -> tuple[float, ...]:
    """In the working color space. It is a median, so a sun does not count."""
    with ExitStack() as undo:
        scratch = world_alone(undo, scene)
        lens = aim(undo, scratch, Matrix.Rotation(pi / 2, 4, "X"), 16)
        lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
        lens.latitude_min, lens.latitude_max = _HORIZON
        median = np.median(render(undo, scratch), axis=(0, 1)).clip(0)
    return Color(median.tolist()).from_rec709_linear_to_scene_linear()[:]


def override(undo: ExitStack, owner: Any, **values: Any) -> None:
    for name, value in values.items():
        if getattr(owner, name) != value:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)


def world_alone(undo: ExitStack, scene: Scene) -> Scene:
    """A scene with nothing but the world."""
    scratch = schema.tag(bpy.data.scenes.new("Skysmith Bake"), "bake")
    undo.callback(bpy.data.scenes.remove, scratch)
    scratch.world, scratch.frame_current = scene.world, scene.frame_current
    # Cycles needs no graphics card, and reproduces a world exactly.
    if not hasattr(scratch, "cycles"):
        raise SkysmithError("Rendering a world needs Cycles. Enable it in the preferences.")
    scratch.render.engine = "CYCLES"  # type: ignore[assignment]
    cycles: Any = scratch.cycles
    cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = WORLD_SAMPLES, False, False
    cycles.pixel_filter_type = "BOX"
    # With nothing to light, an importance map would only take time.
    override(undo, scene.world.cycles, sampling_method="NONE")
    return scratch


def aim(undo: ExitStack, scene: Scene, view: Matrix, size: int) -> Any:
    """Set the scene up for one face of a cube, and return the camera's data."""
    lens = bpy.data.cameras.new("Skysmith Bake")
    lens.lens, lens.clip_start, lens.clip_end = lens.sensor_width / 2, 0.05, 1e6
    camera = bpy.data.objects.new("Skysmith Bake", lens)
    undo.callback(bpy.data.batch_remove, [camera, lens])
    scene.collection.objects.link(camera)
    camera.matrix_world = view
    override(undo, scene, camera=camera)
    override(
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
    return lens


def _write_exr(undo: ExitStack, output: Any) -> None:
    # Changing the format changes these too, so they are put back after it.
    for name in ("color_depth", "color_mode", "file_format"):
        undo.callback(setattr, output, name, getattr(output, name))
    override(undo, output, **compat.STILL_IMAGE, file_format="OPEN_EXR", color_mode="RGB")
    override(undo, output, color_depth="32", exr_codec="NONE", color_management="FOLLOW_SCENE")


def render(undo: ExitStack, scene: Scene) -> Array:
    """Linear Rec. 709 pixels, top row first."""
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
        [Color(axis).from_scene_linear_to_rec709_linear() for axis in np.eye(3).tolist()],
        np.float32,
    )
    return pixels if np.allclose(to_rec709, np.eye(3), atol=1e-3) else pixels @ to_rec709
