"""Images with colour tags and XMP, put together byte by byte from their specifications."""

import struct
import zlib

import numpy as np

# The D50 colorants of the published profiles.
SRGB = [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)]
DISPLAY_P3 = [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]
REC2020 = [(0.6735, 0.2790, -0.0019), (0.1657, 0.6753, 0.0300), (0.1250, 0.0456, 0.7969)]


def fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(65536 * number) for number in numbers))


SRGB_CURVE = b"para\0\0\0\0\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)


def curve(*entries):
    """None is linear, one is a gamma in 256ths, and more are a table."""
    return b"curv\0\0\0\0" + struct.pack(f">I{len(entries)}H", len(entries), *entries)


def profile(name, colorants, tone):
    tags = {b"desc": b"desc\0\0\0\0" + struct.pack(">I", len(name) + 1) + name.encode() + bytes(80)}
    tags[b"wtpt"] = b"XYZ \0\0\0\0" + fixed(0.9642, 1, 0.8249)
    for letter, colorant in zip((b"r", b"g", b"b"), colorants, strict=True):
        tags |= {letter + b"XYZ": b"XYZ \0\0\0\0" + fixed(*colorant), letter + b"TRC": tone}
    table, data, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for key, tag in tags.items():
        table += struct.pack(">4s2I", key, start + len(data), len(tag))
        data += tag + bytes(-len(tag) % 4)
    header = struct.pack(">I4xI", start + len(data), 0x02100000) + b"mntrRGB XYZ " + bytes(12)
    header += b"acsp" + bytes(28) + fixed(0.9642, 1, 0.8249)
    return header.ljust(128, b"\0") + table + data


def png(path, color, **chunks):
    """A flat 2:1 image of 16 bits."""
    row = b"\0" + np.rint(np.full((16, 3), color) * 65535).astype(">u2").tobytes()
    chunks = {"IHDR": struct.pack(">2I5B", 16, 8, 16, 2, 0, 0, 0), **chunks}
    chunks |= {"IDAT": zlib.compress(8 * row), "IEND": b""}
    bodies = [name.encode() + data for name, data in chunks.items()]
    framed = (struct.pack(">I", len(b) - 4) + b + struct.pack(">I", zlib.crc32(b)) for b in bodies)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return path


def with_segment(jpeg, number, data):
    """A JPEG's bytes with an APP segment put in front."""
    return jpeg[:2] + struct.pack(">2BH", 0xFF, 0xE0 + number, len(data) + 2) + data + jpeg[2:]


def with_xmp(jpeg, text):
    return with_segment(jpeg, 1, b"http://ns.adobe.com/xap/1.0/\0" + text.encode())
