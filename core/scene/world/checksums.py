"""Checksums, by which a file or a packed image is known to be unchanged."""

import zlib
from pathlib import Path


def of_bytes(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def of_file(path: Path) -> str:
    """Empty if it cannot be read."""
    value = 0
    try:
        with path.open("rb") as file:
            while block := file.read(2**20):
                value = zlib.crc32(block, value)
    except OSError:
        return ""
    return f"{value:08x}"
