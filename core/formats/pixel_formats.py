"""The ways that texture containers store pixels, and how to decode each."""

import struct
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..arrays import Array
from . import dds_header
from .container import Container
from .oiio import oiio


@dataclass(frozen=True)
class PixelFormat:
    unit_bytes: int
    """The size of a pixel, or of a block of them."""
    decode: Callable[[Array], Array]
    """From bytes as (rows, columns, unit_bytes) to pixels as (height, width, channels)."""
    block_edge: int = 1

    def units(self, width: int, height: int) -> tuple[int, int]:
        return -(-height // self.block_edge), -(-width // self.block_edge)

    def byte_count(self, width: int, height: int, row_alignment: int = 1) -> int:
        rows, columns = self.units(width, height)
        return rows * -(-columns * self.unit_bytes // row_alignment) * row_alignment


def decode_faces(
    file: Container,
    stored: PixelFormat,
    faces: Iterable[Array],
    count: int,
    width: int,
    height: int,
) -> Array:
    """Decode each face's bytes, whose rows may be padded, and stack the faces top to bottom."""
    rows, columns = stored.units(width, height)
    pixels, top = np.empty(0), 0
    for face in faces:
        units = face.reshape(rows, -1)[:, : columns * stored.unit_bytes]
        try:
            decoded = stored.decode(units.reshape(rows, columns, -1))[:height, :width]
        except _BlockError as error:
            raise file.damaged(f"its compressed blocks do not decode ({error})") from None
        if count == 1:
            return np.ascontiguousarray(decoded)
        if top == 0:
            pixels = np.empty((count * height, *decoded.shape[1:]), decoded.dtype)
        pixels[top : top + height], top = decoded, top + height
        del face, units, decoded  # Or they would stay in memory while the next is read.
    return pixels


def plain(dtype: str, order: str) -> PixelFormat:
    """One number a channel. `order` is made of R, G, B, A, L for grey and X for padding."""
    channels = [order.index(name) for name in "LRGBA" if name in order]

    def decode(units: Array) -> Array:
        pixels = units.view(dtype)
        return pixels if channels == list(range(len(order))) else pixels.take(channels, axis=-1)

    return PixelFormat(np.dtype(dtype).itemsize * len(order), decode)


def masked(unit_bytes: int, *masks: int) -> PixelFormat:
    """Integer channels in one little-endian word, with masks in the order of the result."""
    whole_bytes = [0xFF << 8 * index for index in range(unit_bytes)]
    if all(mask in whole_bytes for mask in masks):
        channels = [whole_bytes.index(mask) for mask in masks]
        return PixelFormat(unit_bytes, partial(np.take, indices=channels, axis=-1))
    return PixelFormat(unit_bytes, partial(_decode_masked, masks=masks))


def _decode_masked(units: Array, masks: Sequence[int]) -> Array:
    words = np.zeros(units.shape[:2], np.uint32)
    for index in range(units.shape[2]):
        words |= units[..., index].astype(np.uint32) << 8 * index
    dtype = np.uint16 if max(mask.bit_count() for mask in masks) > 8 else np.uint8
    pixels = np.empty((*words.shape, len(masks)), dtype)
    for channel, mask in enumerate(masks):
        pixels[..., channel] = np.rint((words & np.uint32(mask)) * (np.iinfo(dtype).max / mask))
    return pixels


def _decode_r11g11b10(units: Array) -> Array:
    """These are half floats without the sign and the lowest bits."""
    words = units.view("<u4")[..., 0]
    halves = [(words << 4) & 0x7FF0, (words >> 7) & 0x7FF0, (words >> 17) & 0x7FE0]
    return np.stack([half.astype(np.uint16) for half in halves], axis=-1).view(np.float16)


def _decode_rgb9e5(units: Array) -> Array:
    """Three 9-bit fractions share an exponent with a bias of 15. Half floats hold all exactly."""
    words = units.view("<u4")[..., 0]
    scale = np.exp2(np.arange(32, dtype=np.float64) - 15 - 9).astype(np.float32)[words >> 27]
    pixels = np.empty((*words.shape, 3), np.float16)
    for channel in range(3):
        pixels[..., channel] = ((words >> 9 * channel) & 0x1FF).astype(np.float32) * scale
    return pixels


class _BlockError(Exception):
    """OpenImageIO's reason for not decoding blocks."""


def _blocks(dxgi_format: int, unit_bytes: int) -> PixelFormat:
    return PixelFormat(unit_bytes, partial(_decode_blocks, dxgi_format=dxgi_format), block_edge=4)


def _decode_blocks(units: Array, dxgi_format: int) -> Array:
    """OpenImageIO decodes blocks only from a DDS file, so they are put in one."""
    header = dds_header.Header(height=4 * units.shape[0], width=4 * units.shape[1], four_cc=b"DX10")
    extension = struct.pack(dds_header.DX10_LAYOUT, dxgi_format, dds_header.DX10_2D, 0, 1, 0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "blocks.dds")
        path.write_bytes(header.pack() + extension + units.tobytes())
        reader = oiio.ImageInput.open(str(path))
        if reader is None:
            raise _BlockError(oiio.geterror())
        pixels = reader.read_image(reader.spec().format)
        problem = reader.geterror()
        reader.close()
    if pixels is None or problem:
        raise _BlockError(problem)
    return pixels


RGB8, BGR8 = plain("u1", "RGB"), plain("u1", "BGR")
RGBA8, BGRA8, BGRX8 = plain("u1", "RGBA"), plain("u1", "BGRA"), plain("u1", "BGRX")
GREY8, GREY16 = plain("u1", "L"), plain("<u2", "L")
RGB16, RGBA16 = plain("<u2", "RGB"), plain("<u2", "RGBA")
GREY16F, RGB16F, RGBA16F = plain("<f2", "L"), plain("<f2", "RGB"), plain("<f2", "RGBA")
GREY32F, RGB32F, RGBA32F = plain("<f4", "L"), plain("<f4", "RGB"), plain("<f4", "RGBA")
# Packed formats are named from the lowest bit up, as Direct3D names them.
B5G6R5 = masked(2, 0xF800, 0x7E0, 0x1F)
R5G6B5 = masked(2, 0x1F, 0x7E0, 0xF800)
B5G5R5A1 = masked(2, 0x7C00, 0x3E0, 0x1F, 0x8000)
A1B5G5R5 = masked(2, 0xF800, 0x7C0, 0x3E, 0x1)
B4G4R4A4 = masked(2, 0xF00, 0xF0, 0xF, 0xF000)
A4B4G4R4 = masked(2, 0xF000, 0xF00, 0xF0, 0xF)
R10G10B10A2 = masked(4, 0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)
B10G10R10A2 = masked(4, 0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000)
R11G11B10F = PixelFormat(4, _decode_r11g11b10)
RGB9E5 = PixelFormat(4, _decode_rgb9e5)
BC1, BC2, BC3, BC4 = _blocks(71, 8), _blocks(74, 16), _blocks(77, 16), _blocks(80, 8)
BC6H, BC6H_SIGNED, BC7 = _blocks(95, 16), _blocks(96, 16), _blocks(98, 16)
