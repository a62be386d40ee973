"""One click tends to follow another, so a worker waits a while with its libraries loaded."""

import bpy

from ..core import worker

SECONDS = 120
MODULES = ("core.scene.world.jobs", "core.importing.candidates")


def expect_job() -> None:
    worker.start_spare(MODULES)
    _stop_timer()
    bpy.app.timers.register(worker.stop_spare, first_interval=SECONDS, persistent=True)


def unregister() -> None:
    _stop_timer()
    worker.stop_spare()


def _stop_timer() -> None:
    if bpy.app.timers.is_registered(worker.stop_spare):
        bpy.app.timers.unregister(worker.stop_spare)
