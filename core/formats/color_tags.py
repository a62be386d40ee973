"""The colour space that a file's tags describe."""

import re
import struct
from dataclasses import replace
from typing import Any

import numpy as np

from . import icc
from .color import (
    ADOBE,
    AP0,
    AP1,
    COLORSPACES,
    P3,
    PROPHOTO,
    REC709,
    REC2020,
    XYZ,
    ColorSpace,
    decode_hlg,
    decode_pq,
    decode_srgb,
    from_cicp,
    gamma,
    spanning,
)

# The two halves of a colour space's name, as OpenImageIO and the Color Interop Forum spell them.
CURVES = {
    r"(^|[\W_])lin(ear)?([\W_]|$)|g10|acescg|aces2065": None,
    r"pq": decode_pq,
    r"hlg": decode_hlg,
    r"g18|gamma ?1\.8": gamma(1.8),
    r"g24|gamma ?2\.4": gamma(2.4),
    r"g22_a|adobe": gamma(563 / 256),
    r"srgb|display.?p3": decode_srgb,
}
GAMUTS = {
    r"acescg|ap1": AP1,
    r"aces2065|ap0": AP0,
    r"2020|2100": REC2020,
    r"p3": P3,
    r"adobe": ADOBE,
    r"prophoto": PROPHOTO,
    r"xyz": XYZ,
}


def colorspace(metadata: dict[str, Any], head: bytes) -> ColorSpace | None:
    """None where there is no tag to believe. `head` is the file's first bytes."""
    kind = metadata["format"]
    if kind == "targa":
        # Paint.NET and others write "gamma 1" to mean that they corrected nothing.
        return None
    if kind == "hdr":
        return _radiance(head.partition(b"\n\n")[0].decode("latin-1"))
    chunks = _png_chunks(head) if kind == "png" else {}
    codes = chunks.get(b"cICP") or metadata.get("CICP", ())
    if kind == "heif" and (box := re.search(rb"(?s)colrnclx\0(.)\0(.)", head)):
        codes = box[1] + box[2]  # OpenImageIO 2.5 does not pass these on.
    if len(codes) >= 2 and (space := from_cicp(codes[0], codes[1])):
        return space
    if "ICCProfile" in metadata:
        return icc.colorspace(bytes(metadata["ICCProfile"]))
    if kind == "png":
        return _png(chunks)
    if primaries := spanning(metadata.get("chromaticities", ())):
        return ColorSpace("", None, primaries)
    # For other formats OpenImageIO only guesses a name, and its guess is our default anyway.
    is_tagged = kind in ("openexr", "dpx", "jpeg", "jpegxl")
    return _by_name(
        str(metadata.get("colorInteropID") or is_tagged * metadata.get("oiio:ColorSpace", ""))
    )


def _by_name(name: str) -> ColorSpace | None:
    curves = [curve for words, curve in CURVES.items() if re.search(words, name.lower())]
    gamuts = [gamut for words, gamut in GAMUTS.items() if re.search(words, name.lower())]
    return ColorSpace(name, curves[0], gamuts[0] if gamuts else REC709) if curves else None


def _png_chunks(head: bytes) -> dict[bytes, bytes]:
    """Those before the pixels. OpenImageIO reads other ones in each version."""
    chunks, at = {}, 8
    while at + 8 <= len(head) and head[at + 4 : at + 8] != b"IDAT":
        length, name = struct.unpack_from(">I4s", head, at)
        chunks[name] = head[at + 8 : at + 8 + length]
        at += 12 + length
    return chunks


def _png(chunks: dict[bytes, bytes]) -> ColorSpace | None:
    if b"sRGB" in chunks:
        return None
    stored, points = int.from_bytes(chunks.get(b"gAMA", b"")[:4]), chunks.get(b"cHRM", b"")
    # No display has a gamma past 3; such a figure is a converter's that applied 2.2 twice.
    exponent = 1e5 / stored if 1e5 / 3 < stored < 2e5 else None
    # The white comes first here.
    primaries = len(points) == 32 and spanning(np.roll(np.frombuffer(points, ">u4") / 1e5, -2))
    # Gamma 2.2 together with chromaticities is PNG's old way to say sRGB's curve.
    if not exponent or (primaries and abs(exponent - 2.2) < 0.03):
        return ColorSpace("", decode_srgb, primaries or REC709)
    return ColorSpace("", gamma(exponent), primaries or REC709)


def _radiance(header: str) -> ColorSpace:
    def lines(name: str) -> list[list[float]]:
        texts = re.findall(rf"(?m)^{name}=(.*)", header)
        return [
            list(map(float, re.findall(r"-?\d*\.?\d+(?:[eE][-+]?\d+)?", text))) for text in texts
        ]

    # Each records a factor that the pixels have been multiplied by since they were radiance.
    gain = np.ones(3)
    for factors in (*lines("EXPOSURE"), *lines("COLORCORR")):
        if len(factors) in (1, 3) and 1e-20 < min(factors) <= max(factors) < 1e20:
            gain /= factors
    primaries = XYZ if "32-bit_rle_xyze" in header else spanning([(), *lines("PRIMARIES")][-1])
    space = replace(COLORSPACES["linear"], chromaticities=primaries or REC709)
    return replace(space, decode=lambda values: values * gain.astype(np.float32))
