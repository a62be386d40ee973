"""Copying Blender's properties."""

from collections.abc import Container
from functools import cache
from typing import Any, NamedTuple

_PLAIN = {"BOOLEAN", "INT", "FLOAT", "ENUM"}
_BOOKKEEPING = {"tag", "select", "use_fake_user", "use_extra_user", "is_runtime_data", "use_nodes"}


def assign(struct: Any, **values: Any) -> None:
    """Set the properties that differ. Any write, even of the same value, restarts viewports."""
    for name, value in values.items():
        if _differs(getattr(struct, name), value):
            setattr(struct, name, value)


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


def _differs(old: Any, new: Any) -> bool:
    if isinstance(old, float):
        # Blender keeps single precision.
        return abs(old - new) > 1e-6 * abs(new)
    if isinstance(old, str | set) or not hasattr(old, "__len__"):
        return old != new
    return any(map(_differs, old, new))
