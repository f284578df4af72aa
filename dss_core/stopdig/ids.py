"""Matching anomalies' IDs, after a spreadsheet has had its way with them."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np

from dss_core.arrays import Ints

_SEVERAL = -1
_DECIMAL = re.compile(r"\d{1,15}([.,]\d{1,15})?", re.A)


def id_key(text: str) -> str:
    """An ID without its case or leading zeros: 0042, 42 and 42.0 agree.

    Validation samples are drawn from this, so it can never change.
    """
    key = unicodedata.normalize("NFKC", text).casefold().removeprefix("'")
    digits = key.removesuffix(".0")
    return digits.lstrip("0") or "0" if digits.isdigit() else key


def _as_saved(text: str) -> str:
    """What a spreadsheet makes of an ID that looks like a number: 007 is 7, and 1.10 is 1.1."""
    if not _DECIMAL.fullmatch(text):
        return text
    return f"{Decimal(text.replace(',', '.')).normalize():f}"


class IdIndex:
    """The IDs of one list, to be looked up by any number of other files."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids
        self._exact = {name: place for place, name in enumerate(ids)}

    def places_of(self, names: Sequence[str]) -> Ints:
        """Where each name stands among the IDs, or -1 if it matches none or could match several.

        Beside an ID 1.10, the name 1.1 could be either, unless its file shows that it keeps such
        IDs as they are, or the name is marked as text by a leading apostrophe.
        """
        places = np.array([self._exact.get(name, -1) for name in names], np.int64)
        for i in np.flatnonzero(places < 0).tolist():
            places[i] = self._exact.get(names[i].removeprefix("'"), -1)
            if places[i] < 0:
                places[i] = self._alike.get(_key_of_name(names[i]), -1)
        keeps_zeros = any(_has_spare_zeros(name) and not name.endswith(".0") for name in names)
        if not keeps_zeros and self._confusable:
            places[[name in self._confusable for name in names]] = _SEVERAL
        return places

    def holds(self, name: str) -> bool:
        return name in self._exact

    def namesakes(self, name: str) -> list[str]:
        """The IDs that a spreadsheet would save as this name."""
        return [each for each in self._ids if id_key(_as_saved(each)) == _key_of_name(name)]

    @cached_property
    def _alike(self) -> dict[str, int]:
        alike: dict[str, int] = {}
        for place, name in enumerate(self._ids):
            key = id_key(_as_saved(name))
            alike[key] = _SEVERAL if key in alike else place
        return alike

    @cached_property
    def _confusable(self) -> set[str]:
        """The IDs into which a spreadsheet would turn some other ID."""
        numbers = filter(_DECIMAL.fullmatch, self._ids)
        return {_as_saved(name) for name in numbers if _has_spare_zeros(name)} & self._exact.keys()


def _has_spare_zeros(name: str) -> bool:
    could_have = name.startswith("0") or name.endswith("0")
    return could_have and _as_saved(name) != name.replace(",", ".")


def _key_of_name(name: str) -> str:
    """A name keeps its trailing zeros, or 1,000 would match the ID 1."""
    return id_key(name.replace(",", ".") if _DECIMAL.fullmatch(name) else name)
