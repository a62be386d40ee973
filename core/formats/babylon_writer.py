"""Writes Babylon.js's .env. `babylon.py` describes it."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from ..arrays import Array
from .babylon import SIGNATURE
from .container import Mip
from .texel_encoders import rgbd
from .writer import ImageWriter


def write(
    path: Path,
    levels: Sequence[Mip],
    note: str,
    scale: float,
    irradiance: Mapping[str, list[float]],
) -> None:
    """`levels` are all the mips. `scale` ties them to roughness."""
    with tempfile.TemporaryDirectory() as folder:
        faces = (level.face(number) for level in levels for number in range(6))
        images = [_png(Path(folder, "face.png"), face) for face in faces]
    places = zip(images, accumulate(map(len, images), initial=0), strict=False)
    mipmaps = [{"length": len(image), "position": position} for image, position in places]
    manifest = {
        "version": 2,
        "width": levels[0].size,
        "imageType": "image/png",
        "irradiance": irradiance,
        "specular": {"mipmaps": mipmaps, "lodGenerationScale": scale},
        "skysmith": note,
    }
    path.write_bytes(b"".join([SIGNATURE, json.dumps(manifest).encode(), b"\0", *images]))


def _png(path: Path, face: Array) -> bytes:
    with ImageWriter(path, face.shape[:2], np.uint8, channels=4) as writer:
        writer.write([rgbd(face[::-1])])
    return path.read_bytes()
