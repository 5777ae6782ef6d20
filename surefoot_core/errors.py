"""The one exception that users see."""

from collections.abc import Iterable


class SurefootError(Exception):
    """A failure whose message names the cause and the remedy."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> SurefootError:
    """The error for a name that is not among `choices`."""
    return SurefootError(f"unknown {kind} {str(name)!r}; choose from: {', '.join(choices) or '(none)'}")
