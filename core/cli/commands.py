"""The commands that need no Blender."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..detection import Detection
from ..errors import SkysmithError
from ..export import batch
from ..importing import loading
from .options import READING, WRITING, add_reading, add_writing, as_flags, keywords
from .terminal import complain, say


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("detect", help="say how sky images are laid out")
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_reading(parser)
    parser.set_defaults(run=detect)

    parser = commands.add_parser("convert", help="write skies as other maps and layouts")
    parser.add_argument(
        "inputs", nargs="+", metavar="IN", help="an image, one face of a set, or a folder"
    )
    parser.add_argument(
        "output", metavar="OUT", help="a file; for many skies, a folder or a name with {name} in it"
    )
    add_reading(parser)
    add_writing(parser)
    parser.set_defaults(run=convert)

    parser = commands.add_parser("compare", help="compare the maps by area, stretch and speed")
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="also by round-trip error on this sky"
    )
    add_reading(parser)
    parser.set_defaults(run=compare)


def detect(options: Namespace) -> bool:
    has_failed = False
    for file in options.files:
        try:
            found = loading.detect(file, **keywords(options, READING))
        except SkysmithError as error:
            complain(error)
            has_failed = True
            continue
        say(json.dumps({"file": file} | _record(found)) if options.json else _account(file, found))
    return has_failed


def convert(options: Namespace) -> bool:
    has_failed = False
    reading, writing = keywords(options, READING), keywords(options, WRITING)
    for outcome in batch.convert(options.inputs, options.output, reading, **writing):
        if outcome.error:
            complain(outcome.error)
            has_failed = True
        for warning in outcome.detection.warnings(as_flags) if outcome.detection else ():
            complain(f"{outcome.source}: {warning}")
        for warning in outcome.written.warnings:
            complain(f"{outcome.source}: {warning}")
        for path in outcome.written:
            say(str(path))
    return has_failed


def compare(options: Namespace) -> None:
    from .. import compare

    sky = (
        loading.load_map(Path(options.file), **keywords(options, READING)) if options.file else None
    )
    say(compare.table(compare.compare(sky)))


def _record(found: Detection) -> dict[str, Any]:
    alternatives = [_record(other) for other in found.alternatives]
    return found.spec.options | {
        "confidence": found.confidence,
        "is_sure": found.is_sure,
        "flags": as_flags(found.spec.selection),
        "reasons": found.reasons,
        "notes": found.notes,
        "alternatives": alternatives,
    }


def _account(file: str, found: Detection) -> str:
    spec = found.spec
    names = f"layout {spec.layout}, convention {spec.convention}, projection {spec.projection}"
    lines = [f"{file}: {found.verdict}", names, *found.reasons, *found.notes]
    if not found.is_sure:
        lines.append(f"To choose it: {as_flags(spec.selection)}")
    lines += [
        f"Or: {other.spec.label} ({other.confidence:.0%}): {as_flags(other.spec.selection)}"
        for other in found.choices[1:]
    ]
    return "\n  ".join(lines)
