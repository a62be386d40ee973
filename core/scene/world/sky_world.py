"""A world that Skysmith made, and where its state lives. Panels use this, so it is light."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

import bpy
from bpy.types import (
    Image,
    Node,
    NodeSocketFloat,
    NodeSocketVectorEuler,
    NodeTree,
    Object,
    Scene,
    ShaderNodeTexEnvironment,
    World,
)

from ...errors import SkysmithError
from .. import schema
from ..schema import ImportRecord

ROLE = "sky"
SUN_ROLE = "sun_lamp"
NEEDED_NODES = ("backdrop", "mapping", "scatter", "texture", "light")


@dataclass(frozen=True)
class SkyWorld:
    world: World

    @property
    def tree(self) -> NodeTree:
        return cast(NodeTree, self.world.node_tree)

    def find(self, role: str) -> Node | None:
        return schema.find(self.tree.nodes, role)

    def node(self, role: str) -> Node:
        """One of NEEDED_NODES."""
        return cast(Node, self.find(role))

    @property
    def rotation(self) -> NodeSocketVectorEuler:
        return cast(NodeSocketVectorEuler, self.node("mapping").inputs["Rotation"])

    @property
    def strength(self) -> NodeSocketFloat:
        return cast(NodeSocketFloat, self.node("light").inputs["Strength"])

    @property
    def texture(self) -> ShaderNodeTexEnvironment:
        return cast(ShaderNodeTexEnvironment, self.node("texture"))

    @property
    def image(self) -> Image | None:
        return self.texture.image

    @property
    def record(self) -> ImportRecord | None:
        """None for a baked sky."""
        return json.loads(schema.WorldRecord(self.world).imported)

    def require_record(self) -> ImportRecord:
        if not (record := self.record):
            raise SkysmithError("This sky was baked, so it has no files to read again.")
        return record

    def sun_lights(self, objects: Iterable[Object]) -> list[Object]:
        """Those of `objects` that are this sky's extracted sun."""
        return [
            one
            for one in objects
            if schema.role_of(one) == SUN_ROLE and schema.SunLightRecord(one).world == self.world
        ]


def _world(scene: Scene | None) -> World | None:
    return (scene or bpy.context.scene).world


def check_version(scene: Scene | None = None) -> None:
    if schema.role_of(world := _world(scene)):
        schema.check_version("This sky", schema.Stamp(world).version)


def of(scene: Scene | None = None) -> SkyWorld | None:
    """The scene's world, if it is ours, in a known format, and has the nodes that matter."""
    world = _world(scene)
    if world is None or schema.role_of(world) != ROLE or world.node_tree is None:
        return None
    sky, is_known = SkyWorld(world), schema.Stamp(world).version <= schema.FORMAT_VERSION
    return sky if is_known and all(map(sky.find, NEEDED_NODES)) else None


def editable(scene: Scene | None = None) -> SkyWorld:
    check_version(scene)
    sky = of(scene)
    if sky is None:
        raise SkysmithError("The scene's world is not a Skysmith sky. Import an environment first.")
    if sky.world.library:
        raise SkysmithError("The world is linked from another file. Make it local first.")
    return sky
