"""Khronos textures: reads KTX 1 and KTX 2, and writes KTX 2."""

import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import parallel
from ..arrays import Array
from ..errors import SkysmithError
from . import ktx_descriptors, ktx_formats
from .container import Container, Mip, may_be_faces, mip_sizes, with_alpha
from .image import Image
from .pixel_formats import decode_faces
from .texel_encoders import ENCODERS

SIGNATURE_1 = b"\xabKTX 11\xbb\r\n\x1a\n"
SIGNATURE_2 = b"\xabKTX 20\xbb\r\n\x1a\n"
HEADER_1_BYTES, HEADER_2_BYTES = 64, 80
LEVEL_LAYOUT = "<3Q"
"""An entry of KTX 2's level index: offset, stored length and uncompressed length."""
ZSTANDARD, ZLIB = 2, 3
R11F_G11F_B10F = 0x8C3A
MAX_KEYS = 1024


def is_cube(head: bytes) -> bool:
    """By the number of faces, in either byte order."""
    start = 52 if head.startswith(SIGNATURE_1) else 36
    return head[start : start + 4].strip(b"\0") == b"\6"


def read(path: Path) -> Image:
    """The largest mip of the first layer, or of six that may be faces."""
    file = Container(path)
    (signature,) = file.unpack("12s", 0)
    if signature not in (SIGNATURE_1, SIGNATURE_2):
        raise file.damaged("it does not begin as a KTX file does")
    return _read_version_1(file) if signature == SIGNATURE_1 else _read_version_2(file)


def _read_version_1(file: Container) -> Image:
    order = "<" if file.unpack("<I", 12) == (0x04030201,) else ">"
    gl_type, word, channels, internal = file.unpack(f"{order}4I", 16)
    width, height, depth, layers, faces, mips, key_bytes = file.unpack(f"{order}7I", 36)
    file.check_shape(width, height, depth, faces, mips)
    stored = ktx_formats.gl_format(file, gl_type, channels, internal)
    keys = _read_keys(file, HEADER_1_BYTES, key_bytes, order)

    # Rows should be padded to four bytes, but not every writer does so: the level's size tells.
    (claimed,) = file.unpack(f"{order}I", HEADER_1_BYTES + key_bytes)
    images, tight = faces * max(layers, 1), stored.byte_count(width, height)
    alignment = 1 if claimed in (tight, tight * images) else 4
    face_bytes = stored.byte_count(width, height, alignment)
    start = HEADER_1_BYTES + key_bytes + 4
    chain = sum(stored.byte_count(*size) for size in mip_sizes(width, height, mips))
    file.require(start + images * chain)

    count = 6 if may_be_faces(layers, width, height) else faces
    data = _faces(file, start, face_bytes, count)
    if order == ">" and word in (2, 4) and stored.unit_bytes % word == 0:
        data = (face.view(f"u{word}").byteswap(inplace=True).view(np.uint8) for face in data)
    pixels = decode_faces(file, stored, data, count, width, height)
    image = _image(pixels, internal in ktx_formats.GL_SRGB, faces, keys)
    # Filament's cmgen does not sign its files. It stores harmonics, or gives the format as the
    # type too; before that format it wrote RGBM, under names with these endings.
    is_named = file.path.stem.endswith(("_ibl", "_skybox"))
    is_rgbm = pixels.dtype == np.uint8 and pixels.shape[2] == 4 and pixels[..., 3].min() < 255
    is_cmgen = "sh" in keys or gl_type == R11F_G11F_B10F
    is_cmgen |= is_named and (is_rgbm or internal == R11F_G11F_B10F)
    if faces == 6 and is_cmgen:
        image.is_mirrored, image.colorspace = True, "rgbm_filament" if is_rgbm else None
    return image


def _read_version_2(file: Container) -> Image:
    code, _word, width, height, depth, layers, faces, mips, scheme = file.unpack("<9I", 12)
    file.check_shape(width, height, depth, faces, mips)
    stored = ktx_formats.vulkan_format(file, code)
    keys_at, key_bytes = file.unpack("<2I", 56)
    keys = _read_keys(file, keys_at, key_bytes, "<")
    if present := keys.get("KTXcubemapIncomplete"):
        file.check_faces(present[0])

    offset, length, full_length = file.unpack(LEVEL_LAYOUT, HEADER_2_BYTES)
    file.require(offset + length)
    needed = faces * stored.byte_count(width, height)
    if (full_length if scheme else length) != needed * max(layers, 1):
        raise file.damaged("the size of its pixel data does not fit its header")
    count = 6 if may_be_faces(layers, width, height) else faces
    needed = needed * count // faces
    if scheme:
        data = iter(_inflate(file, scheme, file.read(offset, length), needed).reshape(count, -1))
    else:
        data = _faces(file, offset, needed // count, count)
    pixels = decode_faces(file, stored, data, count, width, height)
    return _image(pixels, code in ktx_formats.VULKAN_SRGB, faces, keys)


def _faces(file: Container, start: int, length: int, count: int) -> Iterator[Array]:
    return (file.read(start + number * length, length) for number in range(count))


def _inflate(file: Container, scheme: int, packed: Array, needed: int) -> Array:
    """The first `needed` bytes. Memory follows what the stream holds, not what it claims."""
    if scheme == ZSTANDARD:
        data = _inflate_zstandard(file, packed, needed)
    elif scheme == ZLIB:
        try:
            data = bytearray(zlib.decompressobj().decompress(packed.data, needed))
        except zlib.error as error:
            raise file.damaged(f"its zlib data does not unpack ({error})") from None
    else:
        raise file.unsupported(f"data of supercompression scheme {scheme}", ktx_formats.ADVICE)
    if len(data) < needed:
        raise file.damaged("its compressed data ends early")
    return np.frombuffer(data, np.uint8)


def _zstandard(path: Path) -> Any:
    try:
        import zstandard
    except ModuleNotFoundError:
        raise SkysmithError(
            f"{path.name} needs the Python module zstandard, which is missing. On Debian, "
            "install python3-zstandard; elsewhere, run: pip install zstandard"
        ) from None
    return zstandard


def _inflate_zstandard(file: Container, packed: Array, needed: int) -> bytearray:
    zstandard = _zstandard(file.path)
    data = bytearray()
    stream = zstandard.ZstdDecompressor().stream_reader(packed.data, read_across_frames=True)
    try:
        while chunk := stream.read(min(needed - len(data), 1 << 22)):
            data += chunk
    except zstandard.ZstdError as error:
        raise file.damaged(f"its Zstandard data does not unpack ({error})") from None
    return data


def _read_keys(file: Container, offset: int, length: int, order: str) -> dict[str, bytes]:
    data = file.read(offset, length).tobytes()
    keys, position = {}, 0
    for _ in range(MAX_KEYS):
        if position + 4 > length:
            break
        (size,) = struct.unpack_from(f"{order}I", data, position)
        key, _, value = data[position + 4 : position + 4 + size].partition(b"\0")
        keys[key.decode("utf-8", "replace")] = value
        position += 4 + size + -size % 4
    return keys


def _image(pixels: Array, is_srgb: bool, faces: int, keys: dict[str, bytes]) -> Image:
    text = {key: value.rstrip(b"\0").decode("utf-8", "replace") for key, value in keys.items()}
    # The graphics API fixes how cube faces lie, so engines ignore the key for cubes.
    if faces == 1:
        orientation = text.get("KTXorientation", "")  # "S=r,T=d" in KTX 1, "rd" in KTX 2.
        pixels = pixels[:: -1 if "u" in orientation else 1, :: -1 if "l" in orientation else 1]
    return Image(pixels, "srgb" if is_srgb else None, faces == 6, text)


def write(path: Path, levels: Sequence[Mip], note: str, depth: str = "") -> None:
    """Write a KTX 2 cubemap from its mips, of uint8, float16 or float32.

    They are stored as they are, unless `depth` is one of ENCODERS, which also brings Zstandard.
    """
    size, encode = levels[0].size, ENCODERS.get(depth)
    stored = ktx_descriptors.STORED[depth if encode else levels[0].dtype.name]
    keys = _pack_key("KTXwriter", "Skysmith") + (_pack_key("skysmith", note) if note else b"")
    descriptor = stored.descriptor()
    descriptor_at = HEADER_2_BYTES + len(levels) * struct.calcsize(LEVEL_LAYOUT)
    keys_at = descriptor_at + len(descriptor)
    with path.open("wb") as file:
        file.seek(descriptor_at)
        file.write(descriptor + keys)
        file.write(b"" if encode else bytes(-file.tell() % stored.block_bytes))
        # The index lists the largest level first, but the data begins with the smallest.
        index = b""
        for level in reversed(levels):
            start = file.tell()
            stripes = (stripe for face in range(6) for stripe in level.stripes(face))
            if encode:
                data = b"".join(encode(stripe).data for stripe in stripes)
                packer = _zstandard(path).ZstdCompressor(level=9, threads=parallel.thread_count())
                file.write(packer.compress(data))
            else:
                file.writelines(with_alpha(stripe).data for stripe in stripes)
            length = file.tell() - start
            index = (
                struct.pack(LEVEL_LAYOUT, start, length, len(data) if encode else length) + index
            )
        file.seek(0)
        file.write(SIGNATURE_2 + struct.pack("<2I", stored.vulkan, stored.word_bytes))
        file.write(struct.pack("<7I", size, size, 0, 0, 6, len(levels), ZSTANDARD if encode else 0))
        file.write(
            struct.pack("<4I16x", descriptor_at, len(descriptor), keys_at, len(keys)) + index
        )


def _pack_key(key: str, value: str) -> bytes:
    entry = f"{key}\0{value}\0".encode()
    return struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4)
