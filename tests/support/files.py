"""Sky files as other programs write them: with none of our own metadata."""

from functools import cache

import numpy as np

from skysmith.core.formats.color import encode
from skysmith.core.formats.oiio import oiio

from .skies import landscape, painted, random_directions

GL = "RLUDFB"
TYPES = {"uint8": "uint8", "uint16": "uint16", "float16": "half", "float32": "float"}


def write(path, pixels, **attributes):
    pixels = np.ascontiguousarray(pixels).reshape(*pixels.shape[:2], -1)
    spec = oiio.ImageSpec(*pixels.shape[1::-1], pixels.shape[2], TYPES[pixels.dtype.name])
    spec["oiio:UnassociatedAlpha"] = 1
    for name, value in attributes.items():
        spec.attribute(name, *value if isinstance(value, tuple) else [value])
    output = oiio.ImageOutput.create(str(path))
    assert output.open(str(path), spec) and output.write_image(pixels) and output.close()
    return path


@cache
def stored(projection, size, seed=0):
    """The landscape's faces in 8-bit sRGB."""
    sky = painted(projection, size, lambda directions: landscape(directions, seed))
    return [encode(face, "linear", np.uint8) for face in sky.faces]


def faces(size=64, seed=0):
    return dict(zip(GL, stored("cube", size, seed), strict=True))


def sheet(rows, size=64, seed=0):
    """Faces laid out as in ".U../LFRB/.D..". A small letter is a face turned by a half."""
    return arranged(stored("cube", size, seed), rows)


def arranged(six, rows, filler=0):
    """The same for any six faces in OpenGL's order."""
    cells = dict(zip(GL, six, strict=True))
    cells |= {name.lower(): face[::-1, ::-1] for name, face in cells.items()}
    cells["."] = np.full_like(cells["F"], filler)
    return np.vstack([np.hstack([cells[name] for name in row]) for row in rows.split("/")])


def error(environment, seed=0, any_heading=False, mirror=1):
    """The mean difference from the landscape. Right is below 0.012, and wrong is above 0.025."""
    x, y, z = random_directions(3000).T
    truth = landscape(np.stack([x, y, z], axis=-1), seed)
    turned = ((x + 1j * y * mirror) * 1j**quarters for quarters in range(4 if any_heading else 1))
    seen = (environment.sample(np.stack([one.real, one.imag, z], axis=-1)) for one in turned)
    return min(abs(colours - truth).mean() for colours in seen)


def in_doubt(folder):
    """A disc with no straight line to tell a ball from an angular map by."""
    is_inside = np.hypot(*np.indices((192, 192)) - 95.5) < 96
    return write(folder / "sky.png", stored("mirror_ball", 192)[0] * is_inside[..., None])
