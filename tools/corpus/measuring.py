"""Runs detection's measurements on each example, and marks the candidates that are right."""

import hashlib
import pickle
import zlib
from collections.abc import Iterator
from itertools import groupby
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import damage
import examples
import non_skies
import numpy as np
import sources
from examples import Example
from runtimes import CACHE

from skysmith.core import detection
from skysmith.core.arrays import Array
from skysmith.core.detection import arrangements, cubes, shapes
from skysmith.core.detection.candidate import Candidate, Subject
from skysmith.core.formats.image import Image
from skysmith.core.layouts import LAYOUTS, LayoutSpec


class Case(NamedTuple):
    row: str
    """Its line in the table; empty if it is no sky."""
    group: str
    name: str
    candidates: list[Candidate]
    is_right: Array
    is_certain_sky: bool
    """Names or a container say that it is one, so it is never refused."""


def cases() -> list[Case]:
    """Kept until the code that makes them changes."""
    folders = (Path(detection.__file__).parent, Path(__file__).parent)
    skipped = ("__main__", "__init__", "fitting", "scoring", "model", "names", "metadata", "result")
    files = [
        path for one in folders for path in sorted(one.glob("*.py")) if path.stem not in skipped
    ]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    cached = CACHE / "corpus" / f"cases-{digest[:8]}.pickle"
    if not cached.exists():
        runs = [list(run) for _, run in groupby(sources.gather(), lambda one: one.group)]
        found = []
        with Pool() as pool:
            for number, some in enumerate(pool.imap(_measure_all, runs), 1):
                print(f"\r{number} of {len(runs)} sources", end="", flush=True)
                found += some
        print()
        cached.write_bytes(pickle.dumps(found))
    return pickle.loads(cached.read_bytes())


def _measure_all(run: list[sources.Source]) -> list[Case]:
    return [measure(source, example) for source, example in cut(run)]


def cut(gathered: list[sources.Source]) -> Iterator[tuple[sources.Source, Example]]:
    earlier: list[Array] = []
    for source in gathered:
        random, content = np.random.default_rng(zlib.crc32(source.name.encode())), source.load()
        for _ in range(source.count):
            if source.kind == "other":
                example = non_skies.of_other(random, content, earlier)
                earlier = [*earlier[-11:], content]
            elif source.kind == "ramp":
                example = Example("", [content], None)
            elif source.kind == "band":
                example = examples.of_band(random, content)
            elif source.kind == "clouds":
                example = examples.of_clouds(random, content)
            elif source.kind == "square":
                example = examples.of_square(random, content)
            elif source.kind == "matcap":
                example = examples.of_matcap(random, content)
            else:
                example = examples.of_sphere(random, content, source.kind)
            example.pictures = [damage.saved(random, picture) for picture in example.pictures]
            yield source, example


def measure(source: sources.Source, example: Example) -> Case:
    images, truth = [Image(pixels, "srgb") for pixels in example.pictures], example.truth
    if example.missing is not None:
        images[example.missing] = Image(np.zeros((1, 1, 3), np.uint8), "srgb")
    if len(images) == 6 or (truth and truth.layout == "cubemap"):
        found = cubes.candidates(
            Subject(images),
            LAYOUTS["faces" if len(images) == 6 else "cubemap"],
            example.expected,
            is_named=example.is_named,
            missing=example.missing,
        )
    else:
        found = shapes.candidates(images[0])
    subject = truth and Subject(images, truth.crop)
    marks = np.array([bool(truth) and is_right(one.spec, truth, subject) for one in found], bool)
    return Case(example.row, source.group, source.name, found, marks, example.is_named)


def is_right(spec: LayoutSpec, truth: LayoutSpec, subject: Subject) -> bool:
    """Whether it gives the true picture, at any heading."""
    if spec.layout != truth.layout or abs(np.subtract(spec.crop, truth.crop)).max() > 0.025:
        return False
    if truth.lenses:
        return (
            abs(spec.fov - truth.fov) < 6
            and spec.lenses[3:5] == truth.lenses[3:5]
            and abs((spec.lenses[8] + spec.lenses[3] + 180) % 360 - 180) < 5
        )
    if not truth.faces:
        return spec.fov == truth.fov and abs(np.subtract(spec.span, truth.span)).max() < 0.03
    cells = subject.thumbnails(LAYOUTS[truth.layout], 16, 6)
    seen, true = (arrangements.upright(cells, one.arrangement) for one in (spec, truth))
    return arrangements.difference(seen, arrangements.headings(true)) < arrangements.ALIKE
