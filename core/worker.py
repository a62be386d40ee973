"""Runs a job in another process, so that Blender stays responsive and outlives a crash.

The job and its messages go through files, which every platform can poll without a thread. The
worker learns of their folder on its input, so a spare one can be started before there is a job.
Closing the worker's input stops it, so it also ends when Blender does, however that happens.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

from . import parallel
from .errors import SkysmithError

T = TypeVar("T")

GRACE_SECONDS = 0.15
"""A worker that has not stopped by then is stuck in a library, and is killed."""
# Pickles name the package as Blender does, and its parents exist only inside Blender.
BOOTSTRAP = """
import importlib.util, sys, types
name, source, *modules = sys.argv[1:]
sys.modules[name.partition(".")[0]] = types.ModuleType("parent")
spec = importlib.util.spec_from_file_location(name, source)
sys.modules[name] = importlib.util.module_from_spec(spec)
for module in modules:
    importlib.import_module(f"{name}.{module}")
importlib.import_module(name + ".core.worker").serve()
"""

spare: "subprocess.Popen[bytes] | None" = None
"""A process that waits for the next job. It holds no files."""


def start_spare(modules: Sequence[str]) -> None:
    """Save the next job the time that Python and these modules of ours take to load."""
    global spare
    with suppress(OSError):  # The job will say so.
        spare = spare or _start(modules)


def stop_spare() -> None:
    global spare
    if spare:
        spare.kill()
        spare.communicate()
    spare = None


class Worker(Generic[T]):
    """A job under way. It and its result must be picklable, and must not need bpy."""

    def __init__(self, job: Callable[[], T]) -> None:
        self._process = _Process(job)
        self.stop = weakref.finalize(self, self._process.stop)
        """Ends the process and removes its files. Dropping the worker does that too."""

    @property
    def progress(self) -> tuple[str, float] | None:
        """The stage, and how much of it was done at the last `is_done`."""
        return self._process.messages.get("progress")

    def is_done(self, timeout: float = 0) -> bool:
        return self._process.wait(timeout)

    def result(self) -> T:
        """Wait for the job, then return or raise as it did."""
        self._process.wait(None)
        self.stop()
        messages = self._process.messages
        if "result" in messages:
            return messages["result"]
        raise messages.get("error") or SkysmithError(
            f"Skysmith's background process crashed (code {self._process.popen.returncode}). "
            "A file may be damaged, or too large for the memory that is free."
        )


class _Process:
    """Blender's side."""

    def __init__(self, job: Callable[[], Any]) -> None:
        self.messages: dict[str, Any] = {}
        """The latest of each kind."""
        self._offset = 0
        with ExitStack() as cleanup:
            self._folder = cleanup.enter_context(temporary_folder())
            try:
                with (self._folder / "job").open("wb") as file:
                    pickle.dump(job, file, pickle.HIGHEST_PROTOCOL)
                (self._folder / "messages").touch()
                self.popen = _take_spare() or _start(())
                self.popen.stdin.write(pickle.dumps(self._folder))  # type: ignore[union-attr]
            except OSError as error:
                raise SkysmithError(
                    f"Skysmith's background process cannot be started: {error.strerror}."
                ) from None
            self._cleanup = cleanup.pop_all()

    def wait(self, timeout: float | None) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(timeout)
        # The last message may be only partly written.
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            self._read()
        return self.popen.returncode is not None

    def stop(self) -> None:
        self.popen.stdin.close()  # type: ignore[union-attr]
        while not self.wait(GRACE_SECONDS):
            if not self.messages.get("is_uninterrupted"):
                self.popen.kill()
        _remove(self.messages.get("temporary_files", ()))
        self._cleanup.close()

    def _read(self) -> None:
        with (self._folder / "messages").open("rb") as file:
            file.seek(self._offset)
            while True:
                self.messages.update(pickle.load(file))
                self._offset = file.tell()


def _take_spare() -> "subprocess.Popen[bytes] | None":
    global spare
    if spare and spare.poll() is not None:
        stop_spare()
    taken, spare = spare, None
    return taken


def _start(modules: Sequence[str]) -> "subprocess.Popen[bytes]":
    """In Blender, `sys.executable` is its own Python."""
    package, root = __name__.removesuffix(".core.worker"), Path(__file__).parent.parent
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    if sys.flags.ignore_environment:
        environment.pop("PYTHONHOME", None)
    return subprocess.Popen(
        [sys.executable, "-P", "-s", "-c", BOOTSTRAP, package, root / "__init__.py", *modules],
        bufsize=0,
        stdin=subprocess.PIPE,
        env=environment,
        start_new_session=True,  # Ctrl+C is for its parent, which then stops it.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # Or Windows opens a console.
    )


# The worker's side. Outside a worker, no one listens.
_messages: Path | None = None
_temporary_files: set[Path] = set()
_sending, _busy = parallel.Lock(), parallel.Lock()


def serve() -> NoReturn:
    global _messages
    try:
        folder = pickle.load(sys.stdin.buffer)
    except EOFError:  # Blender has gone, and had no job for this spare.
        os._exit(0)
    _messages = Path(folder, "messages")
    tempfile.tempdir = folder  # Its parent removes this, however the job ends.

    def leave() -> None:
        with _busy:
            _remove([*_temporary_files, Path(folder, "job")])
            os._exit(1)

    parallel.at_end_of_input(leave)
    try:
        with Path(folder, "job").open("rb") as file:
            job = pickle.load(file)
        with parallel.listening(lambda *progress: _send(progress=progress)):
            _send(result=job())
    except SkysmithError as error:
        _send(error=error)
    except MemoryError:
        _send(error=SkysmithError("There is not enough memory. Choose a smaller size."))
    except Exception:
        _send(error=RuntimeError(traceback.format_exc()))
    os._exit(0)  # Freeing every array first would only take time.


@contextmanager
def temporary_files(paths: Sequence[Path]) -> Iterator[None]:
    """These files are removed afterwards, even if this is a worker and it crashes."""
    with _busy:
        _temporary_files.update(paths)
        _send(temporary_files=list(_temporary_files))
    try:
        yield
    finally:
        _remove(paths)
        _temporary_files.difference_update(paths)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A worker is not stopped in here, so keep it short."""
    with _busy:
        _send(is_uninterrupted=True)
        try:
            yield
        finally:
            _send(is_uninterrupted=False)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    try:
        folder = tempfile.TemporaryDirectory(prefix="skysmith-", ignore_cleanup_errors=True)
    except OSError as error:
        raise SkysmithError(f"No temporary folder can be made: {error.strerror}.") from None
    with folder as name:
        yield Path(name)


def _send(**message: Any) -> None:
    if _messages:
        with _sending, _messages.open("ab") as file:
            file.write(pickle.dumps(message))


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
