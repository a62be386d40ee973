"""The ways that a sky might be read, as pictures to choose from."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..detection import Detection
from ..errors import SkysmithError
from ..formats.color import encode
from ..projections import LATLONG, texels
from .assembly import assemble
from .discovery import Paths
from .loading import Sky, detect, open_sky

HEIGHT = 64
SOURCE_PIXELS = 2**18


class Preview(NamedTuple):
    detection: Detection
    pictures: list[Array]
    """An 8-bit lat-long for each of its `choices`."""


def preview(path: Paths, **overrides: Any) -> Preview:
    sky = open_sky(path, **overrides)
    return Preview(sky.detection, [_picture(sky, one) for one in sky.detection.choices])


def options_of(rank: int, path: Paths, **overrides: Any) -> dict[str, Any]:
    """The keywords that select one of a preview's pictures."""
    choices = detect(path, **overrides).choices
    if rank >= len(choices):
        raise SkysmithError("There is no such other reading. Set the layout by hand.")
    return choices[rank].spec.options


def _picture(sky: Sky, found: Detection) -> Array:
    small = []
    for image in sky.images:
        step = max(int((image.pixels[..., 0].size / SOURCE_PIXELS) ** 0.5), 1)
        small.append(replace(image, pixels=image.pixels[::step, ::step].copy()))
    directions = texels.directions(LATLONG, (2 * HEIGHT, 4 * HEIGHT))[0]
    light = assemble(small, found.spec, sky.missing).sample(directions.astype(np.float32))
    return encode(light.reshape(HEIGHT, 2, -1, 2, 3).mean(axis=(1, 3)), "linear", np.uint8)
