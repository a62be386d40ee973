"""Texture containers put together byte by byte from their specifications, and a mutation test."""

import struct

import numpy as np

from skysmith.core.errors import SkysmithError
from skysmith.core.formats.container import Mip


def random_mips(dtype, size=8):
    rng = np.random.default_rng(size)
    sizes = [size >> level for level in range(size.bit_length())]
    return [(rng.random((6, n, n, 3)) * 255).astype(dtype) for n in sizes]


def stacked(faces):
    return faces.reshape(-1, *faces.shape[2:])


def bc1_block(rgb565):
    """Sixteen pixels of one colour."""
    return struct.pack("<2HI", rgb565, 0, 0)


def dds_bytes(
    data, width, height, *, dxgi=None, four_cc=b"", masks=(), bits=0, mips=1, caps2=0, misc=0
):
    four_cc = b"DX10" if dxgi is not None else four_cc
    flags = 0x4 if four_cc else 0x40 | (len(masks) == 4)
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x21007, height, width, 0, 0, mips)
    header += struct.pack("<2I4s5I", 32, flags, four_cc, bits, *(*masks, 0, 0, 0, 0)[:4])
    header += struct.pack("<2I12x", 0x1000, caps2)
    return header + (struct.pack("<5I", dxgi, 3, misc, 1, 0) if dxgi is not None else b"") + data


def key_bytes(keys, order="<"):
    entries = [key.encode() + b"\0" + value for key, value in keys.items()]
    return b"".join(struct.pack(f"{order}I", len(e)) + e + bytes(-len(e) % 4) for e in entries)


def ktx1_bytes(data, width, height, gl_format, *, faces=1, order="<", keys=None):
    """`gl_format` is the type, the type's size, the format and the internal format."""
    table = key_bytes(keys or {}, order)
    fields = (0x04030201, *gl_format, gl_format[2], width, height, 0, 0, faces, 1, len(table))
    header = b"\xabKTX 11\xbb\r\n\x1a\n" + struct.pack(f"{order}13I", *fields)
    return header + table + struct.pack(f"{order}I", len(data) // faces) + data


def ktx2_bytes(data, width, height, code, *, faces=1, layers=0, scheme=0, length=None, keys=None):
    table = key_bytes(keys or {})
    header = struct.pack("<9I", code, 1, width, height, 0, layers, faces, 1, scheme)
    index = struct.pack("<4I16x", 0, 0, 104, len(table))
    level = struct.pack("<3Q", 104 + len(table), len(data), length or len(data))
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + index + level + table + data


def vtf_bytes(data, width, height, code, *, flags=0, first_frame=0, mips=1):
    """Version 7.2, with no thumbnail."""
    header = struct.pack("<4s3I2HI2H", b"VTF\0", 7, 2, 80, width, height, flags, 1, first_frame)
    header += struct.pack("<24xiBi2BH", code, mips, -1, 0, 0, 1)
    return header.ljust(80, b"\0") + data


def read_bytes(module, folder, data, name="sky"):
    path = folder / f"{name}.{module.__name__.rpartition('.')[2]}"
    path.write_bytes(data)
    return module.read(path)


def check_mutations(module, folder, original, count=250):
    """Damaged copies are read, or refused by name. Both must occur, and none blows up."""
    rng = np.random.default_rng(len(original))
    messages = []
    for _ in range(count):
        data = bytearray(original)
        for _ in range(rng.integers(1, 4)):
            position = rng.integers(min(len(data), 200) - 4)
            if rng.random() < 0.5:
                data[position] = rng.integers(256)
            else:
                word = rng.choice([0, 1, 6, 0x7FFF, 0xFFFF, 0x7FFFFFFF, 0xFFFFFFFF])
                struct.pack_into("<I", data, position & ~3, word)
        if rng.random() < 0.15:
            del data[rng.integers(len(data)) :]
        try:
            pixels = read_bytes(module, folder, data, "mutant").pixels
        except SkysmithError as error:
            messages.append(str(error))
        else:
            assert pixels.ndim == 3 and pixels.size and pixels.shape[2] <= 4
            assert pixels.dtype in (np.uint8, np.uint16, np.float16, np.float32)
            assert pixels.nbytes < 1000 * len(original)
    assert 0 < len(messages) < count
    assert all("mutant" in message for message in messages)


def as_mips(levels):
    return [
        Mip(level.shape[1], level.dtype, lambda face, level=level: [level[face]])
        for level in levels
    ]
