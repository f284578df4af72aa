"""Frozen, checked values that are also the tables of a TOML file."""

import re
from typing import Any, TypeVar

import msgspec

from dss_core.errors import InputError


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error. A list or an array is taken as a tuple.

    `msgspec.structs.replace` gives a changed copy, which is checked like any other.
    """

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            msgspec.structs.force_setattr(self, name, _frozen(getattr(self, name)))
        self.check()

    def check(self) -> None:
        """Raise an InputError, with its `field`, for a value that cannot be used."""


def _frozen(value: Any) -> Any:
    if hasattr(value, "tolist"):  # a NumPy array or number, or a pandas Series
        value = value.tolist()
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


R = TypeVar("R", bound=Record)


def parse(data: object, kind: type[R]) -> R:
    """Check plain data, as from TOML or a form. An error names its field as `toi.0.depth_m`."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        message, _, place = str(error).partition(" - at `$")  # as in "... - at `$.toi[0]`"
        path = re.findall(r"\w+", place)
        field = _field_of(error.__cause__)
        # A check's own message names its field, so only the tables round that are spelt out.
        tables = [str(int(part) + 1) if part.isdigit() else part for part in path + field[:-1]]
        text = f"In {' '.join(tables)}: {_plain(message)}" if tables else _plain(message)
        raise InputError(text, field=".".join(path + field)) from error


def _field_of(cause: BaseException | None) -> list[str]:
    """The keys that a record's check names. A phrase, such as "a coordinate", is not a key."""
    field = cause.field if isinstance(cause, InputError) else None
    return field.split(".") if field and " " not in field else []


def _plain(message: str) -> str:
    for technical, plain in {
        "Object contains unknown field": "There is no setting",
        "Object missing required field": "A value is needed for",
        "Invalid enum value": "There is no choice",
        "`float`": "a number",
        "`int`": "a whole number",
        "`str`": "text",
        "`null`": "nothing",
    }.items():
        message = message.replace(technical, plain)
    return message.rstrip(".") + "."


def as_json_data(value: object) -> Any:
    """Dicts, lists, numbers and text only. NaN becomes None."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda array: array.tolist()))
