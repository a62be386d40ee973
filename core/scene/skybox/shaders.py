"""What materials, lights and worlds do that matters to a skybox."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bpy.types import Material, NodeLink, NodeSocket, NodeTree, Object

from .. import compat
from .references import users_of

# The inputs that are lengths in world space.
_LENGTHS = {
    "BUMP": "Distance",
    "AMBIENT_OCCLUSION": "Distance",
    "BEVEL": "Radius",
    "SUBSURFACE_SCATTERING": "Scale",
    "BSDF_PRINCIPLED": "Subsurface Scale",
    "DISPLACEMENT": "Scale",
    "VECTOR_DISPLACEMENT": "Scale",
    "WIREFRAME": "Size",
}
# The inputs of a volume that are amounts per unit of length.
_DENSITIES = {
    "VOLUME_ABSORPTION": ("Density",),
    "VOLUME_SCATTER": ("Density",),
    "PRINCIPLED_VOLUME": ("Density", "Emission Strength", "Blackbody Intensity"),
    "VOLUME_COEFFICIENTS": tuple(
        f"{x} Coefficients" for x in ("Absorption", "Scatter", "Emission")
    ),
    "EMISSION": ("Strength",),
}
_POSITIONS = {"NEW_GEOMETRY": "Position", "OBJECT_INFO": "Location"}


class Closure(NamedTuple):
    """A link from a shader that is not made of other shaders."""

    link: NodeLink
    # One, divided among shaders that are added together.
    share: float


def used_nodes(owner: Any) -> list[Any]:
    """The connected nodes of a material, world or light, those inside groups too."""
    return list(connected_nodes(compat.shader_tree(owner)))


def connected_nodes(tree: NodeTree | None) -> Iterator[Any]:
    for node in dict.fromkeys(link.from_node for link in tree.links) if tree else ():
        if not node.mute:
            yield node
            yield from connected_nodes(getattr(node, "node_tree", None))


def closures(owner: Any, name: str) -> list[Closure]:
    """What makes up the "Surface" or the "Volume", for any engine."""
    tree = compat.shader_tree(owner)
    outputs = (
        (n for n in tree.nodes if n.type in ("OUTPUT_MATERIAL", "OUTPUT_WORLD")) if tree else ()
    )
    found = (one for node in outputs for one in _closures(node.inputs[name], (), 1))
    return list({one.link: one for one in found}.values())


def _closures(socket: Any, callers: tuple[Any, ...], share: float) -> Iterator[Closure]:
    for link in (link for link in socket.links if not link.is_muted):
        node, key = link.from_node, link.from_socket.identifier
        if link.from_socket.type != "SHADER":
            yield Closure(link, share)
        elif node.mute:
            for bypass in node.internal_links:
                yield from _closures(bypass.from_socket, callers, share)
        elif node.type in ("MIX_SHADER", "ADD_SHADER", "REROUTE"):
            inputs = [one for one in node.inputs if one.type == "SHADER" and one.is_linked]
            for one in inputs:
                yield from _closures(
                    one, callers, share / len(inputs) ** (node.type == "ADD_SHADER")
                )
        elif node.type == "GROUP":
            inner = node.node_tree.nodes if node.node_tree else ()
            for end in (n for n in inner if n.type == "GROUP_OUTPUT" and n.is_active_output):
                yield from _closures(_socket(end.inputs, key), (*callers, node), share)
        elif node.type == "GROUP_INPUT" and callers:
            yield from _closures(_socket(callers[-1].inputs, key), callers[:-1], share)
        else:
            yield Closure(link, share)


def _socket(sockets: Any, identifier: str) -> NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)


def volume_nodes(owner: Any) -> list[Any]:
    return list(dict.fromkeys(closure.link.from_node for closure in closures(owner, "Volume")))


def sized_inputs(material: Material) -> list[tuple[Any, int]]:
    """(socket, power) for the inputs that must grow by a power of the size to look the same."""
    lengths = (node for node in used_nodes(material) if _has_length(node))
    densities = (
        (node, name) for node in volume_nodes(material) for name in _DENSITIES.get(node.type, ())
    )
    return [
        *((node.inputs[_LENGTHS[node.type]], 1) for node in dict.fromkeys(lengths)),
        *((node.inputs[name], -1) for node, name in densities),
    ]


def _has_length(node: Any) -> bool:
    match node.type:
        case "BSDF_PRINCIPLED":
            return is_used(node.inputs["Subsurface Weight"])
        case "DISPLACEMENT" | "VECTOR_DISPLACEMENT":
            return node.space == "WORLD"
        case "WIREFRAME":
            return not node.use_pixel_size
    return node.type in _LENGTHS


def position_outputs(material: Material) -> list[Any]:
    """The outputs in use that give a point in world space."""
    nodes = dict.fromkeys(node for node in used_nodes(material) if node.type in _POSITIONS)
    outputs = (node.outputs[_POSITIONS[node.type]] for node in nodes)
    return [output for output in outputs if output.is_linked]


def is_used(socket: Any) -> bool:
    """Whether a number or a color is anything but zero."""
    value = socket.default_value
    return socket.is_linked or any(value[:3] if hasattr(value, "__len__") else [value])


def is_gray(socket: Any) -> bool:
    return not socket.is_linked and len(set(socket.default_value[:3])) == 1


def tints_what_is_behind(material: Material) -> bool:
    """Alpha is one number, so it cannot say that."""
    panes = (node for node in used_nodes(material) if node.type == "BSDF_TRANSPARENT")
    if not all(is_gray(node.inputs["Color"]) for node in panes):
        return True
    return is_fog(material) and not all(map(_dims_evenly, volume_nodes(material)))


def _dims_evenly(node: Any) -> bool:
    if node.type == "PRINCIPLED_VOLUME":
        absorption = node.inputs["Absorption Color"]
        return not is_used(absorption) or (is_gray(absorption) and is_gray(node.inputs["Color"]))
    is_plain = node.type in ("VOLUME_ABSORPTION", "VOLUME_SCATTER")
    return node.type == "EMISSION" or (is_plain and is_gray(node.inputs["Color"]))


def is_fog(material: Material) -> bool:
    """Whether the camera looks straight into its volume. Under glass or water it does not."""
    if not closures(material, "Volume"):
        return False
    surfaces = [closure.link.from_node for closure in closures(material, "Surface")]
    return not surfaces or any(n.type == "BSDF_TRANSPARENT" or has_alpha(n) for n in surfaces)


def has_alpha(node: Any) -> bool:
    alpha = node.inputs["Alpha"] if node.type == "BSDF_PRINCIPLED" else None
    return alpha is not None and (alpha.is_linked or alpha.default_value < 1)


def holds_fog(obj: Object, fogs: set[Material]) -> bool:
    """Whether the object itself is a volume, or has one of these materials."""
    return obj.type == "VOLUME" or bool(fogs and fogs & users_of([obj], False).keys())
