"""Choosing a sky from the library."""

from functools import partial
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty

from ..core.errors import SkysmithError
from ..core.library.catalog import Sky, Variant
from ..core.scene.skybox import level_scene
from ..core.scene.world import sky_world, sources
from ..core.worker import temporary_folder
from .base import SkysmithOperator
from .browser import BROWSER, Item
from .long import LongOperator, Steps

# Blender needs the strings of a dynamic menu to stay alive.
_menu: list[Item] = []


def current(scene: bpy.types.Scene | None) -> tuple[Sky, Variant] | None:
    """The library's entry for the scene's sky."""
    sky = sky_world.of(scene)
    return BROWSER.find(sources.paths(sky)) if sky and sky.record else None


def _items(state: Any, context: bpy.types.Context | None) -> list[Item]:
    """The first stands for the world as it is, so the button shows that."""
    BROWSER.open()
    sky = sky_world.of(context.scene) if context else None
    icon = sky.world.preview.icon_id if sky and sky.world.preview else "WORLD"
    own = ("CURRENT", "Current World", "Click to choose a sky from the library", icon, 0)
    _menu[:] = [own, *BROWSER.items(state.search, state.only_favorites)]
    return _menu


def _choose(_state: Any, number: int) -> None:
    # The library may have been read again since the menu was drawn.
    thumbnail = next((item[0] for item in _menu if item[4] == number), None)
    if sky := next((sky for sky in BROWSER.skies if sky.thumbnail == thumbnail), None):
        shown = current(bpy.context.scene)
        path = sky.nearest(shown[1].width if shown else None).path
        operators: Any = bpy.ops
        operators.skysmith.use_sky("INVOKE_DEFAULT", True, filepath=path)


class SKYSMITH_PG_library(bpy.types.PropertyGroup):
    search: StringProperty(
        name="Search",
        description="Show only the skies whose names or folders hold these words",
        options={"TEXTEDIT_UPDATE"},
    )
    only_favorites: BoolProperty(name="Favorites", description="Show only favorite skies")


class SKYSMITH_OT_use_sky(LongOperator):
    """Show this file in the scene's sky, with the same controls"""

    bl_idname = "skysmith.use_sky"
    bl_label = "Use Sky"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(name="File", description="An image, or any one face of a cube")

    def steps(self) -> Steps:
        from ..core.scene.world import importing, preparing

        sky = sky_world.of()
        with temporary_folder() as folder:
            if sky and not sky.world.library:
                prepared = yield importing.preparation(sky, folder, self.filepath)
                importing.replace(level_scene(), prepared)
            else:
                prepared = yield partial(preparing.from_files, folder, self.filepath)
                importing.install(level_scene(), prepared)
        return f"{prepared.name}: {prepared.record['detected']['label']}"


class SKYSMITH_OT_toggle_favorite(SkysmithOperator):
    """Make this sky a favorite, or no longer one"""

    bl_idname = "skysmith.toggle_favorite"
    bl_label = "Favorite"
    bl_options = {"INTERNAL"}

    def run(self, context: bpy.types.Context) -> None:
        BROWSER.open()
        if not (shown := current(context.scene)):
            raise SkysmithError("This sky is not in the library. Add its folder first.")
        BROWSER.catalog.toggle_favorite(shown[0])
        BROWSER.reload()


class SKYSMITH_OT_refresh_library(SkysmithOperator):
    """Look for new and changed skies in the library's folders"""

    bl_idname = "skysmith.refresh_library"
    bl_label = "Refresh Library"
    bl_options = {"INTERNAL"}

    def run(self, _context: bpy.types.Context) -> None:
        BROWSER.open()
        BROWSER.rescan()


_register, _unregister = bpy.utils.register_classes_factory(
    (
        SKYSMITH_PG_library,
        SKYSMITH_OT_use_sky,
        SKYSMITH_OT_toggle_favorite,
        SKYSMITH_OT_refresh_library,
    )
)


def register() -> None:
    _register()
    # Not in the class, which Blender 4.2 never frees: the callbacks would keep `bpy` alive, and
    # its wheel then crashes at exit.
    library: Any = SKYSMITH_PG_library
    library.sky = EnumProperty(
        name="Sky",
        description="Choose a sky from the library",
        items=_items,  # type: ignore[arg-type]
        get=lambda _state: 0,
        set=_choose,
    )
    manager: Any = bpy.types.WindowManager
    manager.skysmith_library = PointerProperty(type=SKYSMITH_PG_library)


def unregister() -> None:
    BROWSER.close()
    del bpy.types.WindowManager.skysmith_library  # type: ignore[attr-defined]
    del SKYSMITH_PG_library.sky  # type: ignore[attr-defined]
    _unregister()
