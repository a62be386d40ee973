"""What an image's attributes say about its colour and its layout."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from .color import COLORSPACES

NOTE_PREFIX = "Skysmith: "
# Words in colour space names and ICC descriptions. OpenImageIO's names differ between versions.
COLOR_WORDS = {
    r"acescg|ap1": "acescg",
    r"aces2065|ap0": "aces2065",
    r"lin.*2020|2020.*lin": "linear_rec2020",
    r"lin.*p3|p3.*lin": "linear_p3",
    r"(^|[\W_])lin(ear)?([\W_]|$)|g10": "linear",
    r"p3": "display_p3",
    r"adobe ?rgb": "adobe_rgb",
    r"prophoto|romm": "prophoto",
    r"g18|gamma ?1\.8": "gamma18",
    r"srgb": "srgb",
}


def gather(spec: Any, head: bytes) -> dict[str, Any]:
    """OpenImageIO's attributes, with what it drops taken from the file's first bytes."""
    metadata = {}
    for attribute in spec.extra_attribs:
        with suppress(UnicodeDecodeError):  # Cameras write credits in any encoding.
            metadata[attribute.name] = attribute.value
    for name, value in re.findall(rb"(GPano:\w+)\s*(?:=\s*[\"']|>)\s*(-?\d{1,9})", head):
        metadata[name.decode()] = int(value)
    # Radiance headers have comments, which OpenImageIO skips.
    comments = head.partition(b"\n\n")[0].decode("ascii", "replace") if head[:2] == b"#?" else ""
    texts = f"{metadata.get('ImageDescription', '')}\n{comments}"
    if note := re.search(re.escape(NOTE_PREFIX) + r"([\w .]+)", texts):
        metadata["skysmith"] = note[1]
    return metadata


def colorspace(metadata: dict[str, Any]) -> str | None:
    """A key of COLORSPACES where the tags name one. Gamma 2.2 is PNG's old way to say sRGB."""
    if len(tagged := metadata.get("chromaticities", ())) == 8:
        for name, space in COLORSPACES.items():
            if space.decode is None and np.allclose(tagged, space.chromaticities, atol=0.003):
                return name
        return None
    if metadata.get("oiio:Gamma") == 1:
        return "linear"
    names = [metadata.get(key) for key in ("ICCProfile:profile_description", "colorInteropID")]
    # OpenImageIO guesses this one for some formats, and its guess is our default anyway.
    if metadata["format"] != "tiff":
        names.append(metadata.get("oiio:ColorSpace"))
    for name in filter(None, names):
        for pattern, key in COLOR_WORDS.items():
            if re.search(pattern, str(name), re.IGNORECASE):
                return key
    return None
