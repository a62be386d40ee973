"""Files that appear whole and together, or not at all."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import SkysmithError


def check_free(paths: Sequence[Path], overwrite: bool) -> None:
    for path in paths:
        if path.is_dir():
            raise SkysmithError(f"{path} is a folder. Choose another name.")
        if path.exists() and not overwrite:
            raise SkysmithError(f"{path} already exists. Choose another name, or ask to overwrite.")


@contextmanager
def staged(paths: Sequence[Path], overwrite: bool) -> Iterator[list[Path]]:
    """Gives a temporary file for each path of one folder, to take its place if all goes well."""
    folder = paths[0].parent
    try:
        check_free(paths, overwrite)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".skysmith-", dir=folder) as staging:
            temporaries = [Path(staging, f"{n}{path.suffix}") for n, path in enumerate(paths)]
            yield temporaries
            check_free(paths, overwrite)
            _swap_in(temporaries, paths)
    except OSError as error:
        raise SkysmithError(f"{paths[0]} cannot be written: {error.strerror}.") from None


def _swap_in(temporaries: Sequence[Path], paths: Sequence[Path]) -> None:
    moved: list[tuple[Path, Path]] = []
    try:
        for temporary, path in zip(temporaries, paths, strict=True):
            # One file replaces its older self in one step; a set must be able to go back.
            if path.exists() and len(paths) > 1:
                moved.append((path.replace(temporary.with_suffix(".old")), path))
            moved.append((temporary.replace(path), temporary))
    except BaseException:
        for now, before in reversed(moved):
            now.replace(before)
        raise
