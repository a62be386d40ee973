"""The steps that operators, scripts and handlers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import bpy

from .. import compat
from .proxies import derive
from .rig import build, sky_scene
from .rig.parts import Rig

if TYPE_CHECKING:
    from .analysis.planning import Analysis
    from .analysis.problems import Problem


def refresh(rig: Rig) -> None:
    """Put the file at rest, and the rig up to date. An undo step must follow."""
    derive.release()
    build.refresh(rig)


@contextmanager
def analysed(rig: Rig) -> Iterator[tuple["Analysis", list["Problem"]]]:
    """What a render would do now."""
    try:
        yield _analyse(rig)
    finally:
        derive.release()


def prepare(rig: Rig, shows_sky: bool = False) -> None:
    """Make an intact rig ready to render: wholly or, if anything fails, not at all."""
    try:
        analysis, _ = _analyse(rig, may_be_disjoint=not shows_sky)
        derive.derive(rig, analysis.plan, shows_sky)
    except BaseException:
        derive.release()
        raise
    compat.refresh_view_layers()


def _analyse(rig: Rig, may_be_disjoint: bool = True) -> tuple["Analysis", list["Problem"]]:
    """Records only text and numbers, which undo need not know of."""
    # Imported late, so that enabling the add-on does not wait for NumPy.
    from .analysis.planning import analyse
    from .analysis.problems import find_problems

    for obj in bpy.data.objects:
        if obj.mode == "EDIT":
            obj.update_from_editmode()
    build.remember_settings(rig)
    sky_scene.copy_render_settings(rig)
    analysis = analyse(rig, may_be_disjoint)
    problems, record = list(find_problems(rig, analysis)), rig.record
    planes = analysis.plan.planes.get(rig.scene.camera, ())
    record.is_measured, record.full_size_reason = True, analysis.full_size_reason
    record.problems = "\n".join(problem.message for problem in problems)
    record.clip_planes = [plane * rig.magnification for plane in planes[:2]]
    record.reach = analysis.plan.reaches.get(rig.scene.camera, 0.0) / rig.magnification
    return analysis, problems
