"""Finds a Blender, or gets one. What it installs is kept in one cache folder."""

import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("SKYSMITH_CACHE") or Path.home() / ".cache" / "skysmith")
OLDEST = (4, 2)
SUITES = ("trixie", "sid")
ROOT_BUILDERS = ("mmdebstrap", "bubblewrap", "debian-archive-keyring")
DEBIAN_PACKAGES = (
    "blender python3-openimageio python3-numpy python3-zstandard python3-cattr python3-requests "
    "libegl1 libegl-mesa0 libgl1 libopengl0 libglx-mesa0 libgl1-mesa-dri xvfb xauth xdotool "
    "tk tkdnd"
)
# The wheel links against these, and renders EEVEE through Mesa where there is no GPU.
WHEEL_LIBRARIES = (
    "libx11-6 libxi6 libxxf86vm1 libxfixes3 libxrender1 libxkbcommon0 libsm6 libgl1 libegl1 "
    "libgl1-mesa-dri"
)
# Debian has Godot 4 only in sid. It draws through software Vulkan or OpenGL, on Xvfb.
GODOT_PACKAGES = (
    "godot ca-certificates xvfb xauth libgl1 libglx-mesa0 libgl1-mesa-dri libvulkan1 "
    "mesa-vulkan-drivers"
)
WEB_PACKAGES = ("three@0.188.0", "babylonjs@9.39.0", "playwright-core@1.64.1")
OLDEST_WHEELS = ("bpy==4.2.*", "numpy==1.24.*", "OpenImageIO==3.0.*", "zstandard")
EMULATOR = "qemu-user"


@dataclass
class Runtime:
    """A command that starts Blender, or a Python that has the bpy wheel."""

    command: list[str]
    is_wheel: bool = False

    def script(self, path: Path, *arguments: str) -> list[str]:
        """The command that runs a script, which finds its arguments after `--`."""
        options = ["--background", "--factory-startup", "--python-exit-code", "1", "--python"]
        return [*self.command, *([] if self.is_wheel else options), str(path), "--", *arguments]


def get(name: str | None = None) -> Runtime:
    """The runtime called `name`: a suite, "wheel", "wheel-4.2" or a path. Else the easiest."""
    name = name or os.environ.get("BLENDER") or _installed_blender()
    if name is None:
        name = "wheel" if _wheel_exists() else SUITES[0]
    if name == "wheel-4.2":
        return _oldest_wheel()
    if name == "wheel":
        apt_install(*WHEEL_LIBRARIES.split())
        return Runtime([str(virtualenv("wheel", "bpy>=4.5", "zstandard"))], is_wheel=True)
    return _debian_root(name) if name in SUITES else Runtime([name])


def godot() -> list[str]:
    """The command that starts Godot 4 on a screen of its own."""
    return [*_inside("godot", "sid", GODOT_PACKAGES), "xvfb-run", "--auto-servernum", "godot"]


def web_engines() -> Path:
    """A node_modules folder with three.js, Babylon, and Playwright to drive Chromium."""
    apt_install(*(name for name in ("chromium", "npm") if not shutil.which(name)))
    folder = _cached("web", WEB_PACKAGES)
    if not (folder / "ready").exists():
        options = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *options, *WEB_PACKAGES], check=True)
        (folder / "ready").touch()
    return folder / "node_modules"


def virtualenv(name: str, *requirements: str, python: str = sys.executable) -> Path:
    """The interpreter of a cached environment that holds `requirements`."""
    folder = _cached(name, requirements, python)
    interpreter = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (folder / "ready").exists():
        if subprocess.run([python, "-m", "venv", folder]).returncode:
            apt_install("python3-venv")
            subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([interpreter, "-m", "pip", "install", "--quiet", *requirements], check=True)
        (folder / "ready").touch()
    return interpreter


def apt_install(*packages: str) -> None:
    """Install whichever of `packages` a Debian or Ubuntu host lacks."""
    if not packages or not shutil.which("apt-get"):
        return
    if subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode:
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "apt-get", "--yes", "--quiet"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--no-install-recommends", *packages], check=True)


def _cached(name: str, *contents: object) -> Path:
    """A folder whose name changes with what it is to hold."""
    return CACHE / f"{name}-{hashlib.sha256(repr(contents).encode()).hexdigest()[:8]}"


def _installed_blender() -> str | None:
    candidates = [
        shutil.which("blender"),
        shutil.which("/Applications/Blender.app/Contents/MacOS/Blender"),
        *sorted(Path("C:/Program Files/Blender Foundation").glob("*/blender.exe"), reverse=True),
    ]
    for candidate in filter(None, candidates):
        banner = subprocess.run([candidate, "--version"], capture_output=True, text=True).stdout
        version = re.search(r"Blender (\d+)\.(\d+)", banner)
        if version and tuple(map(int, version.groups())) >= OLDEST:
            return str(candidate)
    return None


def _wheel_exists() -> bool:
    linux_arm = sys.platform == "linux" and platform.machine() != "x86_64"
    return sys.version_info[:2] in ((3, 11), (3, 13)) and not linux_arm


def _debian_root(suite: str) -> Runtime:
    if sys.platform != "linux":
        sys.exit("Install Blender 4.2 or later, or run this with Python 3.11 or 3.13.")
    return Runtime([*_inside(f"debian-{suite}", suite, DEBIAN_PACKAGES), "blender"])


def _inside(name: str, suite: str, packages: str) -> list[str]:
    """What to put before a command to run it in a Debian root that has `packages`."""
    apt_install(*ROOT_BUILDERS)
    root = _bootstrap(_cached(name, packages), suite, packages, "--variant=apt")
    # Only the programs come from the root: the user's files keep their paths.
    mounts = [word for top in ("/usr", "/etc") for word in ("--ro-bind", f"{root}{top}", top)]
    path = ["--setenv", "PATH", "/usr/bin:/usr/games"]
    return ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", *mounts, *path]


def _oldest_wheel() -> Runtime:
    """The official 4.2 wheel. It needs Python 3.11 and x86-64, which may be emulated."""
    is_native = platform.machine() == "x86_64"
    apt_install(*ROOT_BUILDERS, *([] if is_native else [EMULATOR]))
    packages = f"python3.11 libstdc++6 libgomp1 {WHEEL_LIBRARIES}"
    root = _cached("wheel-4.2", packages, OLDEST_WHEELS)
    _bootstrap(root, "bookworm", packages, "--variant=extract", "--architectures=amd64")
    python = root / "usr" / "bin" / "python-with-bpy"
    if not python.exists():
        pip = [
            virtualenv("pytest", "pytest"),
            "-m",
            "pip",
            "install",
            "--quiet",
            "--only-binary=:all:",
        ]
        tags = [
            "--platform=manylinux_2_28_x86_64",
            "--platform=manylinux2014_x86_64",
            "--python-version=3.11",
        ]
        target = f"--target={root}/usr/lib/python3/dist-packages"
        subprocess.run([*pip, *tags, target, *OLDEST_WHEELS], check=True)
        libraries = [root / top / "x86_64-linux-gnu" for top in ("lib", "usr/lib")]
        command = [
            *([] if is_native else ["qemu-x86_64"]),
            f"{libraries[0]}/ld-linux-x86-64.so.2",
            *("--library-path", ":".join(map(str, libraries))),
            # This makes the script `sys.executable`, so that its child processes start alike.
            *("--argv0", str(python), f"{root}/usr/bin/python3.11"),
        ]
        python.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        python.chmod(0o755)
    return Runtime([str(python)], is_wheel=True)


def _bootstrap(root: Path, suite: str, packages: str, *options: str) -> Path:
    if not root.exists():
        unfinished = root.with_name(f"{root.name}.part")
        shutil.rmtree(unfinished, ignore_errors=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        # A host behind a mirror may have relaxed apt's date checks; the root needs the same.
        settings = subprocess.getoutput("apt-config dump Acquire").splitlines()
        checks = [f"--aptopt={line}" for line in settings if "::Check-" in line]
        command = ["mmdebstrap", *options, f"--include={packages}", *checks, suite]
        subprocess.run([*command, unfinished], check=True)
        unfinished.rename(root)
    return root
