"""Blender's side of a sky's pixels."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, ImagePreview
from mathutils import Color

from ...arrays import Array, copy_channels
from ...errors import SkysmithError
from ...formats.color import COLORSPACES
from ...projections import PROJECTIONS, Projection
from ...shader import atlas
from ...sphere_map import SphereMap
from .. import rendering, schema
from . import checksums, sources
from .preparing import Prepared
from .sky_world import SkyWorld

ROLE = "sky_image"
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
        image = schema.tag(bpy.data.images.load(str(prepared.file)), ROLE)
        if pack or prepared.is_temporary:
            image.pack()
    except RuntimeError as error:
        if image:
            bpy.data.images.remove(image)
        raise SkysmithError(f"Blender cannot load {prepared.name}: {str(error).strip()}") from None
    if prepared.is_temporary:
        stem = f"{bpy.path.clean_name(prepared.name)}_{prepared.projection.name}_atlas"
        image.name = f"{prepared.name} {prepared.projection.label}"
        image.filepath_raw = _unpacked_path(stem + prepared.file.suffix, prepared.checksum)
    else:
        stem, image.filepath_raw = prepared.file.stem, sources.stored(str(prepared.file))
    if image.packed_file:
        unpack_as(image, stem + prepared.file.suffix, prepared.checksum)
    for name in (*OTHER_NAMES.get(prepared.colorspace, ()), COLORSPACES[prepared.colorspace].label):
        with suppress(TypeError):  # This configuration has no space of that name.
            image.colorspace_settings.name = name
    image.alpha_mode = "NONE"
    if not prepared.is_edited:
        stamp(image, prepared.checksum)
    return image


def unpack_as(image: Image, name: str, checksum: str) -> None:
    image.packed_files[0].filepath = _unpacked_path(name, checksum)


def _unpacked_path(name: str, checksum: str) -> str:
    """Unpacking takes any file of the same name for the image, so other pixels get another name."""
    return f"//textures/{Path(name).stem}_{checksum}{Path(name).suffix}"


def stamp(image: Image, checksum: str) -> None:
    record = schema.ImageRecord(image)
    record.checksum, record.colorspace = checksum, image.colorspace_settings.name


def checksum_of(image: Image) -> str:
    if image.packed_file:
        return checksums.of_bytes(image.packed_file.data)
    return checksums.of_file(Path(bpy.path.abspath(image.filepath, library=image.library)))


def is_as_imported(image: Image | None) -> bool:
    """Whether it is ours, and neither its pixels nor their meaning have been changed."""
    if image is None or image.is_dirty or (image.source, image.alpha_mode) != ("FILE", "NONE"):
        return False
    record = schema.ImageRecord(image)
    is_same = record.checksum and record.colorspace == image.colorspace_settings.name
    return bool(is_same) and record.checksum == checksum_of(image)


def is_shown_as_imported(sky: SkyWorld) -> bool:
    """As `is_as_imported`, and not the image of another import."""
    stored = schema.WorldRecord(sky.world).checksum
    return is_as_imported(sky.image) and schema.ImageRecord(sky.image).checksum == stored


def is_edited(sky: SkyWorld) -> bool:
    """Whether the world has pixels that its files would not give back."""
    image = sky.image
    if image is None or is_shown_as_imported(sky):
        return False
    # An unpacked image that is not painted is whatever its file now holds.
    is_source = sky.record and not (image.packed_file or image.is_dirty)
    path = Path(bpy.path.abspath(image.filepath, library=image.library)).resolve()
    is_source = is_source and path == Path(sources.paths(sky)[0]).resolve()
    is_retagged = schema.ImageRecord(image).colorspace != image.colorspace_settings.name
    return (not is_source or is_retagged) and all(size_of(image))


def set_aside(image: Image, sky: SkyWorld, is_carried_over: bool) -> None:
    """Keep the user's image for their return to this sky, unless a new one has its pixels."""
    if image.library:
        return
    if image.is_dirty:
        image.pack()  # Undo does not bring back pixels that are only in memory.
    image.use_fake_user = not is_carried_over
    if is_carried_over:
        return
    if record := sky.record:
        projection = layout_of(sky)[0].name
        kept = record | {"paths": sources.paths(sky)}
        schema.ImageRecord(image).set_aside = json.dumps([kept, projection])


def take_back(new: schema.ImportRecord) -> tuple[Image, schema.ImportRecord, Projection] | None:
    """The image that was set aside for these files, moved or not, with its record and its map."""
    for image in bpy.data.images:
        stored = schema.ImageRecord(image)
        if stored.set_aside and not image.library:
            record, projection = json.loads(stored.set_aside)
            is_moved = (record["name"], record.get("checksums")) == (new["name"], new["checksums"])
            if is_moved or [*map(Path, record["paths"])] == [*map(Path, new["paths"])]:
                stored.set_aside = ""
                return image, record | {"paths": new["paths"]}, PROJECTIONS[projection]
    return None


def size_of(image: Any) -> tuple[int, int]:
    """Width and height, or zeros if its file is missing."""
    return image.size[:]


def face_size(image: Image, projection: Projection) -> int:
    border = atlas.BORDER if projection.faces > 1 else 0
    return size_of(image)[1] // atlas.grid(projection)[1] - 2 * border


def layout_of(sky: SkyWorld) -> tuple[Projection, int]:
    """The map in the world's image, and its size. An image that fits no atlas is a lat-long."""
    image, look_up = sky.image, sky.find("look_up")
    if image is None or not all(size_of(image)):
        raise SkysmithError("The world's image is missing. Use File > External Data to find it.")
    role = schema.role_of(getattr(look_up, "node_tree", None)) or ""
    projection = PROJECTIONS.get(role.removeprefix("look_up_"), PROJECTIONS["latlong"])
    columns, rows = atlas.grid(projection)
    width, height = size_of(image)
    if width * rows != height * columns or height % rows:
        projection = PROJECTIONS["latlong"]
    return projection, face_size(image, projection)


def read(sky: SkyWorld) -> SphereMap:
    """The world's image as it is now. Bytes count as sRGB, whatever they are tagged with."""
    (projection, _), image = layout_of(sky), sky.image
    width, height = size_of(image)
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    pixels = _rgb(values[::-1], np.float32 if image.is_float else np.uint8)
    del values
    pixels = rendering.in_rec709(pixels) if image.is_float else pixels
    if sky.texture.projection == "MIRROR_BALL":
        projection = PROJECTIONS["mirror_ball"]
    return SphereMap(projection, map(np.ascontiguousarray, atlas.faces_of(pixels, projection)))


def _rgb(values: Array, dtype: Any) -> Array:
    """Finite, and of three channels. `values` is spoilt. A few rows at a time stay in the cache."""
    pixels = np.empty((*values.shape[:2], 3), dtype)
    channels = [0, 1, 2] if values.shape[2] >= 3 else [0, 0, 0]
    for top in range(0, len(values), 8):
        band = values[top : top + 8]
        if dtype == np.uint8:
            band *= 255
            band += 0.5
        elif not np.isfinite(band).all():
            np.nan_to_num(band, copy=False, posinf=65504, neginf=0)
        copy_channels(band, channels, pixels[top : top + 8])
    return pixels


def in_working_space(color: Sequence[float]) -> Color:
    """A linear Rec. 709 colour as this file's shaders see it. From 5.0 that may be ACEScg."""
    return Color(color).from_rec709_linear_to_scene_linear()


def set_preview(preview: ImagePreview, pixels: Array) -> None:
    preview.image_size = pixels.shape[1::-1]  # type: ignore[assignment]
    opaque = np.pad(pixels[::-1], ((0, 0), (0, 0), (0, 1)), constant_values=255)
    preview.image_pixels.foreach_set(opaque.view(np.int32).ravel())  # type: ignore[arg-type]
