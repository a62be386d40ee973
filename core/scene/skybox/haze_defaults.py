"""Where haze starts from: the sky's color at the horizon, and the scenery's depth."""

import json
from contextlib import suppress
from typing import Any

from ...errors import SkysmithError
from .. import rendering
from . import sync
from .rig.parts import Rig
from .settings import SETTINGS


def fit(rig: Rig) -> None:
    """Set those of the haze's settings that the user has not."""
    fitted = json.loads(rig.record.fitted_haze)
    ours = {name for name, value in fitted.items() if value == _stored(rig, name)}
    found = _depths(rig) if ours - {"haze_color"} else {}
    found |= _color(rig) if "haze_color" in ours else {}
    for name, value in found.items():
        if name in ours:
            SETTINGS[name].__set__(rig, value)
            fitted[name] = _stored(rig, name)
    rig.record.fitted_haze = json.dumps(fitted)


def leave_open(rig: Rig, given: dict[str, Any]) -> None:
    """Mark the settings of a new skybox that are still ours to choose."""
    names = (name for name in ("haze_color", "haze_start", "haze_end") if name not in given)
    rig.record.fitted_haze = json.dumps({name: _stored(rig, name) for name in names})


def _stored(rig: Rig, name: str) -> Any:
    return json.loads(json.dumps(getattr(rig, name)))


def _depths(rig: Rig) -> dict[str, Any]:
    with sync.analysed(rig) as (analysis, _):
        view = analysis.bounds.views.get(rig.scene.camera)
    if view is None or not view.far:
        return {}
    # The level has no haze, so the ground that meets it must have none there either.
    start = min(max(view.near, analysis.bounds.level_reach), view.far / 2)
    return {"haze_start": start * rig.magnification, "haze_end": view.far * rig.magnification}


def _color(rig: Rig) -> dict[str, Any]:
    if rig.scene.world:
        # Cycles may be switched off.
        with suppress(SkysmithError):
            return {"haze_color": rendering.horizon_color(rig.scene)}
    return {}
