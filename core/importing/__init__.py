"""From paths to a SphereMap: find the files, decode them, detect, override and assemble."""

from .discovery import Paths
from .loading import Sky, detect, load_map, open_sky
from .overrides import Overrides

__all__ = ["Overrides", "Paths", "Sky", "detect", "load_map", "open_sky"]
