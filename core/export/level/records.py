"""What an engine must know besides the models. Axes are glTF's, colours linear, angles degrees."""

from collections.abc import Iterable
from typing import Any, NamedTuple

Triple = tuple[float, float, float]


class Camera(NamedTuple):
    position: Triple
    forward: Triple
    up: Triple
    fov: float
    """From top to bottom."""
    near: float
    far: float


class Light(NamedTuple):
    type: str
    """One of sun, point and spot."""
    color: Triple
    intensity: float
    """The irradiance that it gives: a lamp at a distance of 1."""
    direction: Triple
    position: Triple = (0, 0, 0)
    range: float = 0
    angle: float = 0
    """Across a spot's cone."""
    blend: float = 0
    is_from_sky: bool = False


class Haze(NamedTuple):
    color: Triple
    start: float
    end: float
    amount: float


class Miniature(NamedTuple):
    """Its point p shows at scale * rotation * (p - origin). Distances are the level's."""

    scale: float
    origin: Triple
    rotation: float
    near: float
    far: float
    haze: Haze
    lights: list[Light]


class Level(NamedTuple):
    name: str
    camera: Camera
    lights: list[Light]
    miniature: Miniature
    view_transform: str
    exposure: float
    """As a factor."""


def y_up(vector: Iterable[float] | Any) -> Triple:
    """From Blender's axes."""
    x, y, z = vector
    return x, z, -y


def as_json(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: as_json(field) for name, field in value._asdict().items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value
