"""A copy of an object starts its simulations afresh, so a proxy reads the original's result."""

from collections.abc import Callable
from typing import Any

from bpy.types import Material

from ...nodes import Builder
from ..references import users_of
from .batches import add_nodes

_MODIFIERS = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT"}


def is_simulated(obj: Any) -> bool:
    has_zone = any(getattr(one, "bakes", None) for one in obj.modifiers)
    return has_zone or any(one.type in _MODIFIERS for one in obj.modifiers)


def has_no_proxy(obj: Any) -> bool:
    """No other object can read particles, so those that move must stay on their own."""
    return any(is_simulated(obj) or _moves(system) for system in obj.particle_systems)


def _moves(system: Any) -> bool:
    if system.settings.type == "HAIR":
        return system.use_hair_dynamics
    return system.settings.physics_type not in ("NO", "KEYED")


def read_result(proxy: Any, original: Any, proxy_of: Callable[[Any], Any]) -> None:
    proxy.modifiers.clear()
    nodes = Builder(add_nodes(proxy))
    geometry = nodes.node("GeometryNodeObjectInfo", {0: original}).outputs["Geometry"]
    # Setting no material on no faces gives an empty slot to a mesh that has none.
    geometry = nodes.node("GeometryNodeSetMaterial", {0: geometry, "Selection": False}).outputs[0]
    for old in (None, *(data for data in users_of([original]) if isinstance(data, Material))):
        inputs = {0: geometry, "Old": old, "New": proxy_of(old)}
        geometry = nodes.node("GeometryNodeReplaceMaterial", inputs).outputs[0]
    nodes.node("NodeGroupOutput", {0: geometry})
