"""The error that bad input raises, and the checks that several packages share."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and is fit to show a user."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


def check_confidence(confidence: float) -> None:
    if not 0.5 <= confidence <= 0.999:
        raise InputError(
            f"Confidence is {confidence:g} ({confidence * 100:g}%); it must lie from 0.5 (50%) "
            "to 0.999 (99.9%).",
            field="confidence",
        )


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(
            f"{name} is {value:g}; it must lie from {low:,g} to {high:,.10g}.", field=name
        )


def check_said(what: str, text: str, most: int = 1000) -> None:
    """For a reason that goes on the record."""
    if not 0 < len(text.strip()) <= most:
        raise InputError(f"{what} needs 1 to {most:,} characters.")


def look_up(field: str, name: str, options: Mapping[str, T]) -> T:
    """Find a name however it is spaced or capitalised: '37 MM' finds '37mm'."""
    for key, option in options.items():
        if "".join(key.casefold().split()) == "".join(name.casefold().split()):
            return option
    raise InputError(
        f"{field} is '{name}'; use {name_some([*options], 30).replace(' and ', ' or ')}.",
        field=field,
    )


def name_all(items: Sequence[object]) -> str:
    """For items of which none may be hidden, such as dropped TOI."""
    return name_some(items, len(items))


def name_some(items: Sequence[object], most: int = 5) -> str:
    """List the first few items for a message: '3, 8 and 12', or '1, 2, 3 and 40 more'."""
    names = [str(item) for item in items[:most]]
    if len(items) > most:
        names.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
