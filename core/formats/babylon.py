"""Babylon.js's .env: a JSON manifest, then a PNG or WebP image of RGBD for each face and mip."""

import json
from pathlib import Path

import numpy as np

from . import decoder
from .container import Container
from .image import Image

SIGNATURE = bytes.fromhex("86168796f6d69636")
LONGEST_MANIFEST = 2**20


def read(path: Path) -> Image:
    """The sharpest level. Each face is stored bottom row first."""
    file = Container(path)
    head = file.read(0, min(file.length, LONGEST_MANIFEST)).tobytes()
    text = head[len(SIGNATURE) :].partition(b"\0")[0]
    try:
        manifest = json.loads(text)
        version, size = int(manifest["version"]), int(manifest["width"])
        entries = manifest["specular"]["mipmaps"][:6]
        places = [(int(entry["position"]), int(entry["length"])) for entry in entries]
    except (ValueError, KeyError, TypeError, OverflowError):
        raise file.damaged("its manifest does not list a cube's faces") from None
    if version > 2:
        raise file.unsupported(f"an environment of version {version}", "Export it as DDS.")
    if len(places) < 6 or min(map(min, places)) < 0:
        raise file.damaged("its manifest does not list six faces")
    file.check_shape(size, size, 1, 6, 1)
    start = len(SIGNATURE) + len(text) + 1
    faces = [decoder.read_bytes(path, file.read(start + at, n).tobytes()) for at, n in places]
    if any(face.pixels.shape != (size, size, 3) for face in faces):
        raise file.damaged("its faces are not of the size that its manifest gives")
    opaque = np.full((size, size, 1), 255, np.uint8)
    return Image(
        np.concatenate([face.pixels[::-1] for face in faces]),
        "rgbd",
        is_cube=True,
        metadata={"skysmith": str(manifest.get("skysmith", ""))},
        alpha=np.concatenate(
            [opaque if face.alpha is None else face.alpha[::-1] for face in faces]
        ),
    )
