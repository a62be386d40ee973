"""The 3D skybox: miniature scenery, rendered as if it were full size and far away.

Blender has no camera per view layer, so the miniature gets a scene of its own, whose camera makes
the level camera's moves in miniature. The compositor merges the two pictures.

    rig/        what lives in the file, and is changed only by operators and scripts
    proxies/    what is derived for a render or a save, and taken away afterwards
    analysis/   read-only: bounds, the choice of mode, problems
    runtime/    handlers, Edit Miniature, the viewport

docs/architecture.md gives the reasons.
"""

from .api import (
    Skybox,
    create_skybox,
    get_skybox,
    level_scene,
    new_skybox,
    remove_skybox,
    sync_skybox,
)

__all__ = [
    "Skybox",
    "create_skybox",
    "get_skybox",
    "level_scene",
    "new_skybox",
    "remove_skybox",
    "sync_skybox",
]
