"""Operators: properties in, one core call, a report out."""

from . import (
    aiming,
    command,
    exporting,
    framing,
    ground,
    importing,
    level,
    library,
    preferences,
    sky,
    skybox,
    standby,
    sun,
)

MODULES = (
    preferences,
    importing,
    library,
    sky,
    sun,
    aiming,
    ground,
    exporting,
    level,
    skybox,
    framing,
    command,
)


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    standby.unregister()
    for module in reversed(MODULES):
        module.unregister()
