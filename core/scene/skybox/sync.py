"""Brings a skybox up to date with its level. Writes nothing where nothing has changed."""

from typing import Any

from . import (
    cameras,
    causes,
    checks,
    compositing,
    copies,
    layers,
    overrides,
    scenery,
    sky_scene,
    upkeep,
)
from .findings import set_clip_planes
from .properties import store
from .rig import Skybox

CHOSEN = "Full Size mode is chosen"


def sync(skybox: Skybox, measure: bool = True) -> list[checks.Problem]:
    """Without `measure`, which evaluates the scene, the mode and clip planes stay as they are."""
    overrides.release(skybox)
    upkeep.discard_orphans()
    if not upkeep.ensure_own_rig(skybox):
        return []
    upkeep.remember_settings(skybox)
    scenery.adopt_strays(skybox)
    scenery.keep_out_of_level(skybox)
    level = layers.level_objects(skybox.scene)
    copies.sync_copies(skybox, level, thorough=measure)
    cameras.sync_cameras(skybox)
    sky_scene.sync_settings(skybox)
    was_layered = skybox.is_layered
    problems = _choose_mode(skybox, level) if measure else []
    if skybox.is_layered != was_layered:
        copies.sync_copies(skybox, level, thorough=True)
    is_hazy = skybox.enabled and skybox.haze and not checks.why_no_haze(skybox.scene)
    store(skybox.record, "is_hazy", is_hazy)
    sky_scene.sync_film(skybox)
    compositing.sync_nodes(skybox)
    return problems


def repair(skybox: Skybox) -> int:
    """Put right what can be, and return how many problems that was."""
    repairs = [problem.repair for problem in sync(skybox) if problem.repair]
    for fix in repairs:
        fix()
    sync(skybox)
    return len(repairs)


def _choose_mode(skybox: Skybox, level: list[Any]) -> list[checks.Problem]:
    # Imported late, so that enabling the add-on does not wait for NumPy.
    from .survey import survey

    findings = survey(skybox)
    set_clip_planes(skybox, findings)
    store(skybox.record, "is_measured", True)
    cause = causes.why_not_layered(skybox, findings, level)
    reasons = {
        "AUTO": cause or causes.why_wasteful(skybox, findings),
        "LAYER": causes.why_impossible(skybox.scene),
        "FULL_SIZE": CHOSEN,
    }
    store(skybox.record, "full_size_reason", reasons[skybox.mode])
    problems = list(checks.find_problems(skybox, findings, cause))
    store(skybox.record, "problems", "\n".join(problem.message for problem in problems))
    return problems
