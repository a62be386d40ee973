"""The one exception and the one warning that users are meant to see."""

from collections.abc import Collection


class SkysmithError(Exception):
    """A fault that a user can cause. The message says what to do about it."""


class SkysmithWarning(UserWarning):
    """A sky was read, but detection is unsure of it, or some of its pixels were made up."""


def choose(kind: str, word: str, choices: Collection[str]) -> str:
    """The choice that a user's word means, in any letter case."""
    choice = str(word).lower().replace("-", "_")
    if choice not in choices:
        raise SkysmithError(f"There is no {kind} {word!r}. Choose from: {', '.join(choices)}.")
    return choice
