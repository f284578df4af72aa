"""Frozen, checked values that are also the tables of a TOML file."""

import re
from typing import Any, TypeVar

import msgspec

from dss_core.errors import InputError


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error. Subclasses check their values in `__post_init__`."""


R = TypeVar("R", bound=Record)


def parse(data: object, kind: type[R]) -> R:
    """Check plain data, as from TOML or a form. An error names its field as `toi.0.depth_m`."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        message, _, place = str(error).partition(" - at `$")
        named = re.match(r"([a-z_]+\[\d+\]\.item): |(\w+) (?:is|runs|sd|has) ", message)
        path = re.findall(r"\w+", place) + (
            re.findall(r"\w+", named[1] or named[2]) if named else []
        )
        message = message.removeprefix(named[0]) if named and named[1] else message
        where = " ".join(
            str(int(part) + 1) if part.isdigit() else part for part in path[: -1 if named else None]
        )
        text = _plain(message)
        raise InputError(f"In {where}: {text}" if where else text, field=".".join(path)) from error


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


def changed(record: R, **changes: Any) -> R:
    """A checked copy."""
    return type(record)(**msgspec.structs.asdict(record) | changes)


def as_json_data(value: object) -> Any:
    """Dicts, lists, numbers and text only. NaN becomes None."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda array: array.tolist()))
