"""The benchmark's tables."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import skies
from jobs import SIZE
from running import Run, in_blender, job, lock_share, measure

import skysmith
from skysmith.core.cli.options import READING, WRITING
from skysmith.core.formats import reader

Rows = Iterator[tuple[str, str, Run, float | str | None]]
"""The job, the tool, its run, and its error or a note."""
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
CUBE = {"layout": "cube"}
# Each one's source among `skies.variants`, its output, and the keywords of `load` and `save`.
OPTIONS = {
    "Plain cross": ("plain", "out.jpg", {}, CUBE),
    "Pitch and roll": ("plain", "out.jpg", {}, CUBE | {"pitch": 10, "roll": 5}),
    "Nearest": ("plain", "out.jpg", {}, CUBE | {"filter": "nearest"}),
    "Dual fisheye": ("camera", "out.jpg", {"layout": "dual_fisheye", "fov": 195}, CUBE),
    "Alpha": ("alpha", "out.png", {}, CUBE),
    "Opaque RGBA EXR": ("opaque", "out.exr", {}, CUBE),
    "BC6H": ("sun", "out.dds", {}, {"depth": "bc6h"}),
    "RGB9E5 for Bevy": ("sun", "out.ktx2", {}, {"convention": "bevy", "depth": "rgb9e5"}),
    "VTF": ("sun", "out.vtf", {}, {}),
    "Babylon": ("sun", "out.env", {}, {}),
}
FFMPEG = ("ffmpeg", "-v", "error", "-y")
# The nearest to our own quality. Debian 12's ffmpeg writes no HDR.
FFMPEG_OUTPUT = {"jpg": ("-q:v", 2), "exr": ("-compression", "zip16", "-format", "float")}
# Neither peer has a choice of level, so ours is set to theirs.
EXRENVMAP_LEVEL, FFMPEG_LEVEL = 4, 6


def files(folder: Path) -> Rows:
    for extension in ("jpg", "hdr"):
        out = folder / f"out.{extension}"
        for way, (layout, size, target, v360) in WAYS.items():
            name = f"{extension.upper()} to {way}"
            source = skies.file(folder, layout, size, extension)
            run = job("skysmith", "convert", source, out, "--to", target)
            yield name, "Skysmith", run, _judged(out, target)
            if extension in FFMPEG_OUTPUT:
                run = measure(*FFMPEG, "-i", source, "-vf", v360, *FFMPEG_OUTPUT[extension], out)
                yield name, "ffmpeg", run, _judged(out, target)
            convention = "py360convert" if way == "latlong" else "gl"
            own = skies.file(folder, layout, size, extension, convention)
            run = job("py360convert", way, own, out)
            yield name, "py360convert", run, _judged(out, target, "py360convert")


def exr(folder: Path) -> Rows:
    out = folder / "out.exr"

    def ours(name: str, source: Path, target: str, levels: tuple[int, ...]) -> Rows:
        for level in levels:
            run = job("at_zip_level", level, "convert", source, out, "--to", target)
            yield name, f"Skysmith, ZIP {level}", run, _judged(out, target)

    for way, (layout, size, target, _) in WAYS.items():
        name, source = f"Half EXR to {way}", skies.file(folder, layout, size, "exr", is_half=True)
        yield from ours(name, source, target, (1, EXRENVMAP_LEVEL))
        flat = ("strip_vertical", "latlong")[:: 1 if way == "latlong" else -1]
        own = skies.file(folder, flat[0], size, "exr", "openexr", is_half=True)
        shape = ("-c", "-w", SIZE) if way == "cube" else ("-l", "-w", 4 * SIZE)
        run = measure("exrenvmap", *shape, "-f", 0, 1, "-z", "zip", own, out)
        yield name, f"exrenvmap, ZIP {EXRENVMAP_LEVEL}", run, _judged(out, flat[1], "openexr")
    name, (layout, size, target, v360) = "Float EXR to cube", WAYS["cube"]
    source = skies.file(folder, layout, size, "exr")
    yield from ours(name, source, target, (1, FFMPEG_LEVEL))
    run = measure(*FFMPEG, "-i", source, "-vf", v360, *FFMPEG_OUTPUT["exr"], out)
    yield name, f"ffmpeg, ZIP {FFMPEG_LEVEL}", run, _judged(out, target)


def _judged(path: Path, layout: str, convention: str = "gl") -> str:
    error = skies.error_of_file(path, layout, convention)
    return f"{error:.1e}, file {path.stat().st_size / 1e6:.3g} MB"


def codecs(folder: Path) -> Rows:
    """Conversions whose time is mostly the codec's, beside the codec alone."""
    jpeg = skies.file(folder, "latlong", 2 * SIZE, "jpg")
    half = skies.file(folder, "latlong", 2 * SIZE, "exr", is_half=True)
    cube = skies.file(folder, "strip_vertical", SIZE, "exr", "openexr", is_half=True)
    for name, source, out, compression, *options in (
        ("JPEG to a TIFF cross", jpeg, "out.tif", "lzw", "--to", "cube"),
        ("Half EXR to a float TIFF cross", half, "out.tif", "zip", "--to", "cube", "--depth=float"),
        ("Half EXR to an OpenEXR cube", half, "out.exr", "zip:1", "--convention", "openexr"),
        ("An OpenEXR cube to half EXR", cube, "out.exr", "zip:1", "--to", "latlong"),
    ):
        yield name, "Skysmith", job("skysmith", "convert", source, folder / out, *options), None
        yield name, "OpenImageIO alone", job("codec", source, folder / out, compression), None


def memory(folder: Path) -> Rows:
    """A float cross, read and written. SKYSMITH_CUBE=8192 takes some minutes and 12 GB of disk."""
    size = int(os.environ.get("SKYSMITH_CUBE", 3072))
    source, pixels = skies.file(folder, "cross_horizontal", size, "exr"), 6 * size**2 * 12 / 1e6
    for name, out, *options in (
        ("a strip", "out.exr", "--to", STRIP),
        ("a half lat-long", "out.exr", "--to", "latlong", "--depth", "half"),
        ("DDS with mips", "out.dds"),
    ):
        run = job("skysmith", "convert", source, folder / out, *options)
        (folder / out).unlink()
        note = f"{run.megabytes / pixels:.2f} times its faces' {pixels:.0f} MB"
        yield f"A {size} float cube to {name}", "Skysmith", run, note


def lock(folder: Path) -> Rows:
    """What more cores cannot share. Loading the modules, the first row, is part of the others."""
    commands = {"Start and stop": ["convert", "--help"]}
    for extension in ("jpg", "hdr", "exr"):
        source = skies.file(folder, "latlong", 2 * SIZE, extension, is_half=extension == "exr")
        out = folder / f"out.{extension}"
        commands[f"{extension.upper()} to cube"] = ["convert", source, out, "--to", STRIP]
    for name, command in commands.items():
        run, share = job("skysmith", *command), lock_share(folder, "skysmith", *command)
        yield name, "Skysmith", run, f"{share:.0%} holds the lock"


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
    run = job("skysmith", "convert", *sources, many / "out", "--to", STRIP)
    yield name, "Skysmith", run, "the peak is that of each core's process"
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
    yield "A session's first import, 1K", "Skysmith", in_blender("first_import"), None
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


def options(folder: Path) -> Rows:
    """Each option that has code of its own, on sizes that are no powers of two."""
    for size in (500, 3000):
        sources = skies.variants(folder, size)
        for name, (kind, out, reading, writing) in OPTIONS.items():
            paths, name = (sources[kind], folder / out), f"{name}, {2 * size} wide"
            flags = [f"{READING[key][0]}={value}" for key, value in reading.items()]
            flags += [f"{WRITING[key][0]}={value}" for key, value in writing.items()]
            yield name, "command", job("skysmith", "convert", *paths, *flags, runs=1), None
            run = job("api", *paths, json.dumps(reading), json.dumps(writing), runs=1)
            yield name, "API", run, None


def renders(_folder: Path) -> Rows:
    """One sample shows the cost of Cycles's importance map."""
    for subject, samples in (("demo", 24), ("ball", 1), ("ball", 64)):
        for texture in ("native", "latlong", "cube", "isocube"):
            run = in_blender("render", texture, subject, samples)
            yield f"Render the {subject}, {samples} samples", texture, run, None


ALL = {
    part.__name__: part
    for part in (
        files,
        exr,
        codecs,
        arrays,
        batch,
        memory,
        lock,
        options,
        sizes,
        imports,
        features,
        operators,
        renders,
    )
}
