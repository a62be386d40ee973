"""Folders of skies, with a thumbnail for each.

catalog    what was found last time, and the favourites. It is light, so the sidebar can read it
scanning   finds the skies and makes their thumbnails, in a worker
"""

from collections.abc import Sequence
from pathlib import Path


def scan(cache: Path, folders: Sequence[str]) -> None:
    """`scanning.scan`, as a job that Blender can hand to a worker without importing NumPy."""
    from .scanning import scan

    scan(cache, folders)
