"""The add-on's preferences: the library's folders."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ..core.errors import SkysmithError
from .base import SkysmithOperator, Status

PACKAGE = __package__.rpartition(".")[0]


def stored() -> Any:
    """None where a script has registered the package without enabling it."""
    addon = bpy.context.preferences.addons.get(PACKAGE)
    return addon.preferences if addon else None


def library_folders() -> list[str]:
    given = (folder.path for folder in stored().folders) if stored() else ()
    return [*dict.fromkeys(str(Path(bpy.path.abspath(path))) for path in given if path)]


def user_folder() -> Path:
    return Path(bpy.utils.extension_path_user(PACKAGE, path="library"))


class SKYSMITH_PG_folder(bpy.types.PropertyGroup):
    path: StringProperty(
        name="Folder", description="A folder of skies, with its subfolders", subtype="DIR_PATH"
    )


class SKYSMITH_AP_preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    folders: CollectionProperty(type=SKYSMITH_PG_folder)

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.label(text="Library")
        for index, folder in enumerate(self.folders):
            row = self.layout.row(align=True)
            row.alert = not Path(bpy.path.abspath(folder.path)).is_dir()
            row.prop(folder, "path", text="")
            row.operator("skysmith.remove_library_folder", text="", icon="X").index = index
        self.layout.operator("skysmith.add_library_folder", icon="NEWFOLDER")


class PreferencesOperator(SkysmithOperator):
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return stored() is not None

    def execute(self, context: bpy.types.Context) -> Status:
        context.preferences.is_dirty = True
        for area in (
            area for window in context.window_manager.windows for area in window.screen.areas
        ):
            area.tag_redraw()
        return super().execute(context)


class SKYSMITH_OT_add_library_folder(PreferencesOperator):
    """Show the skies of a folder and its subfolders in the sidebar. Nothing is written there"""

    bl_idname = "skysmith.add_library_folder"
    bl_label = "Add Library Folder"

    directory: StringProperty(name="Folder", description="A folder of skies", subtype="DIR_PATH")

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Status:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, _context: bpy.types.Context) -> None:
        # Preferences outlive the .blend file that a relative path starts from.
        folder = Path(bpy.path.abspath(self.directory)).resolve()
        if not (self.directory and folder.is_dir()):
            raise SkysmithError(f"{self.directory!r} is not a folder. Choose a folder of skies.")
        if str(folder) not in library_folders():
            stored().folders.add().path = str(folder)


class SKYSMITH_OT_remove_library_folder(PreferencesOperator):
    """Take this folder out of the library. Its files stay"""

    bl_idname = "skysmith.remove_library_folder"
    bl_label = "Remove Library Folder"

    index: IntProperty(name="Index", description="The folder's place in the list", min=0)

    def run(self, _context: bpy.types.Context) -> None:
        stored().folders.remove(self.index)


register, unregister = bpy.utils.register_classes_factory(
    (
        SKYSMITH_PG_folder,
        SKYSMITH_AP_preferences,
        SKYSMITH_OT_add_library_folder,
        SKYSMITH_OT_remove_library_folder,
    )
)
