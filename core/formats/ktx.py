"""Khronos textures: reads KTX 1 and KTX 2, and writes KTX 2."""

import struct
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import SkysmithError
from . import ktx_formats
from .container import Container, may_be_faces, mip_sizes, with_alpha
from .image import Image
from .pixel_formats import decode_faces

SIGNATURE_1 = b"\xabKTX 11\xbb\r\n\x1a\n"
SIGNATURE_2 = b"\xabKTX 20\xbb\r\n\x1a\n"
HEADER_1_BYTES, HEADER_2_BYTES = 64, 80
LEVEL_LAYOUT = "<3Q"
"""An entry of KTX 2's level index: offset, stored length and uncompressed length."""
ZSTANDARD, ZLIB = 2, 3
R11F_G11F_B10F = 0x8C3A
MAX_KEYS = 1024
VULKAN_RGBA = {"uint8": 43, "float16": 97, "float32": 109}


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
    data = file.read(start, count * face_bytes)
    if order == ">" and word in (2, 4) and stored.unit_bytes % word == 0:
        data.view(f"u{word}").byteswap(inplace=True)
    pixels = decode_faces(file, stored, data.reshape(count, -1), width, height)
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
        data = _inflate(file, scheme, file.read(offset, length), needed)
    else:
        data = file.read(offset, needed)
    pixels = decode_faces(file, stored, data.reshape(count, -1), width, height)
    return _image(pixels, code in ktx_formats.VULKAN_SRGB, faces, keys)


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


def _inflate_zstandard(file: Container, packed: Array, needed: int) -> bytearray:
    try:
        import zstandard
    except ModuleNotFoundError:
        raise SkysmithError(
            f"{file.path.name} needs the Python module zstandard, which is missing. On Debian, "
            "install python3-zstandard; elsewhere, run: pip install zstandard"
        ) from None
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


def write(path: Path, levels: Sequence[Array], note: str) -> None:
    """Write a KTX 2 cubemap from its mips, each (6, n, n, 3 or 4) of uint8, float16 or float32."""
    size, dtype = levels[0].shape[1], levels[0].dtype
    descriptor = _format_descriptor(dtype.itemsize)
    keys = _pack_key("KTXwriter", "Skysmith") + (_pack_key("skysmith", note) if note else b"")
    descriptor_at = HEADER_2_BYTES + len(levels) * struct.calcsize(LEVEL_LAYOUT)
    keys_at = descriptor_at + len(descriptor)
    texel_bytes = 4 * dtype.itemsize
    padding = bytes(-(keys_at + len(keys)) % texel_bytes)
    # The index lists the largest level first, but the data begins with the smallest.
    lengths = [level[..., 0].size * texel_bytes for level in levels]
    data_at = keys_at + len(keys) + len(padding)
    with path.open("wb") as file:
        file.write(SIGNATURE_2)
        file.write(struct.pack("<2I", VULKAN_RGBA[dtype.name], dtype.itemsize))
        file.write(struct.pack("<7I", size, size, 0, 0, 6, len(levels), 0))
        file.write(struct.pack("<4I16x", descriptor_at, len(descriptor), keys_at, len(keys)))
        for index, length in enumerate(lengths):
            offset = data_at + sum(lengths[index + 1 :])
            file.write(struct.pack(LEVEL_LAYOUT, offset, length, length))
        file.write(descriptor + keys + padding)
        file.writelines(with_alpha(face).data for level in reversed(levels) for face in level)


def _format_descriptor(channel_bytes: int) -> bytes:
    """The Khronos Data Format descriptor of Rec. 709 RGBA: 8-bit sRGB, or linear floats."""
    bits, alpha, linear, signed_float = 8 * channel_bytes, 15, 0x10, 0xC0
    if channel_bytes == 1:
        transfer, kinds, limits = 2, [0, 1, 2, alpha | linear], struct.pack("<2I", 0, 255)
    else:
        kinds = [channel | signed_float for channel in (0, 1, 2, alpha)]
        transfer, limits = 1, struct.pack("<2f", -1, 1)
    samples = b"".join(
        struct.pack("<H2B4x", index * bits, bits - 1, kind) + limits
        for index, kind in enumerate(kinds)
    )
    version, rgb_model, rec709, size = 2, 1, 1, 24 + len(samples)
    block = struct.pack("<4x2H3B5xB7x", version, size, rgb_model, rec709, transfer, bits // 2)
    return struct.pack("<I", 4 + size) + block + samples


def _pack_key(key: str, value: str) -> bytes:
    entry = f"{key}\0{value}\0".encode()
    return struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4)
