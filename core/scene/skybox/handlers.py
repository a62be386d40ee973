"""Syncs skyboxes before renders and saves."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import compat
from . import build, editing, main_thread, overrides, rig, upkeep
from .sync import sync

_POLL_SECONDS = 0.1


@dataclass
class _State:
    edits: int = 0
    rendering: set[int] = field(default_factory=set)
    editing: list[tuple[rig.Skybox, Any]] = field(default_factory=list)


_state = _State()


def refresh(scene: Any, measure: bool = True) -> None:
    """Sync the scene's skybox, if it has one, and keep it ready if it is being rendered."""
    skybox = rig.skybox_of(scene)
    if skybox is None or scene.library:
        return
    sync(skybox, measure)
    if scene.session_uid in _state.rendering and rig.RECORD in scene:
        overrides.apply(skybox)
    compat.refresh_view_layers()


def edit_count() -> int:
    """Changes whenever any scene does."""
    return _state.edits


def install() -> None:
    for name, handler in _HANDLERS:
        if handler not in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).append(handler)
    if not (bpy.app.background or bpy.app.timers.is_registered(_poll)):
        main_thread.install()
        bpy.app.timers.register(_poll, persistent=True)


def uninstall() -> None:
    """Also leaves open skyboxes as a saved file has them, so that they go on rendering."""
    for name, handler in _HANDLERS:
        if handler in getattr(bpy.app.handlers, name):
            getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_poll):
        bpy.app.timers.unregister(_poll)
        main_thread.uninstall()
    _apply_all()


def _apply_all() -> None:
    for skybox in filter(build.is_intact, rig.editable_skyboxes()):
        overrides.apply(skybox)


def _poll() -> float:
    main_thread.run_posted()
    main_thread.run(_catch_up)
    return _POLL_SECONDS


def _catch_up() -> None:
    if _state.rendering and not bpy.app.is_job_running("RENDER"):
        # An animation that fails to start calls no handler to say so.
        _forget_renders()


@persistent
def _after_edit(*_: Any) -> None:
    _state.edits += 1


@persistent
def _before_render(scene: Any, *_: Any) -> None:
    level = rig.level_of(scene)
    if rig.RECORD in level:
        _state.rendering.add(level.session_uid)
        main_thread.run(lambda: refresh(level))
        _report(level)


def _report(scene: Any) -> None:
    """For the log of a render that nobody watches."""
    skybox = rig.skybox_of(scene)
    if skybox and skybox.enabled:
        if skybox.full_size_reason:
            print(f"Skysmith: the skybox is drawn full size, because {skybox.full_size_reason}.")
        for problem in skybox.problems:
            print(f"Skysmith: {problem}")


@persistent
def _after_render(scene: Any, *_: Any) -> None:
    _state.rendering.discard(rig.level_of(scene).session_uid)
    main_thread.post(_release_all)


def _prepare_to_save() -> None:
    if not bpy.app.is_job_running("RENDER"):
        upkeep.discard_orphans()
        for skybox in rig.editable_skyboxes():
            refresh(skybox.scene)
    _apply_all()
    # A farm renders whichever scene the file was saved in.
    for skybox in rig.editable_skyboxes():
        for window in editing.windows_showing(skybox.sky):
            editing.toggle_editing(skybox, window)
            _state.editing.append((skybox, window))


def _resume_after_saving() -> None:
    _release_all()
    while _state.editing:
        editing.toggle_editing(*_state.editing.pop())


def _release_all() -> None:
    if not _state.rendering:
        for skybox in rig.editable_skyboxes():
            overrides.release(skybox)


def _forget_renders() -> None:
    _state.rendering.clear()
    _release_all()


def _handler(job: main_thread.Job) -> Any:
    return persistent(lambda *_: main_thread.run(job))


_HANDLERS = (
    ("depsgraph_update_post", _after_edit),
    ("render_init", _before_render),
    ("render_complete", _after_render),
    ("render_cancel", _after_render),
    ("save_pre", _handler(_prepare_to_save)),
    ("save_post", _handler(_resume_after_saving)),
    ("save_post_fail", _handler(_resume_after_saving)),
    ("load_post", _handler(_forget_renders)),
)
