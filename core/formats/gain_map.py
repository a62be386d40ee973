"""JPEGs with a second picture that restores their range: Ultra HDR and ISO 21496-1."""

import re
import struct
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .color import COLORSPACES, ColorSpace, to_rec709

XMP, ISO = b"http://ns.adobe.com/hdr-gain-map/1.0/", b"urn:iso:std:iso:ts:21496:-1\0"
START = b"\xff\xd8\xff"
DEFAULTS = {"GainMapMin": 0, "GainMapMax": 0, "Gamma": 1, "OffsetSDR": 1 / 64, "OffsetHDR": 1 / 64}
BAND_PIXELS = 2**18


class GainMap(NamedTuple):
    start: int
    """Where its own JPEG begins in the file."""
    parameters: Array
    """The rows of DEFAULTS, for one channel or three. The gains are in stops."""


def find(data: bytes) -> GainMap | None:
    """None where an editor has kept the tags and dropped the map, or the base is the HDR one."""
    for mark, parse in ((ISO, _iso), (b"GainMapMax", _xmp)):
        at = data.rfind(mark)
        start = data.rfind(START, 1, max(at, 0))
        # An EXIF thumbnail is a JPEG too, but it ends before the main picture's tags.
        if start > 0 and b"\xff\xda" not in data[start:at]:
            try:
                parameters = parse(data[start : at + 2**12])
            except (ValueError, struct.error):
                continue
            if parameters is not None and abs(parameters).max() < 64 and parameters[2].min() > 0:
                return GainMap(start, parameters.astype(np.float32))
    return None


def _xmp(data: bytes) -> Array | None:
    text = data.decode("latin-1")
    if re.search(r"BaseRenditionIsHDR\W+True", text):
        return None
    rows = np.empty((len(DEFAULTS), 3))
    for row, (name, default) in zip(rows, DEFAULTS.items(), strict=True):
        # An attribute, or an element that may hold a list of three.
        match = re.search(rf"(?s):{name}(?:\s*=\s*[\"']([^\"']*)|>(.*?)</\w+:{name})", text)
        words = re.sub(r"<.*?>", " ", match[1] or match[2] or "").split() if match else [default]
        row[:] = [float(word) for word in words]
    return rows


def _iso(data: bytes) -> Array | None:
    at = data.index(ISO) + len(ISO)
    version, flags = struct.unpack_from(">H2xB", data, at)
    count = 2 + 5 * (3 if flags & 0x80 else 1)
    if flags & 0x08:  # One denominator for all.
        denominator, *numerators = struct.unpack_from(f">I{count}i", data, at + 5)
        numbers = np.divide(numerators, max(denominator, 1))
    else:
        pairs = np.array(struct.unpack_from(">" + "iI" * count, data, at + 5))
        numbers = pairs[::2] / np.maximum(pairs[1::2], 1)
    is_base_hdr = flags & 0x04 or numbers[0] > numbers[1]
    return None if version or is_base_hdr else numbers[2:].reshape(-1, 5).T


def applied(base: Array, space: ColorSpace | None, gains: Array, parameters: Array) -> Array:
    """Linear Rec. 709 at the full range, from 8-bit pixels and an 8-bit map of any size."""
    space = space or COLORSPACES["srgb"]
    low, high, exponent, base_offset, offset = parameters
    ramp = np.linspace(0, 1, 256, dtype=np.float32)[:, None].repeat(3, axis=1)
    stops = low + (high - low) * ramp ** (1 / exponent)
    table = ((space.decode(ramp) if space.decode else ramp) + base_offset).astype(np.float32)
    light, (height, width) = np.empty(base.shape, np.float32), base.shape[:2]
    rows, columns = map(_taps, (height, width), gains.shape)
    step = max(BAND_PIXELS // width, 1)
    for top in range(0, height, step):
        band = slice(top, top + step)
        for channel in range(3):
            plane, curve = gains[..., channel], stops[:, channel]
            boost = curve.take(plane[rows[0][band]])
            if gains.shape != base.shape:
                boost += (curve.take(plane[rows[1][band]]) - boost) * rows[2][band, None]
                left, right = (boost.take(index, axis=1) for index in columns[:2])
                boost = left + (right - left) * columns[2]
            light[band, :, channel] = table[:, channel].take(base[band, :, channel]) * np.exp2(
                boost
            )
        light[band] = to_rec709(np.maximum(light[band] - offset, 0), space.chromaticities)
    return light


def _taps(count: int, known: int) -> tuple[Array, Array, Array]:
    """For linear interpolation: each new line's two old ones, and the second's share."""
    at = np.clip((np.arange(count) + 0.5) * known / count - 0.5, 0, known - 1)
    return at.astype(int), np.ceil(at).astype(int), (at % 1).astype(np.float32)
