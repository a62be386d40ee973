"""What detection gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..layouts import LayoutSpec

WORTH_A_LOOK = 0.03
MOST_CHOICES = 4


def as_keywords(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


@dataclass(frozen=True)
class Detection:
    spec: LayoutSpec
    confidence: float = field(default=1, compare=False)
    reasons: tuple[str, ...] = field(default=(), compare=False)
    alternatives: tuple["Detection", ...] = field(default=(), compare=False, repr=False)
    """The runners-up, likeliest first."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """What was done to the pixels, beyond laying them out."""
    is_a_sky: bool = field(default=True, compare=False, repr=False)
    """Whether any reading is likely, however unsure the choice among them."""

    @property
    def is_sure(self) -> bool:
        return self.confidence >= 0.5

    @property
    def verdict(self) -> str:
        share = f"{self.confidence:.0%}"
        return f"{self.spec.label} ({f'{share} sure' if self.is_sure else f'unsure, {share}'})"

    @property
    def choices(self) -> tuple["Detection", ...]:
        """Itself, and the runners-up that are worth a look."""
        least = WORTH_A_LOOK if self.is_sure else 0
        return (self, *(one for one in self.alternatives if one.confidence >= least))[:MOST_CHOICES]

    def warnings(self, spell: Callable[[dict[str, Any]], str] = as_keywords) -> list[str]:
        """What the user must be told. `spell` writes the options that select a reading."""
        if self.is_sure:
            return list(self.notes)
        lines = [
            f"{one.spec.label} ({one.confidence:.0%}): {spell(one.spec.selection)}"
            for one in self.choices
        ]
        return [
            "\n  ".join(["The layout is unsure, and the first of these was taken:", *lines]),
            *self.notes,
        ]

    if not TYPE_CHECKING:  # Or mypy would accept any attribute.

        def __getattr__(self, name: str) -> object:
            """Scripts write `found.layout` for `found.spec.layout`."""
            return getattr(object.__getattribute__(self, "spec"), name)
