"""Which part and channels of a file hold the picture, among its passes, depth and masks."""

import re
from typing import Any, NamedTuple

DATA_PASS = r"(?i)depth|normal|position|vector|velocity|motion|crypto|albedo|mist|\buv\b|^[npz]$"
BEAUTY = r"(?i)^$|combined|beauty|^rgba?$|^colou?r$|composite|image"


class Choice(NamedTuple):
    part: int
    color: list[int]
    """Three channels, which may be one grey channel three times."""
    alpha: int | None


def choose(source: Any) -> Choice:
    """For an open ImageInput, which is left at the chosen part."""
    if source.format_name() != "openexr":
        count = source.spec().nchannels
        has_alpha = count in (2, 4) or (count > 4 and source.spec().alpha_channel == 3)
        color = [0, 1, 2] if count > 2 else [0, 0, 0]
        return Choice(0, color, color[-1] + 1 if has_alpha else None)
    ranked, part = [], 0
    while source.seek_subimage(part, 0):
        ranked += _layers(source.spec(), part)
        part += 1
    best = min(ranked, key=lambda pair: pair[0])[1]
    source.seek_subimage(best.part, 0)
    source.geterror()  # Seeking past the last part may leave a message.
    return best


def _layers(spec: Any, part: int) -> list[tuple[tuple[bool, ...], Choice]]:
    """Each layer, after its faults in order of weight."""
    layers: dict[str, dict[str, int]] = {}
    for number, name in enumerate(spec.channelnames):
        layer, _, channel = name.rpartition(".")
        channel = {"RED": "R", "GREEN": "G", "BLUE": "B", "ALPHA": "A"}.get(
            channel.upper(), channel
        )
        layers.setdefault(layer, {})[channel.upper()] = number
    ranked: list[tuple[tuple[bool, ...], Choice]] = []
    for layer, channels in layers.items():
        name, numbers = layer or spec.get_string_attribute("name"), list(channels.values())
        is_rgb, is_grey = channels.keys() >= set("RGB"), "Y" in channels and "X" not in channels
        if is_rgb or is_grey:
            color = [channels[letter] for letter in ("RGB" if is_rgb else "YYY")]
        else:
            color = numbers[:3] if len(numbers) > 2 else numbers[:1] * 3
        is_data, is_beauty = (bool(re.search(words, name)) for words in (DATA_PASS, BEAUTY))
        faults = (
            spec.deep,
            not (is_rgb or is_grey),
            is_data,
            not is_rgb,
            not is_beauty,
            bool(layer),
        )
        ranked.append((faults, Choice(part, color, channels.get("A"))))
    return ranked
