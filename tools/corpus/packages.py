"""Unpacks the packages that the corpus is drawn from. Nothing is installed."""

import base64
import shutil
import subprocess
import zipfile
from pathlib import Path

from runtimes import CACHE

FOLDER = CACHE / "corpus" / "packages"
NPM = {
    "pmndrs-assets": "@pmndrs/assets@1.7.0",
    "react-360-cli": "react-360-cli@1.1.0",
    "react-vr-cli": "react-vr-cli@0.3.6",
    "three-globe": "three-globe@2.45.2",
    "vrview": "vrview@0.2.0",
}


def unpacked(name: str) -> Path:
    """The files of a package from npm, or else from Debian."""
    folder = FOLDER / name
    if not folder.exists():
        unfinished = FOLDER / f"{name}.part"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        fetch = (
            ["npm", "pack", "--silent", NPM[name]] if name in NPM else ["apt-get", "download", name]
        )
        subprocess.run(fetch, cwd=unfinished, check=True)
        (archive,) = unfinished.iterdir()
        unpack = ["tar", "xf", archive] if name in NPM else ["dpkg-deb", "-x", archive, "."]
        subprocess.run(unpack, cwd=unfinished, check=True)
        archive.unlink()
        open_inner_files(unfinished)
        unfinished.rename(folder)
    return folder


def open_inner_files(folder: Path) -> None:
    """Quake's archives, 0 A.D.'s skies, and pictures that are shipped as data URLs in scripts."""
    for archive in [path for path in folder.rglob("*.pk3") if not path.is_symlink()]:
        zipfile.ZipFile(archive).extractall(archive.with_suffix(""))
    for archive in [*folder.rglob("public.zip")]:
        with zipfile.ZipFile(archive) as mod:
            mod.extractall(folder, [name for name in mod.namelist() if "textures/skies/" in name])
        archive.unlink()
    for script in [*folder.rglob("*.exr.js"), *folder.rglob("*.webp.js")]:
        script.with_suffix("").write_bytes(base64.b64decode(script.read_text().split(",")[1]))
