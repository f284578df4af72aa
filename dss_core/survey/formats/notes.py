"""What soundings say of themselves: HDF5 attributes, or lines above a CSV file's header."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import isclose

import numpy as np
from numpy.typing import ArrayLike

from dss_core.errors import InputError, name_some
from dss_core.tables.numbers import METRES_IN
from dss_core.tables.reading import plain

_UNIT = "|".join(METRES_IN)
_HEIGHT = "height|hgt|ht|standoff|liftoff|clearance|altitude|agl"
_OF_THE_SENSOR = "sensor|instrument|array|platform|cart|coils?|survey|nominal|base|of|the|at"
# These match a key that has been run together, as 'Sensor height (cm)' is to 'sensorheightcm'.
_SENSOR_HEIGHT = re.compile(
    rf"(?:{_OF_THE_SENSOR}|ground)*(?:{_HEIGHT})s?(?:{_OF_THE_SENSOR}|above|ground|level|agl)*"
    rf"(?:(?:in)?(?P<unit>{_UNIT}))?"
)
_SOME_HEIGHT = re.compile(r".*(height|hgt|standoff|liftoff|aboveground).*|(sensor)?[hz]c?m?")
_ELEVATION = re.compile(r".*elev.*")
_SENSOR_NAMES = ("sensor", "sensor(name|type|model)", "(instrument|system)(name|type|model)?")
_DUMMY = re.compile(r"(fill|missing|nodata|dummy|null)(value)?")
_TIME_UNIT = re.compile(r"(time|gate)(ms|s)?units?")
_OTHER = re.compile("|".join([*_SENSOR_NAMES, "tobuiltin", "synthetic"]))
_QUANTITY = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*([a-z]*)\.?", re.I)
_HIGHEST_M = 2  # that a sensor can stand
_MOST_VALUES = 5  # kept of one note; two are enough to show that it has no single value


def is_note(key: str) -> bool:
    """Whether a name is one that bears on how the soundings are read."""
    patterns = (_SENSOR_HEIGHT, _SOME_HEIGHT, _ELEVATION, _DUMMY, _TIME_UNIT, _OTHER)
    joined = _joined(key)
    return any(p.fullmatch(name) for p in patterns for name in (joined, _without_units(joined)))


@dataclass
class Notes:
    """Each note's key as it was written, and its distinct values as text."""

    name: str  # of the file
    values: dict[str, list[str]] = field(default_factory=dict)

    def add(self, key: str, value: ArrayLike) -> None:
        """A value may be a number, text or bytes, alone or in an array of any shape."""
        if is_note(key):
            texts = [*self.values.get(key, []), *filter(None, as_texts(value))]
            self.values[key] = [*dict.fromkeys(texts)][:_MOST_VALUES]

    def sensor(self) -> str | None:
        return next(filter(None, map(self._only, _SENSOR_NAMES)), None)

    def synthetic(self) -> bool:
        return (self._only("synthetic") or "").lower() in ("true", "1", "1.0", "yes")

    def time_unit(self) -> str | None:
        return self._only(_TIME_UNIT)

    def dummies(self) -> list[float]:
        """The values that the file declares to mean "no data"."""
        return [found[0] for _, text in self._under(_DUMMY) if (found := _quantity(text))]

    def to_built_in(self) -> float | None:
        if (text := self._only("tobuiltin")) is None:
            return None
        if not (found := _quantity(text)) or found[1]:
            raise InputError(
                f"{self.name} gives to_built_in as '{text[:40]}', which is not a number.",
                field="to_built_in",
            )
        return found[0]

    def height(self) -> tuple[float, str] | None:
        """The sensor's height in metres, and the key that gave it. Any doubt is refused."""
        stated = [(self._metres(key, text), key) for key, text in self._under(_SENSOR_HEIGHT)]
        if not stated:
            self._refuse_other_heights()
            return None
        if not all(isclose(metres, stated[0][0], abs_tol=5e-4) for metres, _ in stated):
            heights = name_some([f"{metres:g} m ('{key}')" for metres, key in stated])
            raise self._unclear_height(f"gives more than one height: {heights}")
        return stated[0]

    def _metres(self, key: str, text: str) -> float:
        """The unit may stand in the key, after the number, or in a note such as 'height_units'."""
        number, unit_in_value = _quantity(text) or (np.nan, "")
        named = _SENSOR_HEIGHT.fullmatch(_joined(key))
        beside = self._only(f"({re.escape(_joined(key))}|height)units?")
        units = filter(None, [named and named["unit"], unit_in_value, beside])
        factors = {METRES_IN.get(unit.lower(), np.nan) for unit in units} or {1.0}
        metres = round(number * min(factors), 6)
        if len(factors) > 1 or not 0 <= metres <= _HIGHEST_M:
            raise self._unclear_height(
                f"gives '{key}' as '{text[:40]}', which is not a height from 0 to {_HIGHEST_M} m "
                "in one known unit (m, cm, mm, ft or in)"
            )
        return metres

    def _refuse_other_heights(self) -> None:
        """A GPS antenna's height, say, is not the sensor's, but shows that one was meant."""
        low = [
            (key, text)
            for key, text in self._under(_ELEVATION)
            if (found := _quantity(text)) and 0 < found[0] <= _HIGHEST_M
        ]
        for key, text in [*self._under(_SOME_HEIGHT), *low]:
            if _quantity(text):
                raise self._unclear_height(
                    f"gives '{key}' as '{text[:40]}', which may or may not be the sensor's height"
                )

    def _unclear_height(self, reason: str) -> InputError:
        return InputError(
            f"{self.name} {reason}. Give the height in metres (--height), or state it in the file "
            "as height_m.",
            field="height_m",
        )

    def _under(self, keys: str | re.Pattern[str]) -> list[tuple[str, str]]:
        return [
            (key, text)
            for key, texts in self.values.items()
            if re.fullmatch(keys, _joined(key))
            for text in texts
        ]

    def _only(self, keys: str | re.Pattern[str]) -> str | None:
        found = self._under(keys)
        if len({text.casefold() for _, text in found}) > 1:
            listed = name_some([f"'{key}' as '{text[:40]}'" for key, text in found])
            raise InputError(f"{self.name} gives {listed}. Keep one.")
        return found[0][1] if found else None


_PAIR = re.compile(r"([^\W\d][^:=,;\t]*?)\s*[:=]\s*(.*?)(?=[,;\t]\s*[^\W\d][^:=,;\t]*[:=]|$)")
_WITHOUT_A_SIGN = re.compile(r"([^\W\d][^,;\t\d]*?)(?:[,;\t]+|\s+(?=[-+.\d]))(.+)")
_LONGEST_LINE = 500


def notes_in_lines(name: str, lines: Iterable[str]) -> Notes:
    """From lines such as '# height_m: 0.16', '/ Height = 16 cm' or 'height_m,0.16'."""
    notes = Notes(name)
    for line in lines:
        text = re.sub(r"^\W*(?:rem\s+)?", "", line[:_LONGEST_LINE].replace('"', ""), flags=re.I)
        for key, value in _PAIR.findall(text) or _WITHOUT_A_SIGN.findall(text):
            notes.add(key.strip(), value.strip(",;\t '"))
    return notes


def as_texts(values: ArrayLike) -> list[str]:
    """Every element, whether it is stored as a number, as text or as bytes."""
    return [
        (each.decode(errors="replace") if isinstance(each, bytes) else str(each)).strip()
        for each in np.ravel(values)
    ]


def _joined(key: str) -> str:
    return plain(key).replace(" ", "")


def _without_units(joined: str) -> str:
    return re.sub("units?$", "", joined)


def _quantity(text: str) -> tuple[float, str] | None:
    """A number, with either decimal mark, and any unit after it."""
    found = _QUANTITY.fullmatch(text)
    return (float(found[1].replace(",", ".")), found[2]) if found else None
