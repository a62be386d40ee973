"""Proxies that look, in a moved and resized instance, as their originals do in place."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Light, Material, Object

from ... import compat
from ...drivers import Variables, drive, follow
from .. import shaders
from . import bare_meshes, identity, simulations
from .cameras import OTHER_RAYS
from .copies import Copier
from .haze import Haze
from .materials import MaterialPatch, is_affected

LIGHT_SIZES = ("shadow_soft_size", "size", "size_y", "cutoff_distance")
# Driven, because a farm without the add-on may change them.
_LIGHT_LOOKS = ("color", "spot_size", "spot_blend", "spread", "exposure", "temperature")
_RAYS = tuple(f"visible_{ray}" for ray in ("camera", *OTHER_RAYS))


@dataclass(eq=False)
class Placement(Copier):
    # An empty with the transform of the instance.
    anchor: Object
    is_resized: bool
    # Whether the other scene draws these objects, so that here they only hold out and cast light.
    is_holdout: bool = False
    # Whether fog is to dim what the camera sees behind it. If not, a holdout's fog is hidden.
    fog_absorbs: bool = False
    haze: Haze | None = None
    is_eevee: bool = False

    def __post_init__(self) -> None:
        super().__init__(self.haze.pool if self.haze else None)
        self._hidden_from: tuple[str, ...] = ()

    @property
    def size(self) -> Variables:
        return {"size": (self.anchor, "scale[0]")}

    def differs(self, data: Any) -> bool:
        if data.id_type == "MATERIAL":
            return not data.is_grease_pencil and (bool(self.haze) or self._depends_on_place(data))
        if data.id_type == "NODETREE":
            return bool(self.haze) and bare_meshes.are_made_by(data)
        is_bare = hasattr(data, "materials") and not data.materials
        return self._depends_on_place(data) or (is_bare and bool(self.haze))

    def signature(self, data: Any) -> Any:
        variant = self.variant() if data.id_type == "OBJECT" else None
        return (self, variant) if self._depends_on_place(data) else variant

    def _depends_on_place(self, data: Any) -> bool:
        match data.id_type:
            case "OBJECT" if self._hidden_from and data != self.root:
                return True
            case "OBJECT":
                return (data.type == "LIGHT" and self.is_resized) or self._is_hidden_fog(data)
            case "LIGHT":
                return self.is_resized and data.type != "SUN"
        return data.id_type == "MATERIAL" and is_affected(data, self.is_resized)

    def root_of(self, obj: Object) -> Object:
        # Cycles hides instances from the rays that their outermost instancer is hidden from.
        may_instance = not self.is_eevee and (obj.modifiers or obj.instance_type == "COLLECTION")
        self._hidden_from = tuple(x for x in _RAYS if not getattr(obj, x)) if may_instance else ()
        return super().root_of(obj)

    def of(self, data: Any) -> Any:
        # Such a volume's density follows its size by itself, and shader groups go with materials.
        is_own_size = isinstance(data, bpy.types.Volume) and data.render.space == "OBJECT"
        is_kept = isinstance(data, Object) and simulations.has_no_proxy(data)
        if is_own_size or is_kept or isinstance(data, bpy.types.ShaderNodeTree):
            return data
        return super().of(data)

    def adjust(self, proxy: Any, original: Any) -> None:
        match proxy.id_type:
            case "OBJECT":
                self._adjust_object(proxy, original)
            case "LIGHT":
                self._resize_light(proxy, original)
            case "MATERIAL":
                patch = MaterialPatch(proxy, original, self.anchor)
                patch.keep_looks(self.is_resized)
                if self.fog_absorbs:
                    patch.absorb_only()
                if self.haze:
                    self.haze(proxy)
            case "NODETREE" if self.haze:
                bare_meshes.fill(proxy, self.haze.default_material)
            case _ if self.haze and hasattr(proxy, "materials") and not proxy.materials:
                proxy.materials.append(self.for_empty_slot())

    def variant(self) -> Any:
        return self._hidden_from, self._is_identity_read and identity.color_key(self.root)

    def for_empty_slot(self) -> Material | None:
        return self.haze.default_material if self.haze else None

    @cached_property
    def _is_identity_read(self) -> bool:
        return any(map(identity.is_read_by, bpy.data.materials))

    @cached_property
    def _fogs(self) -> set[Material]:
        return set(filter(shaders.is_fog, bpy.data.materials))

    def _is_hidden_fog(self, obj: Object) -> bool:
        return self.is_holdout and not self.fog_absorbs and shaders.holds_fog(obj, self._fogs)

    def _adjust_object(self, proxy: Any, original: Object) -> None:
        if self._is_identity_read:
            identity.store(proxy, original, self.root)
        if simulations.is_simulated(original):
            simulations.read_result(proxy, original, self.of)
        for ray in self._hidden_from:
            setattr(proxy, ray, False)
        if self._is_hidden_fog(original):
            proxy.visible_camera = False
            # EEVEE draws a volume whatever its ray visibility.
            proxy.hide_render |= self.is_eevee
        if proxy.type == "LIGHT" and self.is_resized:
            proxy.visible_camera &= not self.is_holdout
            # Engines disagree on what scale does to a light, so it is cancelled.
            for index, scale in enumerate(original.delta_scale[:]):
                drive(proxy, "delta_scale", f"{scale!r} / size", self.size, index)

    def _resize_light(self, proxy: Light, original: Light) -> None:
        factors = {"energy": "size * size" if compat.has_fixed_power(original) else "1"}
        factors |= dict.fromkeys(LIGHT_SIZES, "size") | dict.fromkeys(_LIGHT_LOOKS, "1")
        for name, factor in factors.items():
            if hasattr(original, name):
                follow(proxy, original, name, factor, self.size)
