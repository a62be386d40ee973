"""Timing one process."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from runtimes import Runtime

# A child starts with its parent's peak memory, so a small process starts the one being measured.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print("Process:", time.perf_counter() - start, peak * 1024 / 1e6)
"""
# Installed packages have their bytecode, so the checkout gets to keep its own too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
JOBS = Path(__file__).with_name("jobs.py")


class Run(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: object) -> Run:
    """The best of three runs, or one if it is slow. A job may print its own "Seconds:"."""
    runs = [_once(command)]
    if runs[0].seconds < 8:
        runs += [_once(command), _once(command)]
    return min(runs)


def job(*arguments: object) -> Run:
    return measure(sys.executable, JOBS, *arguments)


def in_blender(*arguments: object) -> Run:
    runtime = Runtime(**json.loads(os.environ["SKYSMITH_RUNTIME"]))
    return measure(*runtime.script(JOBS.with_name("in_blender.py"), *map(str, arguments)))


def _once(command: tuple[object, ...]) -> Run:
    words = [sys.executable, "-c", LAUNCHER, *map(str, command)]
    printed = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    whole, peak = printed.rpartition("Process:")[2].split()
    own = re.search(r"Seconds: (\S+)", printed)
    return Run(float(own[1] if own else whole), float(peak))
