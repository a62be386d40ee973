"""Valve Texture Format, versions 7.0 to 7.6. Mips are stored smallest first."""

import struct
from pathlib import Path

import numpy as np

from ..arrays import Array
from . import pixel_formats as pf
from .container import Container, mip_sizes, with_alpha
from .image import Image

SIGNATURE = b"VTF\0"
ENVMAP_FLAG = 0x4000
SKY_FLAGS = 0x30C
"""Clamped both ways, or the faces' edges would show; no mips, and no lower detail."""
IMAGE_RESOURCE, COMPRESSION_RESOURCE = b"\x30\0\0", b"AXC"
MAX_RESOURCES = 32
ADVICE = "Export it as TGA or PFM with VTFEdit or vtf2tga."

FORMATS = {
    0: pf.RGBA8,
    1: pf.plain("u1", "ABGR"),
    2: pf.RGB8,
    3: pf.BGR8,
    4: pf.R5G6B5,
    5: pf.GREY8,
    6: pf.plain("u1", "LA"),
    9: pf.RGB8,
    10: pf.BGR8,
    11: pf.plain("u1", "GBAR"),  # Called ARGB, but this is the order that tools write.
    12: pf.BGRA8,
    13: pf.BC1,
    14: pf.BC2,
    15: pf.BC3,
    16: pf.BGRX8,
    17: pf.B5G6R5,
    18: pf.masked(2, 0x7C00, 0x3E0, 0x1F),
    19: pf.B4G4R4A4,
    20: pf.BC1,
    21: pf.B5G5R5A1,
    24: pf.RGBA16F,
    25: pf.RGBA16,
    27: pf.GREY32F,
    28: pf.RGB32F,
    29: pf.RGBA32F,
    70: pf.BC7,
}


def read(path: Path) -> Image:
    """The largest mip of the first frame. HDR textures come back as linear floats."""
    file = Container(path)
    signature, major, minor, header_bytes = file.unpack("<4s3I", 0)
    if signature != SIGNATURE:
        raise file.damaged("it does not begin as a VTF file for PCs does")
    if major != 7 or minor > 6:
        raise file.unsupported(f"a texture of VTF version {major}.{minor}", ADVICE)
    width, height, flags, frames, first_frame, code, mips = file.unpack("<2HI2H24xiB", 16)
    (depth,) = file.unpack("<H", 63) if minor >= 2 else (1,)
    faces = 6 if flags & ENVMAP_FLAG else 1
    file.check_shape(width, height, depth, faces, mips)
    if code not in FORMATS:
        raise file.unsupported(f"pixels of VTF format {code}", ADVICE)
    stored = FORMATS[code]

    start = _image_resource(file) if minor >= 3 else header_bytes + _thumbnail_bytes(file)
    chain = [stored.byte_count(*size) for size in mip_sizes(width, height, mips)]
    images = faces * max(frames, 1)
    # Before 7.5 a sphere map follows the six faces, unless the header or the length denies it.
    if faces == 6 and minor < 5 and first_frame != 0xFFFF:
        images += 0 if start + images * sum(chain) == file.length else max(frames, 1)
    file.require(start + images * sum(chain))
    data = file.read(start + images * sum(chain[1:]), faces * chain[0])
    pixels = pf.decode_faces(file, stored, data.reshape(faces, -1), faces, width, height)
    pixels = _expand_hdr(path, stored, _upright_cube(pixels) if faces == 6 else pixels)
    return Image(pixels, "linear" if pixels.dtype.kind == "f" else None, is_cube=faces == 6)


def _thumbnail_bytes(file: Container) -> int:
    code, width, height = file.unpack("<i2B", 57)
    return FORMATS[code].byte_count(width, height) if code in FORMATS else 0


def _image_resource(file: Container) -> int:
    (count,) = file.unpack("<I", 68)
    if count > MAX_RESOURCES:
        raise file.damaged(f"it claims {count} resources")
    resources = dict(file.unpack("<3sxI", 80 + 8 * index) for index in range(count))
    if resources.get(COMPRESSION_RESOURCE):
        raise file.unsupported("Strata Source's compressed data", "Save it without compression.")
    if IMAGE_RESOURCE not in resources:
        raise file.damaged("it lists no image")
    return resources[IMAGE_RESOURCE]


def _upright_cube(pixels: Array) -> Array:
    """Source looks cubemaps up with its own axes, right-handed with Z up, which are Blender's."""
    east, west, north, south, up, down = pixels.reshape(6, -1, *pixels.shape[1:])
    up, down, front, back = (face.swapaxes(0, 1) for face in (up, down, east, west))
    return np.concatenate([south[:, ::-1], north[::-1], up, down, front, back[::-1, ::-1]])


def _expand_hdr(path: Path, stored: pf.PixelFormat, pixels: Array) -> Array:
    """Apply the scales that Source's sky shader gives its two integer HDR encodings."""
    if stored is pf.RGBA16:
        return pixels[..., :3] * np.float32(16 / 65535)
    if stored is pf.BGRA8 and _alpha_is_multiplier(path, pixels):
        return pixels[..., :3] * (pixels[..., 3:] * np.float32(8 / 255**2))
    return pixels


def _alpha_is_multiplier(path: Path, pixels: Array) -> bool:
    """No flag marks compressed HDR, so the name and the pixels have to tell."""
    step = max(1, min(pixels.shape[:2]) // 64)
    texels = pixels[::step, ::step].astype(np.int32)
    brightest, alpha = texels[..., :3].max(axis=-1), texels[..., 3]
    if alpha.min() == 255 or (brightest.any() and not alpha.any()):
        return False
    if "hdr" in path.name.lower():
        return True
    # The encoder takes the least multiplier that fits, which leaves one channel nearly full.
    is_least = (brightest + 2) * alpha >= 255 * (alpha - 1)
    return bool(is_least.all() and ((alpha > 1) & (alpha < 255)).mean() > 0.5)


def write(path: Path, face: Array) -> None:
    """Write one face of a sky, of uint8 or float16, in the widely read version 7.2."""
    is_high = face.dtype.kind == "f"
    code, pixels = (24, with_alpha(face)) if is_high else (3, face[..., ::-1])
    header = struct.pack("<4s3I2HI2H", SIGNATURE, 7, 2, 80, *face.shape[1::-1], SKY_FLAGS, 1, 0)
    # Reflectivity, bump scale, format, one mip, no thumbnail, and a depth of one.
    header += struct.pack("<4x3f4xfiBi2BH15x", 0, 0, 0, 1, code, 1, -1, 0, 0, 1)
    path.write_bytes(header + pixels.tobytes())


def sky_material(texture: str, high_range: str | None = None) -> str:
    """The text of a .vmt file. Textures are named from the folder `materials`."""
    keys = {"$basetexture": texture, "$hdrbasetexture": high_range, "$nofog": "1", "$ignorez": "1"}
    lines = "".join(f'\t"{key}" "{value}"\n' for key, value in keys.items() if value)
    return f'"{"Sky" if high_range else "UnlitGeneric"}"\n{{\n{lines}}}\n'
