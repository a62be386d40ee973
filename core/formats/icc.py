"""The colour space of an ICC profile, by its primaries and curves (ICC.1:2022, sections 9, 10)."""

import struct
from collections.abc import Callable

import numpy as np

from ..arrays import Array
from .color import REC709, ColorSpace, from_cicp, spanning

Curve = Callable[[Array], Array]
PARAMETER_COUNTS = (1, 3, 4, 5, 7)


def colorspace(profile: bytes) -> ColorSpace | None:
    """None for a profile of look-up tables, or a broken one."""
    try:
        return _parse(profile)
    except (KeyError, IndexError, ValueError, ZeroDivisionError, struct.error):
        return None


def _parse(profile: bytes) -> ColorSpace | None:
    (count,) = struct.unpack_from(">I", profile, 128)
    entries = struct.iter_unpack(">4s2I", profile[132 : 132 + 12 * min(count, 100)])
    tags = {name: profile[start : start + length] for name, start, length in entries}
    if b"cicp" in tags and (space := from_cicp(*tags[b"cicp"][8:10])):
        return space
    if profile[16:20] == b"GRAY":
        return ColorSpace("ICC", _curve(tags[b"kTRC"]), REC709)
    curves = [_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC")]
    primaries = [_numbers(tags[name], 8, 3) for name in (b"rXYZ", b"gXYZ", b"bXYZ")]
    # The primaries are already adapted to D50, so they add up to the white that they assume.
    colors = [*primaries, np.sum(primaries, axis=0).tolist()]
    chromaticities = spanning([part / sum(color) for color in colors for part in color[:2]])

    def decode(values: Array) -> Array:
        return np.stack([curve(values[..., n]) for n, curve in enumerate(curves)], axis=-1)

    return ColorSpace("ICC", decode, chromaticities) if chromaticities else None


def _numbers(tag: bytes, start: int, count: int) -> list[float]:
    return [number / 65536 for number in struct.unpack_from(f">{count}i", tag, start)]


def _curve(tag: bytes) -> Curve:
    if tag[:4] == b"curv":
        table = np.frombuffer(tag, ">u2", struct.unpack_from(">I", tag, 8)[0], 12)
        if len(table) > 1:
            return lambda values: np.interp(values, np.linspace(0, 1, len(table)), table / 65535)
        kind, given = 0, [table[0] / 256 if len(table) else 1]
    else:
        (kind,) = struct.unpack_from(">H", tag, 8)
        given = _numbers(tag, 12, PARAMETER_COUNTS[kind])
    gamma, a, b, c, d, e, f = given + [1.0, 1, 0, 0, 0, 0, 0][len(given) :]
    if kind in (1, 2):
        c, d, e, f = 0, -b / a, c, c
    if gamma <= 0:
        raise ValueError(gamma)
    return lambda x: np.where(x >= d, np.maximum(a * x + b, 0) ** gamma + e, c * x + f)
