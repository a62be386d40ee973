"""The public class, which joins importing and export."""

from os import PathLike
from pathlib import Path
from typing import Any

from . import export, importing
from .sphere_map import SphereMap


class Environment(SphereMap):
    """A sky that can be sampled, converted and saved."""

    def save(
        self, path: str | PathLike[str], layout: str | None = None, **options: Any
    ) -> list[Path]:
        """Write the sky and return the files written. The options are those of `export.save`."""
        return export.save(self, path, layout, **options)


def load(path: importing.Paths, **overrides: Any) -> Environment:
    """The sky in these files. The keywords, those of `Overrides`, replace what is detected."""
    sky = importing.load_map(path, **overrides)
    environment = Environment(sky.projection, sky.faces, sky.colorspace)
    environment.cutout = sky.cutout
    return environment
