"""Follows a Source engine material to its texture."""

import re
from pathlib import Path

from ..errors import SkysmithError

# In the order in which the sky shader prefers them. A patch material includes another.
KEYS = ("$hdrcompressedtexture", "$hdrbasetexture", "$basetexture", "include")
DEEPEST = 4


def texture_of(path: Path, depth: int = 0) -> Path:
    text = re.sub(r"//.*", "", path.read_text(errors="replace"))
    wanted = []
    for key in KEYS[: None if depth < DEEPEST else -1]:
        if match := re.search(rf'(?i){re.escape(key)}"?\s*(?:"([^"]+)"|(?<=\s)([^\s"]+))', text):
            suffix = ".vmt" if key == "include" else ".vtf"
            wanted.append((match[1] or match[2]).lower().removesuffix(suffix) + suffix)
            if found := _find(path.absolute().parent, re.split(r"[\\/]+", wanted[-1])):
                return texture_of(found, depth + 1) if key == "include" else found
    if not wanted:
        raise SkysmithError(f"{path.name} names no texture. Choose the sky's .vtf files.")
    raise SkysmithError(
        f"{path.name} needs {wanted[-1]}, which was not found. Unpack it into the same folder."
    )


def _find(folder: Path, parts: list[str]) -> Path | None:
    """Source ignores case, and starts at `materials`. A download may have lost its folders."""
    roots = [one for one in (folder, *folder.parents) if one.name.lower() == "materials"][:1]
    starts = [(root, parts[parts[0] == "materials" :]) for root in (*roots, folder.parent)]
    for root, steps in (*starts, (folder, parts[-1:])):
        found = [root]
        for step in filter(None, steps):
            inside = (one for parent in found if parent.is_dir() for one in parent.iterdir())
            found = [one for one in inside if one.name.lower() == step]
        if found and found[0].is_file():
            return found[0]
    return None
