"""The benchmark's tables."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import skies
from jobs import SIZE
from running import Run, in_blender, job, measure

import skysmith
from skysmith.core.formats import reader

Rows = Iterator[tuple[str, str, Run, float | None]]
STRIP = "strip_horizontal"
# For each way: the input's layout and size, the output's layout, and ffmpeg's filter.
WAYS = {
    "cube": ("latlong", 2 * SIZE, STRIP, f"v360=e:c6x1:w={6 * SIZE}:h={SIZE}:interp=linear"),
    "latlong": (STRIP, SIZE, "latlong", f"v360=c6x1:e:w={4 * SIZE}:h={2 * SIZE}:interp=linear"),
}
FEATURES = {
    "DDS with mips": ("out.dds",),
    "Roughness mips": ("out.ktx2", "--content", "roughness"),
    "Irradiance": ("out.exr", "--content", "irradiance"),
    "Harmonics": ("out.json",),
    "Shrink to 256": ("out.exr", "--to", "cube", "--size", 256),
}
FFMPEG = ("ffmpeg", "-v", "error", "-y")
# The nearest to our own quality and compression. Debian 12's ffmpeg writes no HDR.
FFMPEG_OUTPUT = {
    "jpg": ("-q:v", 2),
    "exr": ("-compression", "zip16", "-format", "float"),
}


def files(folder: Path) -> Rows:
    for extension in ("jpg", "hdr", "exr"):
        out = folder / f"out.{extension}"
        for way, (layout, size, target, v360) in WAYS.items():
            name, source = (
                f"{extension.upper()} to {way}",
                skies.file(folder, layout, size, extension),
            )
            run = job("skysmith", "convert", source, out, "--to", target)
            yield name, "Skysmith", run, skies.error_of_file(out, target)
            if extension in FFMPEG_OUTPUT:
                run = measure(*FFMPEG, "-i", source, "-vf", v360, *FFMPEG_OUTPUT[extension], out)
                yield name, "ffmpeg", run, skies.error_of_file(out, target)
            if extension != "exr":
                own = skies.file(
                    folder, layout, size, extension, "py360convert" if way == "latlong" else "gl"
                )
                run = job("py360convert", way, own, out)
                yield name, "py360convert", run, skies.error_of_file(out, target, "py360convert")
                continue
            flat = ("strip_vertical", "latlong")[:: 1 if way == "latlong" else -1]
            own = skies.file(folder, flat[0], size, extension, "openexr")
            shape = ("-c", "-w", SIZE) if way == "cube" else ("-l", "-w", 4 * SIZE)
            run = measure("exrenvmap", *shape, "-f", 0, 1, "-z", "zip", own, out)
            yield name, "exrenvmap (half)", run, skies.error_of_file(out, flat[1], "openexr")


def arrays(folder: Path) -> Rows:
    source, out = folder / "in.npy", folder / "out.npy"
    for way, (layout, size, _, _) in WAYS.items():
        path = skies.file(folder, layout, size, "exr", "py360convert" if way == "latlong" else "gl")
        np.save(source, reader.read(path).pixels)
        others = ("isocube", "healpix", "rhombic_dodecahedron") if way == "cube" else ()
        for target in (way, *others):
            run = job("array", "skysmith", target, source, out)
            yield f"Array to {target}", "Skysmith", run, skies.error(target, list(np.load(out)))
        run, (result,) = job("array", "py360convert", way, source, out), np.load(out)
        faces = [np.hsplit(result, 6)[n] for n in (1, 3, 4, 5, 0, 2)] if way == "cube" else [result]
        yield f"Array to {way}", "py360convert", run, skies.error(way, faces)
        if way == "cube":
            run, (cross,) = job("array", "skylibs", way, source, out), np.load(out)
            cells = [cell for row in np.vsplit(cross, 4) for cell in np.hsplit(row, 3)]
            # Its back is upside down, so that face's eighth texels are other ones.
            yield (
                "Array to cube",
                "skylibs",
                run,
                skies.error(way, [cells[n] for n in (5, 3, 1, 7, 4)]),
            )


def batch(folder: Path) -> Rows:
    many, name = folder / "many", "20 JPEGs to cubes"
    (many / "out").mkdir(parents=True, exist_ok=True)
    sources = [many / f"{number:02}.jpg" for number in range(20)]
    for source in sources:
        shutil.copy(skies.file(folder, "latlong", 2 * SIZE, "jpg"), source)
    yield name, "Skysmith", job("skysmith", "convert", *sources, many / "out", "--to", STRIP), None
    command = [*FFMPEG, "-i", many / "%02d.jpg", "-vf", WAYS["cube"][3], *FFMPEG_OUTPUT["jpg"]]
    yield name, "ffmpeg", measure(*command, many / "out" / "%02d.jpg"), None
    pairs = [path for source in sources for path in (source, many / "out" / source.name)]
    yield name, "py360convert", job("py360convert", "cube", *pairs), None


def sizes(folder: Path) -> Rows:
    for extension, widths in (("jpg", (2, 4, 8, 16, 32)), ("hdr", (2, 4, 8, 16))):
        for width in widths:
            source = skies.file(folder, "latlong", 512 * width, extension)
            run = job("skysmith", "convert", source, folder / f"out.{extension}", "--to", STRIP)
            yield f"{width}K {extension.upper()} to cube", "Skysmith", run, None


def imports(folder: Path) -> Rows:
    yield "Enable", "Skysmith", in_blender("enable"), None
    yield "Load our modules, once a session", "Skysmith", in_blender("first_import"), None
    yield "Start a job", "a new worker", in_blender("worker"), None
    yield "Start a job", "a spare worker", in_blender("worker", 1), None
    for extension in ("jpg", "hdr", "exr"):
        latlong = skies.file(folder, "latlong", 2 * SIZE, extension)
        cross = skies.file(folder, "cross_horizontal", SIZE, extension)
        six = skysmith.load(cross).save(folder / f"six.{extension}", "faces", overwrite=True)
        for name, paths in (("lat-long", [latlong]), ("cross", [cross]), ("six faces", six)):
            name = f"Import {name}, {extension.upper()}"
            yield name, "Blender's own load", in_blender("load", *paths), None
            yield name, "Skysmith", in_blender("import_sky", paths[0], "AUTO"), None
            yield (
                name,
                "Skysmith, then Blender's load",
                in_blender("import_sky", paths[0], "AUTO", 1),
                None,
            )
        yield (
            f"Import lat-long as isocube, {extension.upper()}",
            "Skysmith",
            in_blender("import_sky", latlong, "ISOCUBE"),
            None,
        )


def features(folder: Path) -> Rows:
    """The other jobs, on a small sky and a large one, by command and by operator."""
    for size in (SIZE // 4, 2 * SIZE):
        source = skies.file(folder, "latlong", size, "hdr")
        for name, options in FEATURES.items():
            run = job("skysmith", "convert", source, folder / options[0], *options[1:])
            yield f"{name}, {size // 512}K", "command", run, None
        yield (
            f"DDS with mips, {size // 512}K",
            "operator",
            in_blender("export", source, folder / "out.dds"),
            None,
        )
    for size in (256, 1024):
        yield f"Bake a world to {size}", "operator", in_blender("bake", size), None


def operators(folder: Path) -> Rows:
    """The sidebar's buttons, under a sky with a sun."""
    for size in (SIZE // 4, 2 * SIZE):
        source, label = folder / f"sunny-{size}.hdr", f"{size // 512}K"
        if not source.exists():
            sky = skysmith.load(skies.file(folder, "latlong", size, "hdr")).linear()
            sky[0, size // 4 :, size:][: size // 256, : size // 256] = 20_000
            skysmith.Environment("latlong", sky).save(source)
            del sky
        for name in ("extract_sun", "add_ground"):
            yield f"{name}, {label}", "operator", in_blender("operator", name, source), None
        yield f"use_sky with both, {label}", "operator", in_blender("use_sky", source), None
        yield (
            f"export_level, {label}",
            "operator",
            in_blender("export_level", source, "GODOT"),
            None,
        )
    library = folder / "library"
    library.mkdir(exist_ok=True)
    for number in range(20):
        shutil.copy(skies.file(folder, "latlong", SIZE // 2, "hdr"), library / f"sky{number}.hdr")
    yield "Scan a library of 20 2K HDRs", "new", in_blender("scan_library", library), None
    yield "Scan a library of 20 2K HDRs", "cached", in_blender("scan_library", library, 1), None


def renders(_folder: Path) -> Rows:
    """One sample shows the cost of Cycles's importance map."""
    for subject, samples in (("demo", 24), ("ball", 1), ("ball", 64)):
        for texture in ("native", "latlong", "cube", "isocube"):
            run = in_blender("render", texture, subject, samples)
            yield f"Render the {subject}, {samples} samples", texture, run, None


ALL = {
    part.__name__: part
    for part in (files, arrays, batch, sizes, imports, features, operators, renders)
}
