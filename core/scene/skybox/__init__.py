"""The 3D skybox: miniature scenery, rendered as if it were full size and far away.

Blender has no camera per view layer, so the miniature gets a scene of its own, whose camera makes
the level camera's moves in miniature. The compositor lays the level over that picture. Each scene
also holds a resized copy of the other, hidden from its camera, for shadows and reflections.
Showing the level's copy of the scenery instead of compositing is the full-size mode.

    rig          what a skybox is made of, and its settings
    lifecycle    create and remove
    sync         bring the rig up to date, using the modules below
    handlers     when that happens
    main_thread  and on which thread
"""

from .lifecycle import create_skybox, get_skybox, level_scene, remove_skybox, sync_skybox
from .rig import Skybox

__all__ = ["Skybox", "create_skybox", "get_skybox", "level_scene", "remove_skybox", "sync_skybox"]
