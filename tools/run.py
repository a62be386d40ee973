"""Runs the project's jobs, after doing whatever set-up they need.

    python3 tools/run.py demo [SKY]           build, install, import a sky and render a level
    python3 tools/run.py test [PYTEST ARGS]   the core tests, then all tests inside Blender
    python3 tools/run.py test-engines         exports in the real Godot, three.js and Babylon
    python3 tools/run.py lint                 ruff and mypy
    python3 tools/run.py benchmark [PART]     Skysmith beside its peers
    python3 tools/run.py corpus [--write]     score detection on held-out sources, and refit it
    python3 tools/run.py pictures [PART]      remake the manual's pictures and screenshots
    python3 tools/run.py script FILE [ARGS]   any script inside Blender

`--blender` before the job picks one: a path, "wheel", "wheel-4.2", or a Debian suite (trixie, sid).
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import runtimes

ROOT = Path(__file__).resolve().parent.parent
# Outside implementations that the core tests compare against.
REFERENCES = ("astropy-healpix", "srctools")
LINTERS = ("ruff==0.17.*", "mypy==2.5.*", "fake-bpy-module-5.2==20260730")
CONVERTERS = ("ffmpeg", "openexr")
PEERS = ("py360convert", "opencv-python-headless", "skylibs")


def script(blender: str | None, arguments: list[str]) -> None:
    runtime = runtimes.get(blender)
    with tempfile.TemporaryDirectory() as profile:
        settings = {
            "BLENDER_USER_RESOURCES": profile,
            "SKYSMITH_RUNTIME": json.dumps(vars(runtime)),
        }
        command = runtime.script(Path(arguments[0]).resolve(), *arguments[1:])
        subprocess.run(command, env=os.environ | settings, check=True)


def demo(blender: str | None, arguments: list[str]) -> None:
    script(blender, [str(ROOT / "tools" / "demo.py"), *arguments])


def test(blender: str | None, arguments: list[str]) -> None:
    if not arguments:
        test_core(blender, [])
    test_blender(blender, arguments)


def test_core(_blender: str | None, arguments: list[str]) -> None:
    """Without Blender, on the NumPy of the oldest Blender we support where Python allows."""
    runtimes.apt_install(*CONVERTERS)
    _pytest(arguments or ["tests/core"])


def test_engines(blender: str | None, arguments: list[str]) -> None:
    """Our exports in Godot, three.js and Babylon."""
    _pytest(
        arguments or ["tests/engines"],
        SKYSMITH_RUNTIME=json.dumps(vars(runtimes.get(blender))),
        SKYSMITH_GODOT=json.dumps(runtimes.godot()),
        SKYSMITH_NODE_MODULES=str(runtimes.web_engines()),
    )


def pictures(blender: str | None, arguments: list[str]) -> None:
    """The screenshots need Xvfb and xdotool, which the Debian roots have."""
    _with_core(
        [str(ROOT / "tools" / "pictures"), *arguments],
        SKYSMITH_RUNTIME=json.dumps(vars(runtimes.get(blender or "sid"))),
        SKYSMITH_GODOT=json.dumps(runtimes.godot()),
    )


def _pytest(arguments: list[str], **settings: str) -> None:
    _with_core(["-m", "pytest", *arguments], **settings)


def _with_core(arguments: list[str], **settings: str) -> None:
    numpy = "numpy==1.24.*" if sys.version_info[:2] == (3, 11) else "numpy"
    python = runtimes.virtualenv("core", numpy, "OpenImageIO", "zstandard", "pytest", *REFERENCES)
    subprocess.run([python, *arguments], cwd=ROOT, env=os.environ | settings, check=True)


def test_blender(blender: str | None, arguments: list[str]) -> None:
    # pytest is pure Python, so one copy serves every Blender.
    environment = runtimes.virtualenv("pytest", "pytest").parent.parent
    packages = next(environment.glob("**/site-packages"))
    script(blender, [str(ROOT / "tools" / "pytest_in_blender.py"), str(packages), *arguments])


def prepare(_blender: str | None, _arguments: list[str]) -> None:
    """What jobs that run side by side would otherwise both try to install."""
    runtimes.apt_install(*CONVERTERS, *runtimes.ROOT_BUILDERS)
    if platform.machine() == "x86_64":
        runtimes.apt_install(*runtimes.WHEEL_LIBRARIES.split())
    else:
        runtimes.apt_install(runtimes.EMULATOR)
    runtimes.virtualenv("pytest", "pytest")


def benchmark(blender: str | None, arguments: list[str]) -> None:
    runtimes.apt_install(*CONVERTERS)
    python = runtimes.virtualenv("benchmark", "numpy", "OpenImageIO", "zstandard", "py-spy", *PEERS)
    settings = {"SKYSMITH_RUNTIME": json.dumps(vars(runtimes.get(blender)))}
    command = [python, ROOT / "tools" / "benchmark", *arguments]
    subprocess.run(command, env=os.environ | settings, check=True)


def corpus(_blender: str | None, arguments: list[str]) -> None:
    python = runtimes.virtualenv("corpus", "numpy", "OpenImageIO")
    subprocess.run([python, ROOT / "tools" / "corpus", *arguments], check=True)


def lint(_blender: str | None, _arguments: list[str]) -> None:
    python = runtimes.virtualenv("lint", *LINTERS, "numpy", "zstandard")
    subprocess.run([python, "-m", "ruff", "check"], cwd=ROOT, check=True)
    subprocess.run([python, "-m", "ruff", "format", "--check"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        # The checkout is the package, so mypy must see it under the package's name.
        Path(folder, "skysmith").symlink_to(ROOT)
        options = ["--config-file", str(ROOT / "pyproject.toml"), "--exclude", "/(tests|tools)/"]
        subprocess.run([python, "-m", "mypy", *options, "-p", "skysmith"], cwd=folder, check=True)


def main() -> None:
    jobs = {
        job.__name__.replace("_", "-"): job
        for job in (
            demo,
            test,
            test_core,
            test_blender,
            test_engines,
            lint,
            benchmark,
            corpus,
            pictures,
            prepare,
            script,
        )
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--blender")
    parser.add_argument("job", choices=jobs)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    try:
        jobs[options.job](options.blender, options.arguments)
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)


if __name__ == "__main__":
    main()
