"""The colour controls as formulas, which become both shader nodes and the Sun light's drivers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...shader import trace

LUMINANCE = (0.2126, 0.7152, 0.0722)
# Logarithms of gains, which leave the luminance of grey nearly as it is.
WARMTH = (0.5, -0.078, -0.7)
TINT = (0.3, -0.119, 0.3)
MIDDLE_GRAY = 0.18
HIGHLIGHTS = 16
"""Above this many times middle grey, contrast is a plain gain. Or a sun would run away."""
EXPRESSIONS = {
    "ADD": "({}+{})",
    "SUBTRACT": "({}-{})",
    "MULTIPLY": "{}*{}",
    "MULTIPLY_ADD": "({}*{}+{})",
    "MAXIMUM": "max({},{})",
    "EXPONENT": "exp({})",
    "POWER": "pow({},{})",
}


def graded(r: Any, g: Any, b: Any, warmth: Any, tint: Any, saturation: Any, contrast: Any) -> Any:
    level = np.minimum(np.maximum(_gray(r, g, b) * (1 / MIDDLE_GRAY), 1e-6), HIGHLIGHTS)
    gain = level ** (contrast - 1)
    return [channel * gain for channel in balanced(r, g, b, warmth, tint, saturation)]


def balanced(r: Any, g: Any, b: Any, warmth: Any, tint: Any, saturation: Any) -> list[Any]:
    gray = _gray(r, g, b) * (1 - saturation)
    return [
        np.maximum(channel * saturation + gray, 0) * np.exp(warmth * warm + tint * pink)
        for channel, warm, pink in zip((r, g, b), WARMTH, TINT, strict=True)
    ]


def highlight_gain(contrast: Any) -> list[Any]:
    return [HIGHLIGHTS ** (contrast - 1)]


def _gray(r: Any, g: Any, b: Any) -> Any:
    return r * LUMINANCE[0] + g * LUMINANCE[1] + b * LUMINANCE[2]


def expressions(formula: Callable[..., Sequence[Any]], variables: Sequence[str]) -> list[str]:
    """A formula in the simple expressions that drivers evaluate with scripts off."""
    return trace.evaluate(formula, variables, lambda step, *parts: EXPRESSIONS[step].format(*parts))
