"""Measures how a scene shows light. Not every Blender has OpenColorIO for Python to ask."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Color

from ..export.tone_mapping import Look, lattice
from ..formats import reader
from ..formats.color import to_linear
from ..worker import temporary_folder
from .rendering import override, write_as


def look_of(scene: Scene) -> Look:
    view: Any = scene.view_settings
    gain, is_balanced = 2**view.exposure, getattr(view, "use_white_balance", False)
    is_plain = (view.view_transform, view.look, view.gamma) == ("Standard", "None", 1)
    if is_plain and not (view.use_curve_mapping or is_balanced):
        return Look(gain)
    colors = lattice()
    axes = [Color(axis).from_rec709_linear_to_scene_linear()[:] for axis in np.eye(3).tolist()]
    pixels = np.ones((*colors.shape[:3], 4), np.float32)
    pixels[..., :3] = colors @ np.array(axes) / gain
    with ExitStack() as undo, temporary_folder() as folder:
        edge, output = len(colors), scene.render.image_settings
        image: Any = bpy.data.images.new("Skysmith Look", edge, edge**2, float_buffer=True)
        undo.callback(bpy.data.images.remove, image)
        image.pixels.foreach_set(pixels.ravel())
        write_as(undo, output, "PNG", color_depth="16", compression=0)
        override(undo, scene.render, dither_intensity=0)
        image.save_render(str(Path(folder, "look.png")), scene=scene)
        shown = reader.read(Path(folder, "look.png")).pixels[::-1, :, :3]
    return Look(gain, to_linear(shown, "srgb").reshape(colors.shape))
