"""DirectDraw Surface textures. Each face is stored with all its mips before the next face."""

import struct
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from . import dds_header as bits
from . import pixel_formats as pf
from .container import Container, Mip, may_be_faces, mip_sizes, with_alpha
from .dds_header import Header
from .image import Image
from .texel_encoders import ENCODERS

NOTE_MARK = b"SKYS"
"""In the header's reserved bytes, followed by the length of a note that ends the file."""

DXGI_FORMATS = {
    code: stored
    for codes, stored in (
        ((1, 2), pf.RGBA32F),
        ((5, 6), pf.RGB32F),
        ((9, 10), pf.RGBA16F),
        ((11,), pf.RGBA16),
        ((23, 24), pf.R10G10B10A2),
        ((26,), pf.R11G11B10F),
        ((27, 28, 29), pf.RGBA8),
        ((41,), pf.GREY32F),
        ((54,), pf.GREY16F),
        ((56,), pf.GREY16),
        ((61,), pf.GREY8),
        ((67,), pf.RGB9E5),
        ((70, 71, 72), pf.BC1),
        ((73, 74, 75), pf.BC2),
        ((76, 77, 78), pf.BC3),
        ((79, 80), pf.BC4),
        ((85,), pf.B5G6R5),
        ((86,), pf.B5G5R5A1),
        ((87, 90, 91), pf.BGRA8),
        ((88, 92, 93), pf.BGRX8),
        ((94, 95), pf.BC6H),
        ((96,), pf.BC6H_SIGNED),
        ((97, 98, 99), pf.BC7),
        ((115,), pf.B4G4R4A4),
    )
    for code in codes
}
DXGI_WRITTEN = {"rgb9e5": 67, "bc6h": 95}
DXGI_SRGB = {29, 72, 75, 78, 91, 93, 99}
DXGI_REFUSED = {"BC5 normal-map blocks": range(82, 85), "ASTC blocks": range(133, 188)}

# Direct3D 9 put the numbers of its wide formats where the four characters go.
HALF_CODE, FLOAT_CODE = struct.pack("<I", 113), struct.pack("<I", 116)
FOUR_CC_FORMATS = {
    b"DXT1": pf.BC1,
    b"DXT2": pf.BC2,
    b"DXT3": pf.BC2,
    b"DXT4": pf.BC3,
    b"DXT5": pf.BC3,
    b"ATI1": pf.BC4,
    b"BC4U": pf.BC4,
    struct.pack("<I", 36): pf.RGBA16,
    struct.pack("<I", 111): pf.GREY16F,
    struct.pack("<I", 114): pf.GREY32F,
    HALF_CODE: pf.RGBA16F,
    FLOAT_CODE: pf.RGBA32F,
}


def is_cube(head: bytes) -> bool:
    size = struct.calcsize(bits.LAYOUT)
    return bool(Header(*struct.unpack_from(bits.LAYOUT, head.ljust(size, b"\0"))).caps2 & bits.CUBE)


def read(path: Path) -> Image:
    """The largest mip of the first layer, or of six that may be faces."""
    file = Container(path)
    header = Header(*file.unpack(bits.LAYOUT, 0))
    if header.signature != bits.SIGNATURE:
        raise file.damaged("it does not begin as a DDS file does")
    start, layers = struct.calcsize(bits.LAYOUT), 1
    is_cube, is_volume = bool(header.caps2 & bits.CUBE), bool(header.caps2 & bits.VOLUME)
    if header.caps2 & bits.ALL_FACES:
        file.check_faces(header.caps2 >> 10)
    if header.format_flags & bits.FOUR_CC and header.four_cc == b"DX10":
        code, dimension, flags, layers, _alpha_mode = file.unpack(bits.DX10_LAYOUT, start)
        start += struct.calcsize(bits.DX10_LAYOUT)
        is_cube, is_volume = is_cube or bool(flags & bits.DX10_CUBE), dimension == bits.DX10_3D
        stored, colorspace = _dxgi_format(file, code), "srgb" if code in DXGI_SRGB else None
    else:
        stored, colorspace = _legacy_format(file, header), None

    width, height, faces = header.width, header.height, 6 if is_cube else 1
    file.check_shape(width, height, header.depth if is_volume else 1, faces, header.mips)
    faces = 6 if may_be_faces(layers, width, height) else faces
    chain = [stored.byte_count(*size) for size in mip_sizes(width, height, header.mips)]
    end = start + faces * sum(chain)
    file.require(end)
    data = (file.read(offset, chain[0]) for offset in range(start, end, sum(chain)))
    pixels = pf.decode_faces(file, stored, data, faces, width, height)
    return Image(pixels, colorspace, is_cube, _metadata(file, header, end))


def _dxgi_format(file: Container, code: int) -> pf.PixelFormat:
    if code not in DXGI_FORMATS:
        names = (name for name, codes in DXGI_REFUSED.items() if code in codes)
        raise file.unsupported(next(names, f"pixels of DXGI format {code}"))
    return DXGI_FORMATS[code]


def _legacy_format(file: Container, header: Header) -> pf.PixelFormat:
    if header.format_flags & bits.FOUR_CC:
        if header.four_cc not in FOUR_CC_FORMATS:
            number = int.from_bytes(header.four_cc, "little")
            name = header.four_cc.decode().strip() if header.four_cc.strip().isalnum() else number
            raise file.unsupported(f"pixels of format {name}")
        return FOUR_CC_FORMATS[header.four_cc]
    *color, alpha = struct.unpack("<4I", header.masks)
    masks = color[:1] if header.format_flags & bits.LUMINANCE or not any(color[1:]) else color
    if header.format_flags & bits.ALPHA and alpha:
        masks.append(alpha)
    if header.bits not in (8, 16, 24, 32) or not all(0 < mask < 2**header.bits for mask in masks):
        raise file.unsupported("pixels that are neither colour nor grey")
    return pf.masked(header.bits // 8, *masks)


def _metadata(file: Container, header: Header, end: int) -> dict[str, str]:
    mark, length = struct.unpack_from("<4sI", header.reserved)
    # A tool that rewrites the pixels may keep the header and drop the note.
    if mark != NOTE_MARK or end + length != file.length:
        return {}
    return {"skysmith": file.read(end, length).tobytes().rstrip(b"\0").decode("ascii", "replace")}


def write(path: Path, levels: Sequence[Mip], note: str, depth: str = "") -> None:
    """Write a cubemap from its mips, of uint8, float16 or float32.

    They are stored as they are, unless `depth` is one of ENCODERS. Where it can be, the header is
    Direct3D 9's, which more engines read than the DX10 extension.
    """
    size, dtype = levels[0].size, levels[0].dtype
    # Babylon views the whole file as 32-bit words.
    ending = note.encode("ascii") + bytes(-len(note) % 4)
    header = Header(
        flags=bits.REQUIRED | bits.HAS_PITCH | bits.HAS_MIPS,
        height=size,
        width=size,
        pitch=size * 4 * dtype.itemsize,
        mips=len(levels),
        reserved=struct.pack("<4sI", NOTE_MARK, len(ending)) if note else b"",
        caps=bits.TEXTURE | bits.COMPLEX | (bits.MIPMAP if len(levels) > 1 else 0),
        caps2=bits.CUBE | bits.ALL_FACES,
    )
    encode, extension = ENCODERS.get(depth, with_alpha), b""
    if code := DXGI_WRITTEN.get(depth):
        stored = DXGI_FORMATS[code]
        # For blocks the field holds a face's length in place of a row's.
        rows, flag = (size, bits.HAS_LENGTH) if stored.block_edge > 1 else (1, bits.HAS_PITCH)
        flags = bits.REQUIRED | bits.HAS_MIPS | flag
        header = header._replace(four_cc=b"DX10", flags=flags, pitch=stored.byte_count(size, rows))
        extension = struct.pack(bits.DX10_LAYOUT, code, bits.DX10_2D, bits.DX10_CUBE, 1, 0)
    elif dtype == np.uint8:
        masks = struct.pack("<4I", 0xFF0000, 0xFF00, 0xFF, 0xFF000000)
        header = header._replace(format_flags=bits.RGB | bits.ALPHA, bits=32, masks=masks)
        encode = partial(with_alpha, channels=(2, 1, 0))
    else:
        header = header._replace(four_cc=HALF_CODE if dtype == np.float16 else FLOAT_CODE)
    with path.open("wb") as file:
        file.write(header.pack() + extension)
        for face in range(6):
            for level in levels:
                file.writelines(encode(stripe).data for stripe in level.stripes(face))
        file.write(ending)
