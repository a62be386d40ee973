"""The eight ways to lay an image down, and the rotations of a sky."""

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
        # Several times faster than np.rot90, which matters for tiles.
        for _ in range(self.quarters % 4):
            image = image.swapaxes(0, 1)[::-1]
        return image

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


def rotation_matrix(rotation: float = 0, pitch: float = 0, roll: float = 0) -> Array:
    """Where a sky's directions go, for angles in degrees that are applied from last to first.

    `rotation` is anticlockwise as seen from above, `pitch` raises the front, and `roll` lowers
    the right.
    """
    matrix = np.eye(3)
    for degrees, (start, end) in ((rotation, (0, 1)), (pitch, (0, 2)), (roll, (1, 2))):
        turn, angle = np.eye(3), np.radians(degrees)
        turn[start, start] = turn[end, end] = np.cos(angle)
        turn[end, start], turn[start, end] = np.sin(angle), -np.sin(angle)
        matrix = matrix @ turn
    return matrix
