"""The options that several commands share, and the keywords that they become."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..export import CONTENTS, TARGETS
from ..formats.sanitize import ENCODINGS
from ..formats.writer import DEPTHS
from ..layouts import CONVENTIONS, LAYOUTS
from ..projections import PROJECTIONS


def _one_of(choices: Any, what: str) -> dict[str, Any]:
    return {
        "choices": list(choices),
        "type": str.lower,
        "metavar": "NAME",
        "help": f"{what}: %(choices)s",
    }


READING: dict[str, tuple[str, dict[str, Any]]] = {
    "layout": ("--from", _one_of(LAYOUTS, "its layout")),
    "convention": ("--from-convention", _one_of(CONVENTIONS, "its order of faces")),
    "projection": ("--from-projection", _one_of(PROJECTIONS, "its map")),
    "fov": (
        "--from-fov",
        {"type": float, "metavar": "DEGREES", "help": "its lens's field of view"},
    ),
    "faces": (
        "--faces",
        {"metavar": "TEXT", "help": "the face in each cell, as in 'R L U1 Dm F B'"},
    ),
    "crop": (
        "--crop",
        {
            "type": float,
            "nargs": 4,
            "metavar": ("LEFT", "TOP", "RIGHT", "BOTTOM"),
            "help": "the part that holds the map, as fractions",
        },
    ),
    "mirror": ("--mirror", {"action": "store_true", "help": "exchange left and right"}),
    "colorspace": ("--colorspace", _one_of(ENCODINGS, "its colour space")),
}
WRITING: dict[str, tuple[str, dict[str, Any]]] = {
    "layout": ("--to", _one_of(TARGETS, "the layout")),
    "convention": ("--convention", _one_of(CONVENTIONS, "the engine's names, order and turns")),
    "projection": ("--projection", _one_of(PROJECTIONS, "the map")),
    "size": (
        "--size",
        {"type": int, "metavar": "N", "help": "one face's edge, or a lat-long's height"},
    ),
    "fov": ("--fov", {"type": float, "metavar": "DEGREES", "help": "a lens's field of view"}),
    "rotation": (
        "--rotation",
        {
            "type": float,
            "metavar": "DEGREES",
            "help": "turn the sky anticlockwise, seen from above",
        },
    ),
    "exposure": ("--exposure", {"type": float, "metavar": "STOPS", "help": "brighten the sky"}),
    "depth": ("--depth", _one_of(DEPTHS, "the type of each channel")),
    "content": ("--content", _one_of(CONTENTS, "the sky, or its light for an engine")),
    "overwrite": ("--overwrite", {"action": "store_true", "help": "replace files that exist"}),
}


def add_reading(parser: ArgumentParser) -> None:
    _add(parser, "the input (detected unless given)", READING)


def add_writing(parser: ArgumentParser) -> None:
    _add(parser, "the output", WRITING)


def keywords(options: Namespace, table: dict[str, tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    given = {key: getattr(options, flag[2:].replace("-", "_")) for key, (flag, _) in table.items()}
    return {key: value for key, value in given.items() if value is not None}


def _add(parser: ArgumentParser, title: str, table: dict[str, tuple[str, dict[str, Any]]]) -> None:
    group = parser.add_argument_group(title)
    for flag, settings in table.values():
        group.add_argument(flag, **settings)
