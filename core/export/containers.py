"""Cubes in the files that graphics cards and engines load as they are."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import lighting
from ..arrays import Array
from ..errors import SkysmithError
from ..formats import babylon_writer, dds, ktx, vtf
from ..formats.container import Mip
from ..lighting.harmonics import BASIS, COSINE_FACTORS
from ..projections import CUBE, texels
from ..sphere_map import SphereMap
from . import roughness, sheets
from .encoding import Encoding
from .target import Target

# The terms of Babylon's polynomial for irradiance.
TERMS = ("x", "y", "z", "xx", "yy", "zz", "yz", "zx", "xy")


def with_mips(sky: SphereMap) -> list[SphereMap]:
    chain = [sky]
    while chain[-1].size > 1:
        chain.append(chain[-1].convert(sky.projection, chain[-1].size // 2))
    return chain


def write(chain: list[SphereMap], path: Path, target: Target, encoding: Encoding) -> None:
    mips = [_stored(level, target, encoding) for level in chain]
    if target.extension == ".env":
        irradiance = _polynomial(lighting.harmonics(chain[0]) * encoding.gain)
        babylon_writer.write(path, mips, target.note, roughness.BABYLON_SCALE, irradiance)
    else:
        (dds if target.extension == ".dds" else ktx).write(path, mips, target.note, encoding.depth)


def _stored(level: SphereMap, target: Target, encoding: Encoding) -> Mip:
    layers = sheets.layers(level, encoding)
    places = {cell: (face, turn) for face, (cell, turn) in enumerate(target.arrangement)}

    def stripes(cell: int) -> Iterator[Array]:
        face, turn = places[cell]
        return sheets.encoded(layers, [{0: turn.apply(layer.faces[face])} for layer, _ in layers])

    return Mip(level.size, np.dtype(encoding.dtype), stripes)


def _polynomial(harmonics: Array) -> dict[str, list[float]]:
    """A matte surface's colour in Babylon's axes. On a sphere these terms span the three bands."""
    x, y, z = texels.directions(CUBE, (3, 3)).reshape(-1, 3).T
    # Babylon takes the cosine lobe out of the polynomial once before it lights with it.
    basis = [
        COSINE_FACTORS[band] ** 2 * factor * term(x, y, z) for band, _, factor, _, term in BASIS
    ]
    axes = {"x": -y, "y": z, "z": x}
    terms = [np.prod([axes[letter] for letter in term], axis=0) for term in TERMS]
    fitted = np.linalg.lstsq(np.transpose(terms), np.transpose(basis) @ harmonics, rcond=None)[0]
    return dict(zip(TERMS, fitted.tolist(), strict=True))


def source_files(path: Path, faces: list[Path], depth: str) -> list[Path]:
    """Textures, any HDR textures, and the materials that name them."""
    if not path.stem.isascii() or not path.stem.isprintable() or set(path.stem) & set('"\\'):
        raise SkysmithError(f"Source cannot name a sky {path.stem!r}. Use letters and digits.")
    high = [one.with_name(f"{path.stem}_hdr{one.name[len(path.stem) :]}") for one in faces]
    return [*faces, *high * (depth != "8"), *(one.with_suffix(".vmt") for one in faces)]


def write_source(
    sky: SphereMap, names: list[Path], paths: list[Path], target: Target, encoding: Encoding
) -> None:
    """`paths` take the contents of the `source_files` in `names`."""
    # A player who has switched HDR off sees the 8-bit textures.
    low = Encoding("8", encoding.gain, encoding.curve)
    for number, encode in enumerate([encoding] if encoding.depth == "8" else [low, encoding]):
        for cell in range(6):
            vtf.write(paths[6 * number + cell], _stored(sky, target, encode).face(cell))
    for cell, path in enumerate(paths[-6:]):
        textures = [f"skybox/{name.stem}" for name in names[cell:-6:6]]
        path.write_text(vtf.sky_material(*textures), encoding="ascii")
