"""Derives proxies for renders and saves, and releases them before anything else can see them.

Undo keeps the data-blocks that no step saw change, even if they point at others that it frees. So
a pointer that is set outside an operator is either taken away before any undo, or recorded in an
undo step of its own.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene, Window

from ... import compat, schema
from .. import sync
from ..analysis import causes
from ..proxies import derive, loans
from ..rig import build, compositor, layers, parts, scenery
from ..rig.parts import Rig
from . import editing, main_thread, viewport

_POLL_SECONDS = 0.05

_resumed_after_saving: list[tuple[Rig, Window]] = []


def register() -> None:
    """Blender hides the open file from an add-on that is being enabled."""
    if isinstance(bpy.data, bpy.types.BlendData):
        update()
    else:
        _install(_LOADING + _UNDOING + _WORKING)


def unregister() -> None:
    """Leaves open skyboxes as a saved file has them, so that they go on rendering."""
    if isinstance(bpy.data, bpy.types.BlendData) and (rigs := parts.editable_rigs()):
        _prepare(rigs)
        _push_undo("Disable Skysmith")
    _install(())


def update(may_undo: bool = False) -> None:
    """Install what the open file needs. With `may_undo`, a skybox may yet come back."""
    is_needed = bool(parts.editable_rigs()) or not compat.HAS_IMPORT_HANDLER
    _install(_LOADING + _UNDOING * (is_needed or may_undo) + _WORKING * is_needed)


def _install(wanted: tuple[tuple[str, Any], ...]) -> None:
    for name, handler in (*_LOADING, *_UNDOING, *_WORKING):
        installed = getattr(bpy.app.handlers, name)
        if (name, handler) in wanted and handler not in installed:
            installed.append(handler)
        elif (name, handler) not in wanted and handler in installed:
            installed.remove(handler)
    is_shown = _WORKING[0] in wanted and not bpy.app.background
    if is_shown and not bpy.app.timers.is_registered(_poll):
        main_thread.install()
        viewport.install()
        bpy.app.timers.register(_poll, persistent=True)
    elif not is_shown and bpy.app.timers.is_registered(_poll):
        bpy.app.timers.unregister(_poll)
        viewport.uninstall()
        main_thread.uninstall()


def _poll() -> float:
    """Does the work of F12's handlers, which cannot do it on their own thread."""
    main_thread.run_waiting()
    rigs = parts.editable_rigs()
    if not rigs:
        update(may_undo=True)
    elif not _is_rendering() and any(rig.record.proxies for rig in rigs):
        # Not left to a handler: an animation that fails to start calls none.
        main_thread.run(derive.release)
    return _POLL_SECONDS


def _is_rendering() -> bool:
    return bpy.app.is_job_running("RENDER")


def _prepare(rigs: list[Rig], shown: Scene | None = None) -> None:
    derive.release()
    _repair(rigs)
    for rig in _usable(rigs):
        sync.prepare(rig, shows_sky=shown == rig.sky)


def _usable(rigs: list[Rig]) -> list[Rig]:
    return [rig for rig in rigs if parts.rig_of(rig.scene) and build.is_intact(rig)]


def _is_ready(rig: Rig) -> bool:
    return build.is_intact(rig) and compositor.is_spliced(rig) and not scenery.strays(rig)


def _repair(rigs: list[Rig]) -> None:
    """A render cannot do without what the user has deleted, duplicated or rewired since."""
    damaged = [rig for rig in rigs if not _is_ready(rig)]
    # In other modes an undo step records only the object that is being edited.
    active = (window.view_layer.objects.active for window in parts.windows())
    if damaged and all(obj is None or obj.mode == "OBJECT" for obj in active):
        try:
            for rig in (rig for rig in damaged if parts.rig_of(rig.scene)):
                build.refresh(rig)
        finally:
            _push_undo("Update 3D Skybox")


def _push_undo(message: str) -> None:
    blender: Any = bpy
    for window in parts.windows()[:1]:
        with blender.context.temp_override(window=window):
            # Scripts have no undo stack unless they started one.
            if not bpy.app.background or blender.ops.ed.undo.poll():
                bpy.ops.ed.undo_push(message=message)


def _before_render(scene: Scene) -> None:
    """A sequencer strip's scene gets a call of its own."""
    shown = [scene, *causes.composited_by(scene)]
    levels = {parts.level_of(one) for root in shown for one in (root, *layers.backgrounds(root))}
    rigs = [rig for rig in parts.editable_rigs() if rig.scene in levels]
    if not rigs:
        return
    _prepare(rigs, scene)
    has_sky_layer = any(rig.sky in causes.composited_by(scene) for rig in rigs)
    if compat.MAY_LOSE_RENDER_CONTEXT and has_sky_layer and _is_rendering():
        # On the GPU it would take up the context at the very moment that the window frees it.
        loans.borrow(scene, "render.compositor_device", "CPU")
    # For the log of a render that nobody watches.
    for record in (rig.record for rig in _usable(rigs) if rig.enabled):
        if record.full_size_reason:
            print(f"Skysmith: the skybox is drawn full size, because {record.full_size_reason}.")
        for problem in record.problems.splitlines():
            print(f"Skysmith: {problem}")


def _before_saving() -> None:
    rigs = parts.editable_rigs()
    if _is_rendering():
        for rig in (rig for rig in _usable(rigs) if not rig.record.proxies):
            sync.prepare(rig)
    else:
        _prepare(rigs)
    # A farm renders whichever scene the file was saved in.
    for rig in _usable(rigs):
        for window in parts.windows_showing(rig.sky):
            editing.switch(rig, window)
            _resumed_after_saving.append((rig, window))


def _release_unless_rendering() -> None:
    if not _is_rendering():
        derive.release()


def _after_saving() -> None:
    _release_unless_rendering()
    while _resumed_after_saving:
        editing.switch(*_resumed_after_saving.pop())


def _before_undo() -> None:
    """The graph of a scene that is out of view still holds the objects that were deleted since.
    If undo brings one back, at another address, showing that scene would crash."""
    derive.release()
    for rig in parts.editable_rigs():
        for layer in (*rig.scene.view_layers, *(rig.sky.view_layers if rig.sky else ())):
            if layer.depsgraph:
                layer.depsgraph.update()


def _after_loading() -> None:
    if parts.editable_rigs():
        view_layers = (layer for scene in bpy.data.scenes for layer in scene.view_layers)
        for owner in (*bpy.data.scenes, *view_layers, *bpy.data.objects, *bpy.data.collections):
            compat.drop_hidden_copies(owner, "skysmith_")
    derive.release()
    _repair([rig for rig in parts.editable_rigs() if rig.record.version < schema.FORMAT_VERSION])


@persistent
def _on_render_start(scene: Scene, *_: Any) -> None:
    main_thread.run(partial(_before_render, scene))


@persistent
def _on_frame_end(*_: Any) -> None:
    """If the window is freeing the render's GPU context, let it finish: the render is next."""
    if compat.MAY_LOSE_RENDER_CONTEXT:
        main_thread.catch_up()


@persistent
def _on_render_end(*_: Any) -> None:
    _on_frame_end()
    if main_thread.is_current():
        main_thread.run(derive.release)


def _handler(job: main_thread.Job, then: Callable[[], None] = lambda: None) -> Any:
    def handle(*_: Any) -> None:
        main_thread.run(job)
        then()

    return persistent(handle)


_LOADING: tuple[tuple[str, Any], ...] = (
    ("load_post", _handler(_after_loading, update)),
    *[("blend_import_post", _handler(_release_unless_rendering, update))]
    * compat.HAS_IMPORT_HANDLER,
)
_UNDOING = (
    *((name, _handler(_before_undo)) for name in ("undo_pre", "redo_pre")),
    # A step holds proxies if it was made during a render, or is that of opening the file.
    *(
        (name, _handler(derive.release, partial(update, True)))
        for name in ("undo_post", "redo_post")
    ),
)
_WORKING = (
    ("render_init", _on_render_start),
    ("render_post", _on_frame_end),
    ("render_complete", _on_render_end),
    ("render_cancel", _on_render_end),
    ("save_pre", _handler(_before_saving)),
    ("save_post", _handler(_after_saving)),
    ("save_post_fail", _handler(_after_saving)),
)
