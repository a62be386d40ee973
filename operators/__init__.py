"""Operators: properties in, one core call, a report out."""

from . import command, exporting, framing, importing, sky, skybox, sun

MODULES = (importing, sky, sun, exporting, skybox, framing, command)


def register() -> None:
    for module in MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        module.unregister()
