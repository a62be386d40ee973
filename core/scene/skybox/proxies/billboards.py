"""Scenery that turns towards a camera must turn to where that camera is in the miniature."""

from functools import cache
from typing import Any

from bpy.types import Object

from ..cast import Cast
from ..rig import cameras
from ..rig.parts import PROXY, Rig
from .copies import new_proxy

_TRACKING = ("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK")


def aimed(rig: Rig, cast: Cast) -> Cast:
    eyes = set(cameras.cameras_of(rig.scene))

    def tracking(obj: Any) -> list[Any]:
        return [one for one in obj.constraints if one.type in _TRACKING and one.target in eyes]

    @cache
    def is_turned(obj: Object | None) -> bool:
        return obj is not None and (bool(tracking(obj)) or is_turned(obj.parent))

    @cache
    def in_miniature(eye: Object) -> Object:
        return _kept(cameras.new_follower(eye, rig.origin, PROXY, None))

    @cache
    def proxy_of(obj: Any) -> Object:
        proxy = _kept(new_proxy(obj))
        for constraint in tracking(proxy):
            constraint.target = in_miniature(constraint.target)
        if is_turned(obj.parent):
            # Giving an object a parent resets how it hangs from that.
            proxy.parent, proxy.parent_type = proxy_of(obj.parent), obj.parent_type
            proxy.matrix_parent_inverse = obj.matrix_parent_inverse
        return proxy

    moving = (obj for obj in cast.distinct if obj not in cast.places)
    return cast.replacing({obj: proxy_of(obj) for obj in moving if is_turned(obj)})


def _kept(proxy: Object) -> Object:
    """Being a target or a parent does not get an object saved, and a farm needs it."""
    proxy.use_fake_user = True
    return proxy
