"""Syncs skyboxes before renders and saves, and once the user pauses after an edit."""

import time
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent

from .. import compat
from . import build, copies, editing, main_thread, overrides, rig, upkeep
from .sync import sync

_POLL_SECONDS = 0.1
_PAUSE_SECONDS = 0.3
# A survey that takes longer would be felt, and waits for the next render, save or check.
_UNFELT_SECONDS = 0.06


@dataclass
class _State:
    edited_at: float | None = None
    edits: int = 0
    rendering: set[int] = field(default_factory=set)
    editing: list[tuple[rig.Skybox, Any]] = field(default_factory=list)
    sync_seconds: dict[int, float] = field(default_factory=dict)


_state = _State()


def refresh(scene: Any, measure: bool = True) -> None:
    """Sync the scene's skybox, if it has one, and keep it ready if it is being rendered."""
    skybox = rig.skybox_of(scene)
    if skybox is None or scene.library:
        return
    started = time.perf_counter()
    sync(skybox, measure)
    if measure:
        _state.sync_seconds[scene.session_uid] = time.perf_counter() - started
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
    edited_at = _state.edited_at
    if edited_at and time.monotonic() - edited_at > _PAUSE_SECONDS and not _state.rendering:
        _state.edited_at = None
        _refresh_open_scenes()


def _refresh_open_scenes() -> None:
    for window in bpy.context.window_manager.windows:
        level = rig.level_of(window.scene)
        if rig.RECORD not in level:
            continue
        is_quick = _state.sync_seconds.get(level.session_uid, 0) < _UNFELT_SECONDS
        skybox, is_editing = rig.Skybox(level), window.scene != level
        measure = is_quick or not skybox.is_measured
        # Editing shows the scenery itself, and renders, saves and going back all sync first.
        if measure or not is_editing:
            refresh(level, measure)
        if is_editing and rig.RECORD in level and build.is_intact(skybox):
            copies.free_scenery(skybox)
        # Evaluate now, so that our own changes are not taken for the user's.
        window.view_layer.update()
        _state.edited_at = None
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


@persistent
def _after_edit(*_: Any) -> None:
    _state.edited_at = time.monotonic()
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
