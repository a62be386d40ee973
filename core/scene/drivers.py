"""Drivers that run with no add-on."""

from collections.abc import Mapping
from typing import Any

from bpy.types import ID, Driver

Variables = Mapping[str, tuple[ID, str]]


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


def follow(
    target: ID, source: ID, path: str, factor: str = "1", variables: Variables | None = None
) -> None:
    """Drive a property of one data-block by the same property of another, times `factor`."""
    value: Any = source.path_resolve(path)
    is_array = hasattr(value, "__len__") and not isinstance(value, str)
    for index in range(len(value)) if is_array else [-1]:
        given = {"value": (source, f"{path}[{index}]" if is_array else path)}
        drive(target, path, f"value * {factor}", {**given, **(variables or {})}, index)
