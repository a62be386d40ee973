"""Renders into arrays. Whatever a function changes, its `undo` stack puts back."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from io import StringIO
from math import isqrt
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene, ViewLayer, World
from mathutils import Color, Matrix

from ..arrays import Array
from ..errors import SkysmithError
from ..formats import sanitize
from ..projections.cube import FRAMES
from . import compat, schema

WORLD_SAMPLES = 8
_LARGEST_GRID = 1024
# The rim of so wide a view of the zenith is 3° above the horizon, clear of a sky's ground.
_HORIZON_REACH = 17
# One triangle that covers the whole image, so that no edge crosses it.
_CORNERS = np.array([(-1, -1), (5, -1), (-1, 5)], np.float32)


def horizon_color(scene: Scene) -> tuple[float, ...]:
    """In the working color space. It is a median, so a sun does not count."""
    with ExitStack() as undo:
        # One view, as Cycles loads the world's image again for each.
        up = next(frame for frame in FRAMES if frame[0][2] > 0)
        view = world_view(scene, world_copy(undo, scene), up, 16, _HORIZON_REACH)
    rim = [view[0], view[-1], view[:, 0], view[:, -1]]
    return tuple(np.median(rim, axis=(0, 1)).clip(0).tolist())


def _active_layer(scene: Scene) -> ViewLayer:
    """Only the current scene has one. Any other's first stands in."""
    context: Any = bpy.context
    return context.view_layer if scene == context.scene else scene.view_layers[0]


def evaluate(scene: Scene) -> Any:
    layer = _active_layer(scene)
    layer.update()
    return layer.depsgraph


def override(undo: ExitStack, owner: Any, **values: Any) -> None:
    for name, value in values.items():
        if getattr(owner, name) != value:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)


def world_copy(undo: ExitStack, scene: Scene) -> Any:
    """The scene's world as its engine reads it, without the volume, which would hide it all."""
    world: Any = scene.world.copy()
    undo.callback(bpy.data.worlds.remove, world)
    if not hasattr(world, "cycles"):
        raise SkysmithError("Rendering a world needs Cycles. Enable it in the preferences.")
    # With nothing to light, an importance map would only take time.
    world.cycles.sampling_method, world.cycles_visibility.camera = "NONE", True
    tree: Any = compat.shader_tree(world)
    used = tree and tree.get_output_node(
        "EEVEE" if scene.render.engine == compat.EEVEE else "CYCLES"
    )
    if used:
        for other in [node for node in tree.nodes if node.type == used.type and node != used]:
            tree.nodes.remove(other)
        used.target = "ALL"
        for link in used.inputs["Volume"].links:
            tree.links.remove(link)
    return world


def world_view(
    scene: Scene,
    world: World,
    frame: Sequence[Array],
    size: int,
    reach: float = 1,
    location: Sequence[float] = (0, 0, 0),
    samples: int = WORLD_SAMPLES,
) -> Array:
    """What a camera sees of a world, in the working color space, top row first.

    `frame` is ahead, right and down, and `reach` the tangent of half the view. Cycles needs no
    graphics card and reproduces a world exactly. Its baker leaves the Render Result alone.
    """
    ahead, right, down = frame
    # The baker's samples cover only the middle of a pixel, so it is given a finer grid.
    grid = max(min(isqrt(samples // 2), _LARGEST_GRID // size), 1)
    size, samples = size * grid, samples // grid**2
    with ExitStack() as undo:
        stage: Any = schema.tag(bpy.data.scenes.new("Skysmith Bake"), "bake")
        image = bpy.data.images.new(stage.name, size, size, float_buffer=True)
        mesh, material = bpy.data.meshes.new(stage.name), bpy.data.materials.new(stage.name)
        screen = bpy.data.objects.new(stage.name, mesh)
        camera = bpy.data.objects.new(stage.name, bpy.data.cameras.new(stage.name))
        made = [stage, image, mesh, material, screen, camera, camera.data]
        undo.callback(bpy.data.batch_remove, made)

        corners = ahead + reach * (2 * _CORNERS - 1) @ np.array([right, down])
        mesh.from_pydata(corners.tolist(), [], [(0, 1, 2)])
        mesh.uv_layers.new().uv.foreach_set("vector", _CORNERS.ravel())
        mesh.materials.append(material)
        nodes: Any = compat.ensure_shader_tree(material).nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = image
        stage.world, stage.camera, camera.location = world, camera, location
        stage.frame_current, stage.render.engine = scene.frame_current, "CYCLES"
        stage.cycles.samples = samples
        stage.cycles.use_denoising = stage.cycles.use_adaptive_sampling = False
        for obj in (screen, camera):
            stage.collection.objects.link(obj)
        compat.refresh_view_layers()
        chosen = {"selected_objects": [screen], "selected_editable_objects": [screen]}
        screen.select_set(True, view_layer=(layer := stage.view_layers[0]))
        context: Any = bpy.context
        with context.temp_override(scene=stage, view_layer=layer, active_object=screen, **chosen):
            try:
                with redirect_stdout(StringIO()):  # It advises saving the image.
                    bpy.ops.object.bake(type="ENVIRONMENT", margin=0)
            except RuntimeError as error:
                raise SkysmithError(f"The render failed: {str(error).strip()}") from None
        pixels = np.empty((size, size, 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
    weights = rays(frame, reach, size)[1].astype(np.float32)[..., None] if grid > 1 else 1
    pixels[..., 3] = 1
    sums = (pixels * weights).reshape(size // grid, grid, -1, grid, 4).sum(axis=(1, 3))
    return sums[..., :3] / sums[..., 3:]


def rays(frame: Sequence[Array], reach: float, size: int) -> tuple[Array, Array]:
    """The direction and the solid angle of each pixel of a `world_view`."""
    ahead, right, down = frame
    steps = ((np.arange(size) + 0.5) / size * 2 - 1) * reach
    vectors = ahead + steps[:, None] * right + steps[:, None, None] * down
    lengths = np.linalg.norm(vectors, axis=-1)
    return vectors / lengths[..., None], (2 * reach / size) ** 2 / lengths**3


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


def write_as(undo: ExitStack, output: Any, file_format: str, **settings: Any) -> None:
    # Changing the format changes these too, so they are put back after it.
    for name in ("color_depth", "color_mode", "file_format"):
        undo.callback(setattr, output, name, getattr(output, name))
    override(undo, output, **compat.STILL_IMAGE, file_format=file_format, color_mode="RGB")
    override(undo, output, **settings, color_management="FOLLOW_SCENE")


def render(undo: ExitStack, scene: Scene) -> Array:
    """Linear Rec. 709 pixels, top row first."""
    active = _active_layer(scene)
    earlier = set(bpy.data.images)
    write_as(undo, scene.render.image_settings, "OPEN_EXR", color_depth="32", exr_codec="NONE")
    _use_own_slot(undo)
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
    return in_rec709(pixels)


def _use_own_slot(undo: ExitStack) -> None:
    """So that the user's renders stay in theirs. No script can remove a slot again."""
    for image in (image for image in bpy.data.images if image.type == "RENDER_RESULT"):
        slots = image.render_slots
        names = [slot.name for slot in slots] + ["Skysmith Bake"]
        if (index := names.index("Skysmith Bake")) == len(slots):
            slots.new(name="Skysmith Bake")
        override(undo, slots, active_index=index)


def in_rec709(pixels: Array) -> Array:
    """From the working color space."""
    to_rec709 = np.array(
        [Color(axis).from_scene_linear_to_rec709_linear() for axis in np.eye(3).tolist()],
        np.float32,
    )
    return pixels if np.allclose(to_rec709, np.eye(3), atol=1e-3) else pixels @ to_rec709
