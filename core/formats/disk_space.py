"""Keeps a full disk away from OpenImageIO's encoders, which cannot be trusted with one.

On a failed write, libjpeg ends the process, OpenEXR never returns, and the PNG, TGA and TIFF
writers report success.
"""

import errno
import os
import shutil
import sys
import tempfile
from pathlib import Path

from .. import parallel

SLACK = 2**16
"""Covers a header, a library's buffers and the largest block of a file system."""
HEADROOM = 2**20
"""Tried beyond a claim, so that the next claims need no trial."""

_claims: dict[Path, int] = {}
"""What each file that is being written may still add before it asks again."""
_tried: dict[Path, int] = {}
"""The length up to which each of them is known to fit."""


def claim(path: Path, count: int) -> None:
    """Raise OSError unless the file can grow by `count` bytes while the others grow too."""
    _claims[path] = count + SLACK
    usage = shutil.disk_usage(path.parent)
    # Some network file systems report no size at all.
    if usage.total and usage.free < _all_claims():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if sys.platform != "win32":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
        size = path.stat().st_size if path.exists() else 0
        if limit != resource.RLIM_INFINITY and size + count + SLACK > limit:
            raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))


def release(path: Path) -> None:
    _claims.pop(path, None)
    _tried.pop(path, None)


def try_claim(path: Path) -> None:
    """Really write what was claimed. That is slower, but it also finds a user's quota."""
    needed = (path.stat().st_size if path.exists() else 0) + _claims[path]
    if needed > _tried.get(path, 0):
        headroom = min(HEADROOM, _claims[path])
        with tempfile.TemporaryFile(dir=path.parent) as file:
            file.write(bytes(_all_claims() + headroom * len(_claims) * parallel.lanes()))
        _tried[path] = needed + headroom


def _all_claims() -> int:
    """The other processes of a batch are taken to need as much as this one."""
    return sum(_claims.values()) * parallel.lanes()


def check_complete(path: Path) -> None:
    """Raise OSError if a closed file can grow no further: its end was then probably lost."""
    with path.open("ab") as file:
        size = file.tell()
        file.write(bytes(SLACK))
    os.truncate(path, size)
