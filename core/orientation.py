"""The eight ways to lay an image down: the symmetries of a square."""

from typing import NamedTuple

import numpy as np

from .arrays import Array


class Orientation(NamedTuple):
    """Mirror left to right, if asked, then turn anticlockwise."""

    quarters: int = 0
    mirrored: bool = False

    def apply(self, image: Array) -> Array:
        """A view of an array whose first axes are rows and columns."""
        if self.mirrored:
            image = image[:, ::-1]
        return np.rot90(image, self.quarters) if self.quarters else image

    def undo(self, image: Array) -> Array:
        return self.inverse.apply(image)

    @property
    def inverse(self) -> "Orientation":
        return self if self.mirrored else Orientation(-self.quarters % 4)

    def then(self, other: "Orientation") -> "Orientation":
        own = -self.quarters if other.mirrored else self.quarters
        return Orientation((own + other.quarters) % 4, self.mirrored != other.mirrored)


ORIENTATIONS = tuple(
    Orientation(quarters, mirrored) for mirrored in (False, True) for quarters in range(4)
)
