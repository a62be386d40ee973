"""The pixel formats that we write into KTX 2, as the Khronos Data Format describes them."""

import struct
from typing import NamedTuple

RGB_MODEL, BC6H_MODEL = 1, 133
LINEAR_TRANSFER, SRGB_TRANSFER = 1, 2
# A sample's kind is its channel, with these qualifiers.
ALPHA, LINEAR, EXPONENT, SIGNED, FLOAT = 15, 0x10, 0x20, 0x40, 0x80


class Sample(NamedTuple):
    offset: int
    bits: int
    kind: int
    lower: float
    upper: float


class Stored(NamedTuple):
    vulkan: int
    word_bytes: int
    block_bytes: int
    samples: list[Sample]
    transfer: int = LINEAR_TRANSFER
    model: int = RGB_MODEL
    block_edge: int = 1

    def descriptor(self) -> bytes:
        samples = b"".join(
            struct.pack(f"<H2B4x2{'f' if kind & FLOAT else 'I'}", offset, bits - 1, kind, *limits)
            for offset, bits, kind, *limits in self.samples
        )
        version, rec709, size, edge = 2, 1, 24 + len(samples), self.block_edge - 1
        color = self.model, rec709, self.transfer
        header = struct.pack(
            "<I4x2H3Bx2B2xB7x", 4 + size, version, size, *color, edge, edge, self.block_bytes
        )
        return header + samples


def _floats(vulkan: int, bits: int) -> Stored:
    channels = enumerate((0, 1, 2, ALPHA))
    samples = [Sample(place * bits, bits, kind | SIGNED | FLOAT, -1, 1) for place, kind in channels]
    return Stored(vulkan, bits // 8, bits // 2, samples)


_BYTES = [Sample(8 * n, 8, kind, 0, 255) for n, kind in enumerate((0, 1, 2, ALPHA | LINEAR))]
_SHARED_EXPONENT = [
    sample
    for channel in range(3)
    for sample in (
        Sample(9 * channel, 9, channel, 0, 8448),
        Sample(27, 5, channel | EXPONENT, 15, 31),
    )
]
STORED = {
    "uint8": Stored(43, 1, 4, _BYTES, SRGB_TRANSFER),
    "float16": _floats(97, 16),
    "float32": _floats(109, 32),
    "rgb9e5": Stored(123, 4, 4, _SHARED_EXPONENT),
    "bc6h": Stored(143, 1, 16, [Sample(0, 128, FLOAT, 0, 1)], model=BC6H_MODEL, block_edge=4),
}
