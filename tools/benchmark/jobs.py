"""What the measured Python processes run. Each imports only what its tool needs."""

import json
import os
import runpy
import sys
import time
from pathlib import Path

SIZE = 2048


def _skysmith() -> object:
    runpy.run_path(str(Path(__file__).parents[2] / "tests" / "conftest.py"))
    return sys.modules["skysmith"]


def skysmith(*arguments: str) -> None:
    _skysmith()
    _command(arguments)


def _command(arguments: tuple[str, ...]) -> None:
    from skysmith.core.cli import main

    sys.exit(main([*arguments, "--overwrite"]))


def at_zip_level(level: str, *arguments: str) -> None:
    """Our command, compressing EXR as hard as a peer does."""
    _skysmith()
    from skysmith.core.formats.writer import FORMATS

    FORMATS[".exr"] = FORMATS[".exr"]._replace(compression=f"zip:{level}")
    _command(arguments)


def api(source: str, target: str, reading: str, writing: str) -> None:
    """`load` and `save` in a script that has the library loaded. Keywords are JSON."""
    load = _skysmith().load
    start = time.perf_counter()
    load(source, **json.loads(reading)).save(target, overwrite=True, **json.loads(writing))
    print("Seconds:", time.perf_counter() - start)


def codec(source: str, result: str, compression: str) -> None:
    """OpenImageIO alone: it starts, decodes the source, and encodes what we made of it."""
    start = time.perf_counter()
    import OpenImageIO as oiio

    def read(path: str) -> tuple[object, object]:
        file = oiio.ImageInput.open(path)
        return file.spec(), file.read_image(file.spec().format)

    read(source)
    seconds = time.perf_counter() - start
    spec, pixels = read(result)
    spec = oiio.ImageSpec(spec.width, spec.height, spec.nchannels, spec.format)
    spec["compression"] = compression
    start = time.perf_counter()
    output = oiio.ImageOutput.create(result)
    is_written = output.open(result, spec) and output.write_image(pixels) and output.close()
    assert is_written, output.geterror()
    print("Seconds:", seconds + time.perf_counter() - start)


def py360convert(direction: str, *paths: str) -> None:
    """Pairs of input and output. It keeps its maps from one file to the next."""
    os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
    import cv2
    import py360convert

    for source, target in zip(paths[::2], paths[1::2], strict=True):
        pixels = cv2.imread(source, cv2.IMREAD_UNCHANGED)
        if direction == "cube":
            pixels = py360convert.e2c(pixels, SIZE, cube_format="horizon")
        else:
            pixels = py360convert.c2e(pixels, 2 * SIZE, 4 * SIZE, cube_format="horizon")
        # Its defaults are ours: JPEG at 95 with 4:2:0 chroma, and EXR as float with ZIP.
        cv2.imwrite(target, pixels)


def array(tool: str, direction: str, source: str, target: str) -> None:
    """One call on float32 pixels. Cubes are strips in py360convert's order."""
    import numpy as np

    pixels = np.load(source)
    if tool == "py360convert":
        import py360convert

        start = time.perf_counter()
        if direction == "cube":
            result = [py360convert.e2c(pixels, SIZE, cube_format="horizon")]
        else:
            result = [py360convert.c2e(pixels, 2 * SIZE, 4 * SIZE, cube_format="horizon")]
    elif tool == "skylibs":
        from envmap import EnvironmentMap

        start = time.perf_counter()
        result = [EnvironmentMap(pixels, "latlong").convertTo("cube", 4 * SIZE).data]
    else:
        environment = _skysmith().Environment
        faces = (
            [pixels]
            if direction != "latlong"
            else [np.hsplit(pixels, 6)[n] for n in (1, 3, 4, 5, 0, 2)]
        )
        start = time.perf_counter()
        result = (
            environment("latlong" if len(faces) == 1 else "cube", faces).convert(direction).faces
        )
    print("Seconds:", time.perf_counter() - start)
    # Every eighth texel is enough to judge by, and adds nothing to the peak.
    np.save(target, [part[4::8, 4::8] for part in result])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
