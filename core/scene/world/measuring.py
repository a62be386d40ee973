"""Finding out what the user's nodes do to the sun, by rendering parts of a copy of the world."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from math import tan
from typing import Any

import numpy as np
from bpy.types import NodeSocket, Scene

from ...arrays import Array
from ...projections.cube import FRAMES
from .. import rendering
from ..nodes import Builder
from . import wiring
from .sky_world import NEUTRAL, SkyWorld

SIZE = 64
SAMPLES = 16


class Probe:
    """A copy of a sky as it lights the scene, with its colour and strength controls at rest."""

    def __init__(self, undo: ExitStack, scene: Scene) -> None:
        self.scene, self.sky = scene, SkyWorld(rendering.world_copy(undo, scene))
        self.nodes = Builder(self.sky.tree)
        self._surface = self.nodes.tree.get_output_node("ALL")
        for role, controls in NEUTRAL.items():
            for name, value in (controls | ({"Strength": 1} if role == "light" else {})).items():
                socket = self.sky.socket(role, name)
                if socket and (role == "backdrop" or not socket.is_linked):
                    self._hold(socket, value)
        for link in self.nodes.tree.links[:]:
            if link.from_node.type == "LIGHT_PATH":
                self._hold(link.to_socket, link.from_socket.name == "Is Diffuse Ray")

    def _hold(self, socket: NodeSocket, value: float) -> None:
        """By a link, which overrules keys and drivers."""
        self.nodes.feed(socket, self.nodes.scalar("ADD", float(value), 0))

    @contextmanager
    def _showing(self, socket: Any) -> Iterator[None]:
        """What arrives at an input, in place of the world's own output."""
        surface = self._surface.inputs["Surface"]
        own = wiring.source_of(surface)
        if socket:
            source = wiring.source_of(socket) or self.nodes.join((0, 0, 0))
            self.nodes.feed(
                surface, self.nodes.node("ShaderNodeBackground", {0: source}).outputs[0]
            )
        yield
        wiring.connect(own, surface)

    def view(self, direction: Array, reach: float, socket: Any = None, size: int = SIZE) -> Array:
        with self._showing(socket):
            frame = _frame(direction)
            return rendering.world_view(
                self.scene, self.sky.world, frame, size, reach, samples=SAMPLES
            )

    def at(self, direction: Array, socket: Any = None) -> Array:
        return self.view(direction, 1e-5, socket, 2).mean(axis=(0, 1))

    def locate(self, target: Sequence[float]) -> Array:
        """The direction in which the world shows this direction of its image."""
        socket = (self.sky.find("look_up") or self.sky.texture).inputs[0]
        found = [self._nearest(frame[0], 1, socket, target) for frame in FRAMES]
        _, direction = min(found, key=lambda one: one[0])
        for reach in (0.1, 0.005):
            _, direction = self._nearest(direction, reach, socket, target)
        return direction

    def _nearest(
        self, direction: Array, reach: float, socket: Any, target: Sequence[float]
    ) -> tuple[float, Array]:
        vectors = self.view(direction, reach, socket, 33).reshape(-1, 3)
        lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        errors = np.linalg.norm(vectors / lengths - target, axis=1)
        return errors.min(), rendering.rays(_frame(direction), reach, 33)[0].reshape(-1, 3)[
            errors.argmin()
        ]

    def sunlight(self, direction: Array, cone: float, ceiling: Array, socket: Any = None) -> Array:
        """The light that is lost when the sun node cuts the sun out."""
        color, reach = self.sky.socket("sun", "Color"), tan(min(cone, 1))
        source, whole = wiring.source_of(color), self.view(direction, reach, socket)
        if source is None:
            return np.zeros(3)
        self.nodes.feed(color, self.nodes.vector("MINIMUM", source, ceiling.tolist()))
        lost = whole - self.view(direction, reach, socket)
        self.nodes.feed(color, source)
        rays, areas = rendering.rays(_frame(direction), reach, SIZE)
        is_inside = rays @ direction > np.cos(cone)
        return np.maximum(areas[is_inside] @ lost[is_inside], 0)


def _frame(direction: Array) -> list[Array]:
    return [direction, *np.linalg.svd(direction[None])[2][1:]]
