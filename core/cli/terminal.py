"""What commands print besides their results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .. import parallel
from ..errors import SkysmithError

ERASE = "\r\033[K"


def say(line: str) -> None:
    _erase()
    # A file's name may hold what the terminal's encoding cannot.
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def complain(error: SkysmithError | str) -> None:
    _erase()
    print(f"skysmith: {error}", file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[None]:
    """Show progress on a terminal, and never in a log."""

    def show(stage: str, done: float) -> None:
        if sys.stderr.isatty():
            print(f"{ERASE}{stage} {done:.0%}", end="", file=sys.stderr, flush=True)

    try:
        with parallel.listening(show):
            yield
    finally:
        _erase()


def _erase() -> None:
    if sys.stderr.isatty():
        print(ERASE, end="", file=sys.stderr, flush=True)
