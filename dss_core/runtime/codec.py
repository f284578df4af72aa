"""Dataclasses and arrays to bytes and back, by their annotations. Nothing is ever unpickled."""

from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_flatten)


def decode(content: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_rebuild)


def _flatten(value: object) -> object:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"Cannot encode {type(value).__name__}.")


def _rebuild(_: type, value: Any) -> np.ndarray:
    dtype, shape, content = value
    return np.frombuffer(content, dtype).reshape(shape)
