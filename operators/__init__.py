"""Operators: properties in, one core call, a report out."""

from . import command, exporting, framing, importing, level, sky, skybox, sun

MODULES = (importing, sky, sun, exporting, level, skybox, framing, command)


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        module.unregister()
