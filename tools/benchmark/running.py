"""Timing one process."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from runtimes import Runtime

# A child starts with its parent's peak memory, so a small process starts the one being measured.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
processor = used.ru_utime + used.ru_stime
print("Process:", time.perf_counter() - start, used.ru_maxrss * 1024 / 1e6, processor)
"""
# Installed packages have their bytecode, so the checkout gets to keep its own too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
JOBS = Path(__file__).with_name("jobs.py")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of its largest process."""
    processor: float = 0
    """Seconds on all cores, from start to exit."""


def measure(*command: object, runs: int = 3) -> Run:
    """The best of some runs, or of those begun in 5 s. A job may print its own "Seconds:"."""
    done, start = [], time.perf_counter()
    while len(done) < runs and time.perf_counter() - start < 5:
        done.append(_once(command))
    return min(done)


def job(*arguments: object, runs: int = 3) -> Run:
    return measure(sys.executable, JOBS, *arguments, runs=runs)


def lock_share(folder: Path, *arguments: object) -> float:
    """The share of py-spy's samples of running threads that hold the interpreter's lock."""

    def count(*options: str) -> int:
        samples, spy = folder / "samples.txt", Path(sys.executable).with_name("py-spy")
        samples.unlink(missing_ok=True)
        options += ("--nonblocking", "--format=raw", "--rate=200", f"--output={samples}")
        command = [spy, "record", *options, "--", sys.executable, JOBS, *map(str, arguments)]
        # It may report a failure when the job ends between two samples.
        subprocess.run(command, capture_output=True, check=False)
        return sum(int(line.rpartition(" ")[2]) for line in samples.read_text().splitlines())

    held, running = zip(*((count("--gil"), count()) for _ in range(2)), strict=True)
    return sum(held) / sum(running)


def in_blender(*arguments: object) -> Run:
    runtime = Runtime(**json.loads(os.environ["SKYSMITH_RUNTIME"]))
    return measure(*runtime.script(JOBS.with_name("in_blender.py"), *map(str, arguments)))


def _once(command: tuple[object, ...]) -> Run:
    words = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    printed = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    whole, peak, processor = printed.rpartition("Process:")[2].split()
    own = re.search(r"Seconds: (\S+)", printed)
    return Run(float(own[1] if own else whole), float(peak), float(processor))
