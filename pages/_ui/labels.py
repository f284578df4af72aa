"""Errors in a page's words. The core names keys and options; a page has labels."""

import re
from collections.abc import Mapping

from dss_core.display.phrases import sentence
from dss_core.errors import InputError

# The fields that several pages have, and that errors from reading a file speak of.
HEIGHT, FACTOR = "Height (m)", "Factor to built-in units"
_EVERYWHERE = {"height_m": HEIGHT, "to_built_in": FACTOR}
_KEY_IN_BRACKETS = re.compile(r" \((?:--[a-z-]+|to_built_in)\)")


def in_page_words(error: InputError, labels: Mapping[str, str] = {}) -> str:
    """`labels` are by the error's `field`. A message may open with that field's key."""
    text, field = _KEY_IN_BRACKETS.sub("", str(error)), error.field or ""
    if (label := {**_EVERYWHERE, **labels}.get(field)) is None:
        return text
    parts = field.split(".")  # as in neighbours.separation_m.sd
    endings = [".".join(parts[start:]) for start in range(len(parts))]
    for key in (*endings, sentence(field.replace("_", " "))):
        if text.startswith(f"{key} "):
            return f"“{label}”{text.removeprefix(key)}"
    return f"“{label}”: {text}"


def marks(error: InputError, labels: Mapping[str, str]) -> list[str | None]:
    """For the `error` property of each of these fields."""
    return [in_page_words(error, labels) if name == error.field else None for name in labels]
