"""Typed state in the browser tab, which survives a change of page and a reload."""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import msgspec
from dash import Input, Output, State, dcc

from dss_core.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Store(Generic[T]):
    id: str
    kind: type[T]
    storage: Literal["session", "memory"] = "session"

    def component(self) -> dcc.Store:
        return dcc.Store(id=self.id, storage_type=self.storage)

    def read(self, data: object) -> T | None:
        try:
            return None if data is None else msgspec.convert(data, self.kind)
        except msgspec.ValidationError as error:
            raise InputError(f"This tab holds settings that cannot be used ({error}).") from error

    def need(self, data: object) -> T:
        if (value := self.read(data)) is None:
            raise InputError("There is no result yet. Clear the errors on this page first.")
        return value

    def write(self, value: T | None) -> Any:
        return msgspec.to_builtins(value)

    @property
    def input(self) -> Input:
        return Input(self.id, "data")

    @property
    def state(self) -> State:
        return State(self.id, "data")

    @property
    def output(self) -> Output:
        return Output(self.id, "data")

    @property
    def also_output(self) -> Output:
        return Output(self.id, "data", allow_duplicate=True)
