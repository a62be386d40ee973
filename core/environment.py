"""The public class, which joins importing and export."""

from os import PathLike
from typing import Any

from . import export, importing
from .export.tone_mapping import Look
from .sphere_map import SphereMap


class Environment(SphereMap):
    """A sky that can be sampled, converted and saved."""

    look: Look | None = None
    """How the scene that it was baked from shows light, which is how integers then store it."""

    def save(
        self, path: str | PathLike[str], layout: str | None = None, **options: Any
    ) -> export.Written:
        """Write the sky and return the files written. The options are those of `export.save`."""
        options["tonemap"] = options.get("tonemap") or self.look
        return export.save(self, path, layout, **options)


def load(path: importing.Paths, **overrides: Any) -> Environment:
    """The sky in these files. The keywords, those of `Overrides`, replace what is detected."""
    sky = importing.load_map(path, **overrides)
    environment = Environment(sky.projection, sky.faces, sky.colorspace)
    environment.cutout = sky.cutout
    return environment
