"""The `skysmith` command. Exit codes: 0; 1 with one message for each fault; 2 for usage."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence

from ..errors import SkysmithError
from .terminal import complain, progress

AddCommands = Callable[["argparse._SubParsersAction[argparse.ArgumentParser]"], None]


def main(arguments: Sequence[str] | None = None, more: AddCommands | None = None) -> int:
    """Run a command. Blender passes `more` to add those that work on scenes."""
    # Our own threads fill the cores, and those of NumPy's BLAS would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from .commands import add_commands  # A missing module is a fault like any other.

        parser = argparse.ArgumentParser(
            prog="skysmith", description="Detect and convert sky images."
        )
        commands = parser.add_subparsers(required=True, metavar="COMMAND")
        for add in filter(None, (add_commands, more)):
            add(commands)
        options = parser.parse_args(arguments)
        with progress():
            return int(options.run(options) or 0)
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except SkysmithError as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        print("skysmith: cancelled", file=sys.stderr)
        return 130
