"""What detection gives."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..layouts import LayoutSpec


@dataclass(frozen=True)
class Detection:
    spec: LayoutSpec
    confidence: float = field(default=1, compare=False)
    reasons: tuple[str, ...] = field(default=(), compare=False)
    alternatives: tuple["Detection", ...] = field(default=(), compare=False, repr=False)
    """The runners-up, likeliest first."""

    @property
    def is_sure(self) -> bool:
        return self.confidence > 0.5

    if not TYPE_CHECKING:  # Or mypy would accept any attribute.

        def __getattr__(self, name: str) -> object:
            """Scripts write `found.layout` for `found.spec.layout`."""
            return getattr(object.__getattribute__(self, "spec"), name)
