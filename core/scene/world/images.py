"""Blender's side of a prepared sky's pixels."""

from collections.abc import Sequence
from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Image, World
from mathutils import Color

from ...arrays import Array
from ...errors import SkysmithError
from ...formats.color import COLORSPACES
from .. import schema
from .preparing import Prepared

# What ACES's own OpenColorIO configurations call them.
OTHER_NAMES = {
    "srgb": ("sRGB Encoded Rec.709 (sRGB)", "sRGB - Texture", "Utility - sRGB - Texture"),
    "linear": ("Linear Rec.709 (sRGB)", "Utility - Linear - sRGB"),
    "acescg": ("ACES - ACEScg",),
    "aces2065": ("ACES - ACES2065-1",),
}


def load(prepared: Prepared, pack: bool) -> Image:
    """A file that is loaded, tagged and packed keeps its values; a generated image does not."""
    image = None
    try:
        image = schema.tag(bpy.data.images.load(str(prepared.file)), "sky_image")
        if pack or prepared.is_temporary:
            image.pack()
    except RuntimeError as error:
        if image:
            bpy.data.images.remove(image)
        raise SkysmithError(f"Blender cannot load {prepared.name}: {str(error).strip()}") from None
    if prepared.is_temporary:
        # This is where unpacking puts it.
        stem = f"{bpy.path.clean_name(prepared.name)}_{prepared.projection.name}_atlas"
        path = f"//textures/{stem}{prepared.file.suffix}"
        image.name, image.filepath_raw = f"{prepared.name} {prepared.projection.label}", path
        image.packed_files[0].filepath = path
    for name in (*OTHER_NAMES.get(prepared.colorspace, ()), COLORSPACES[prepared.colorspace].label):
        with suppress(TypeError):  # This configuration has no space of that name.
            image.colorspace_settings.name = name
    image.alpha_mode = "NONE"
    return image


def in_working_space(color: Sequence[float]) -> Color:
    """A linear Rec. 709 colour as this file's shaders see it. From 5.0 that may be ACEScg."""
    return Color(color).from_rec709_linear_to_scene_linear()


def set_preview(world: World, pixels: Array) -> None:
    preview = world.preview_ensure()
    preview.image_size = pixels.shape[1::-1]  # type: ignore[assignment]
    opaque = np.pad(pixels[::-1], ((0, 0), (0, 0), (0, 1)), constant_values=255)
    preview.image_pixels.foreach_set(opaque.view(np.int32).ravel())  # type: ignore[arg-type]
