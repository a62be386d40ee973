"""Copying and comparing Blender's properties."""

from collections.abc import Container, Iterable
from functools import cache
from typing import Any, NamedTuple

_PLAIN = {"BOOLEAN", "INT", "FLOAT", "ENUM"}
_BOOKKEEPING = {"tag", "select", "use_fake_user", "use_extra_user", "is_runtime_data", "use_nodes"}


def assign(struct: Any, **values: Any) -> None:
    """Set the properties that differ. Any write, even of the same value, restarts viewports."""
    for name, value in values.items():
        if _differs(getattr(struct, name), value):
            setattr(struct, name, value)


def store(owner: Any, key: str, value: Any) -> None:
    """Set a custom property, or delete it if `value` is empty."""
    if not value:
        owner.pop(key, None)
    elif owner.get(key) != value:
        owner[key] = value


def pointers(data: Iterable[Any]) -> list[dict[str, Any]]:
    """A list that can be stored, and survives renaming."""
    return [{"data": one} for one in data]


def pointed_at(stored: Iterable[Any]) -> list[Any]:
    return [one["data"] for one in stored if one.get("data")]


def copy_settings(source: Any, target: Any, skip: Container[str] = (), lengths: float = 1) -> None:
    """Copy numbers, switches and choices, with those that are distances times `lengths`."""
    for name, is_length, is_from_addon in _settings(source.__class__):
        if name in skip:
            continue
        if is_from_addon and not source.is_property_set(name):
            # Cycles' defaults can name a denoiser that this build lacks, and then cannot be read.
            target.property_unset(name)
        elif is_length:
            assign(target, **{name: getattr(source, name) * lengths})
        else:
            assign(target, **{name: getattr(source, name)})


def values_of(struct: Any, skip: Container[str] = ()) -> list[Any]:
    """A struct's numbers, switches and choices, in a form that can be compared."""
    names = (setting.name for setting in _settings(struct.__class__) if not setting.is_from_addon)
    return [comparable(getattr(struct, name)) for name in names if name not in skip]


def copy_transforms(follower: Any, target: Any, mix_mode: str = "REPLACE") -> Any:
    constraint = follower.constraints.new("COPY_TRANSFORMS")
    constraint.target, constraint.mix_mode = target, mix_mode
    return constraint


class _Setting(NamedTuple):
    name: str
    is_length: bool
    is_from_addon: bool


@cache
def _settings(kind: Any) -> list[_Setting]:
    return [
        _Setting(rna.identifier, rna.unit == "LENGTH" and not rna.is_array, rna.is_runtime)
        for rna in kind.bl_rna.properties
        if rna.type in _PLAIN and not rna.is_readonly and rna.identifier not in _BOOKKEEPING
    ]


def comparable(value: Any) -> Any:
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return value
    return [comparable(item) for item in value]


def _differs(old: Any, new: Any) -> bool:
    old, new = comparable(old), comparable(new)
    if isinstance(old, float):
        # Blender keeps single precision.
        return abs(old - new) > 1e-6 * abs(new)
    return old != new
