"""Files that appear whole and together, or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import worker
from ..errors import SkysmithError

Overwrite = bool | Callable[[Path], bool]
"""Whether files that exist may be replaced: all of them, or those that a function allows."""


def check_free(paths: Sequence[Path], overwrite: Overwrite) -> None:
    for path in filter(os.path.exists, paths):
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "not an ordinary file"
            raise SkysmithError(f"{path} is {kind}. Choose another name.")
        if not (overwrite(path) if callable(overwrite) else overwrite):
            raise SkysmithError(f"{path} already exists. Choose another name, or ask to overwrite.")
        if not os.access(path, os.W_OK):
            raise SkysmithError(f"{path} is read-only. Choose another name, or make it writable.")


@contextmanager
def staged(paths: Sequence[Path], overwrite: Overwrite) -> Iterator[list[Path]]:
    """Gives a temporary file for each path, to take its place if all goes well."""
    try:
        check_free(paths, overwrite)
        for folder in {path.parent for path in paths}:
            folder.mkdir(parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise SkysmithError(f"{folder} is read-only. Choose another folder.")
        targets = [Path(os.path.realpath(path)) for path in paths]
        # Beside the target, a file gets that folder's rights. A temporary folder's are private.
        temporaries = [
            target.with_name(f".skysmith-{secrets.token_hex(6)}{path.suffix}")
            for path, target in zip(paths, targets, strict=True)
        ]
        with worker.temporary_files(temporaries):
            yield temporaries
            check_free(paths, overwrite)
            with worker.uninterrupted():
                _swap_in(temporaries, targets)
    except OSError as error:
        raise SkysmithError(f"{paths[0]} cannot be written: {error.strerror}.") from None


def _swap_in(temporaries: Sequence[Path], targets: Sequence[Path]) -> None:
    moved: list[tuple[Path, Path]] = []
    try:
        for temporary, target in zip(temporaries, targets, strict=True):
            if target.exists():
                _copy_permissions(target, temporary)
                # One file replaces its older self in one step; a set must be able to go back.
                if len(targets) > 1:
                    moved.append((target.replace(temporary.with_suffix(".old")), target))
            moved.append((temporary.replace(target), temporary))
    except BaseException:
        for now, before in reversed(moved):
            now.replace(before)
        raise
    for temporary in temporaries:
        temporary.with_suffix(".old").unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    """As far as this user and this file system allow."""
    if sys.platform != "win32":
        status = source.stat()
        for owner in (-1, status.st_uid):  # Anyone may keep the group, but only root the owner.
            with suppress(OSError):
                os.chown(target, owner, status.st_gid)
    with suppress(OSError):
        shutil.copystat(source, target)  # Unlike copymode, this takes Linux's access lists too.
    target.touch()
