"""Skysmith: any sky image as a seamless world, and 3D skyboxes.

Everything loads on first use, so that importing the package needs no Blender and enabling the
add-on does not wait for NumPy.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "SkysmithError": ".core.errors",
    "SkysmithWarning": ".core.errors",
    "PROJECTIONS": ".core.projections",
    "Environment": ".core.environment",
    "detect": ".core.importing",
    "load": ".core.environment",
    "convert": ".core.export.batch",
    "harmonics": ".core.lighting",
    "irradiance": ".core.lighting",
    "prefilter": ".core.lighting",
    "find_sun": ".core.lighting",
    "import_environment": ".core.scene.world.importing",
    "reimport_environment": ".core.scene.world.importing",
    "adopt_world": ".core.scene.world.api",
    "extract_sun": ".core.scene.world.api",
    "restore_sun": ".core.scene.world.api",
    "add_ground": ".core.scene.world.api",
    "remove_ground": ".core.scene.world.api",
    "bake": ".core.scene.baking",
    "export_level": ".core.scene.engines",
    "create_skybox": ".core.scene.skybox",
    "new_skybox": ".core.scene.skybox",
    "remove_skybox": ".core.scene.skybox",
    "get_skybox": ".core.scene.skybox",
}


def __getattr__(name: str) -> Any:
    if name == "glTF2ExportUserExtension":
        return import_module(".core.scene.skybox.runtime.gltf", __name__).ExportHook
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*_MODULES, "register", "unregister"]


def register() -> None:
    from . import operators, panels

    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels

    panels.unregister()
    operators.unregister()
