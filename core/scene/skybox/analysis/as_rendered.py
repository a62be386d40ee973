"""Proxies that look in a viewport as in a render: Python can evaluate only the viewport's scene."""

from typing import Any

from ... import compat
from ...drivers import drive
from ..proxies.copies import Copier

# Enough for a displacement to show how high it goes.
_SUBDIVISIONS = 5


class AsRendered(Copier):
    def differs(self, data: Any) -> bool:
        return bool(differences(data) or _viewport_switches(data) or _has_keyed_visibility(data))

    def adjust(self, proxy: Any, original: Any) -> None:
        for struct, name, value in differences(proxy):
            setattr(struct, name, value)
        for node in _viewport_switches(proxy):
            for link in node.outputs[0].links:
                socket = link.to_socket
                proxy.links.remove(link)
                socket.default_value = type(socket.default_value)()
        if _has_keyed_visibility(original):
            drive(proxy, "hide_viewport", "0", {})


def differences(data: Any) -> list[tuple[Any, str, Any]]:
    wanted: list[tuple[Any, str, Any]] = []
    if data.id_type in ("OBJECT", "COLLECTION"):
        wanted.append((data, "hide_viewport", data.hide_render and not _has_keyed_visibility(data)))
    if data.id_type == "PARTICLE":
        wanted += [(data, "display_percentage", 100), (data, "display_method", "RENDER")]
    modifiers = data.modifiers[:] if data.id_type == "OBJECT" else []
    for modifier in modifiers:
        wanted.append((modifier, "show_viewport", modifier.show_render))
        # By itself, subdivision stays inside the mesh.
        if modifier.type in ("SUBSURF", "MULTIRES") and modifier != modifiers[-1]:
            levels = max(modifier.levels, min(modifier.render_levels, _SUBDIVISIONS))
            wanted.append((modifier, "levels", levels))
    return [
        (struct, name, value) for struct, name, value in wanted if getattr(struct, name) != value
    ]


def _viewport_switches(data: Any) -> list[Any]:
    nodes = data.nodes if data.id_type == "NODETREE" else ()
    return [node for node in nodes if node.bl_idname == "GeometryNodeIsViewport"]


def _has_keyed_visibility(data: Any) -> bool:
    curves = compat.animation_curves(data)
    return any(curve.data_path in ("hide_render", "hide_viewport") for curve in curves)
