"""Drivers that run with no add-on."""

from collections.abc import Mapping
from typing import Any

from bpy.types import ID, Driver

Variables = Mapping[str, tuple[ID, str]]
_OF_THE_SCENE = "frame_step"


def drive(struct: Any, name: str, expression: str, variables: Variables, index: int = -1) -> Driver:
    """Set a driver. Blender evaluates arithmetic itself, so it also runs with scripts off."""
    struct.driver_remove(name, index)
    curve = struct.driver_add(name, index)
    # The default curve snaps values near its keys, or has a modifier that would overrule ours.
    curve.keyframe_points.clear()
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    for label, (owner, path) in variables.items():
        variable = curve.driver.variables.new()
        variable.name = label
        target = variable.targets[0]
        target.id_type, target.id, target.data_path = owner.id_type, owner, path
    curve.driver.expression = expression
    return curve.driver


def read_world(driver: Driver, label: str, path: str, fallback: float) -> None:
    """Add a variable that reads the world of whichever scene is being evaluated."""
    if not driver.variables:
        # Only a driver that reads the scene itself runs again when that gets another world.
        _read_scene(driver, "scene", _OF_THE_SCENE, 0)
    _read_scene(driver, label, f"world{'' if path[0] == '[' else '.'}{path}", fallback)


def reads_only_world(variable: Any) -> bool:
    path = variable.targets[0].data_path
    return variable.type == "CONTEXT_PROP" and path.startswith(("world.", "world[", _OF_THE_SCENE))


def _read_scene(driver: Driver, label: str, path: str, fallback: float) -> None:
    variable: Any = driver.variables.new()
    variable.name, variable.type = label, "CONTEXT_PROP"
    target = variable.targets[0]
    target.context_property, target.data_path = "ACTIVE_SCENE", path
    target.use_fallback_value, target.fallback_value = True, fallback


def follow(
    target: ID, source: ID, path: str, factor: str = "1", variables: Variables | None = None
) -> None:
    """Drive a property of one data-block by the same property of another, times `factor`."""
    value: Any = source.path_resolve(path)
    is_array = hasattr(value, "__len__") and not isinstance(value, str)
    for index in range(len(value)) if is_array else [-1]:
        given = {"value": (source, f"{path}[{index}]" if is_array else path)}
        drive(target, path, f"value * {factor}", {**given, **(variables or {})}, index)
