"""A world that has our controls, and where its state lives. Panels use this, so it is light."""

import json
from dataclasses import dataclass
from typing import Any, cast

import bpy
from bpy.types import (
    Image,
    Node,
    NodeLink,
    NodeSocketFloat,
    NodeSocketVectorEuler,
    Object,
    Scene,
    ShaderNodeTexEnvironment,
    ShaderNodeTree,
    World,
)

from ...errors import SkysmithError
from .. import compat, schema
from ..schema import ImportRecord

ROLE = "sky"
SUN_ROLE = "sun_lamp"
NEEDED_NODES = ("backdrop", "mapping", "scatter", "texture", "light")
COLOR_CONTROLS = {"Warmth": 0, "Tint": 0, "Saturation": 1, "Contrast": 1}
"""Each with the value that changes nothing."""
NEUTRAL: dict[str, dict[str, Any]] = {
    "backdrop": {"Blur": 0, "Ground": False},
    "grade": COLOR_CONTROLS | {"Own Backdrop": False},
    "light": {"Backdrop": 1},
}
"""By node: the controls, besides rotation and strength, that change what the camera sees."""


@dataclass(frozen=True)
class SkyWorld:
    world: World

    @property
    def tree(self) -> ShaderNodeTree:
        return cast(ShaderNodeTree, self.world.node_tree)

    def find(self, role: str) -> Node | None:
        return schema.find(self.tree.nodes, role)

    def node(self, role: str) -> Node:
        """One of NEEDED_NODES."""
        return cast(Node, self.find(role))

    def socket(self, role: str, name: str) -> Any:
        """An input, or None if the user has deleted its node."""
        node = self.find(role)
        return node.inputs.get(name) if node else None

    def path(self, role: str, name: str, index: int | None = None) -> tuple[World, str]:
        """A control, as a driver's variable."""
        path = self.socket(role, name).path_from_id("default_value")
        return self.world, f"node_tree.{path}" + ("" if index is None else f"[{index}]")

    def driving(self, role: str, name: str) -> Object | None:
        """The object that an input's driver reads."""
        socket, animation = self.socket(role, name), self.tree.animation_data
        curve = (
            socket and animation and animation.drivers.find(socket.path_from_id("default_value"))
        )
        target = (
            curve.driver.variables[0].targets[0].id if curve and curve.driver.variables else None
        )
        return target if isinstance(target, Object) else None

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
    def is_outdated(self) -> bool:
        """Whether it has format 1's nodes. Opening a file upgrades them, but appending does not."""
        return "EEVEE Color" in self.node("light").inputs

    @property
    def has_sun(self) -> bool:
        irradiance = self.socket("sun", "Irradiance")
        return bool(irradiance and any(irradiance.default_value))

    @property
    def has_painted_sun(self) -> bool:
        return self.has_sun and not self.socket("sun", "Cone").default_value

    @property
    def sun_light(self) -> Object | None:
        """The extracted sun. The world points at it, so a copy of the light is the user's."""
        return self.driving("sun", "Extracted")

    @property
    def ground(self) -> Object | None:
        return self.driving("backdrop", "Center")

    @property
    def record(self) -> ImportRecord | None:
        """None for a baked sky."""
        return json.loads(schema.WorldRecord(self.world).imported)

    def require_record(self) -> ImportRecord:
        if not (record := self.record):
            raise SkysmithError("This sky came from no file, so there is none to read again.")
        return record


def _world(scene: Scene | None) -> World | None:
    return (scene or bpy.context.scene).world


def check_version(scene: Scene | None = None) -> None:
    if schema.role_of(world := _world(scene)):
        schema.check_version("This sky", schema.Stamp(world).version)


def of_world(world: World | None) -> SkyWorld | None:
    """The world, if it is ours, in a known format, and has the nodes that matter."""
    if world is None or schema.role_of(world) != ROLE or world.node_tree is None:
        return None
    sky, is_known = SkyWorld(world), schema.Stamp(world).version <= schema.FORMAT_VERSION
    return sky if is_known and all(map(sky.find, NEEDED_NODES)) else None


def of(scene: Scene | None = None) -> SkyWorld | None:
    return of_world(_world(scene))


def adoptable_texture(world: World | None) -> Node | None:
    """The first Environment Texture whose image reaches the output."""
    tree = compat.shader_tree(world)
    return next(
        (
            node
            for node in (tree.nodes if tree else ())
            if isinstance(node, ShaderNodeTexEnvironment)
            and node.image
            and schema.role_of(node) != "reference"
            and not node.mute
            and any(links_to_output(node))
        ),
        None,
    )


def links_to_output(node: Node) -> list[NodeLink]:
    """One way from a node to a World Output's surface, or none."""
    ways: list[list[Any]] = [[link] for output in node.outputs for link in output.links or ()]
    seen = {node}
    for way in ways:
        end = way[-1].to_node
        if end.type == "OUTPUT_WORLD" and way[-1].to_socket.name == "Surface":
            return way
        if end not in seen:
            seen.add(end)
            ways += [[*way, link] for output in end.outputs for link in output.links]
    return []


def editable(scene: Scene | None = None) -> SkyWorld:
    check_version(scene)
    sky = of(scene)
    if sky is None:
        raise SkysmithError("The scene's world is not a Skysmith sky. Import an environment first.")
    if sky.world.library:
        raise SkysmithError("The world is linked from another file. Make it local first.")
    return sky
