"""The header of a DirectDraw Surface."""

import struct
from typing import NamedTuple

SIGNATURE = b"DDS "
LAYOUT = "<4s7I44s2I4sI16s2I12x"
DX10_LAYOUT = "<5I"
"""Follows the header where `four_cc` is DX10: DXGI format, dimension, flags, layers, alpha mode."""

# Bits of `flags`.
REQUIRED, HAS_PITCH, HAS_MIPS, HAS_LENGTH = 0x1007, 0x8, 0x20000, 0x80000
# Bits of `format_flags`.
ALPHA, FOUR_CC, RGB, LUMINANCE = 0x1, 0x4, 0x40, 0x20000
# Bits of `caps`.
COMPLEX, TEXTURE, MIPMAP = 0x8, 0x1000, 0x400000
# Bits of `caps2`.
CUBE, ALL_FACES, VOLUME = 0x200, 0xFC00, 0x200000
# Values of the DX10 extension.
DX10_2D, DX10_3D, DX10_CUBE = 3, 4, 0x4


class Header(NamedTuple):
    signature: bytes = SIGNATURE
    size: int = 124
    flags: int = REQUIRED
    height: int = 0
    width: int = 0
    pitch: int = 0
    depth: int = 0
    mips: int = 1
    reserved: bytes = b""
    format_size: int = 32
    format_flags: int = FOUR_CC
    four_cc: bytes = b""
    bits: int = 0
    masks: bytes = b""
    caps: int = TEXTURE
    caps2: int = 0

    def pack(self) -> bytes:
        return struct.pack(LAYOUT, *self)
