"""The fields that size a simulation of the scenario in Scenario design."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from dash import Input, Output, callback
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.presets import EXAMPLE
from pages._ui.labels import marks
from pages._ui.state import Store
from pages._ui.widgets import REMEMBERED, live, number, problem, row, typed_number
from pages.scenario.draft import DRAFT
from pages.scenario.form import scenario_in_hand

Plan = TypeVar("Plan")


class Planner(Generic[Plan]):
    """Keeps `make(scenario, **fields)` in a store. Each field is a whole number."""

    def __init__(
        self, name: str, store: Store[Plan], make: Callable[..., Plan], labels: Mapping[str, str]
    ) -> None:
        self._name, self._store, self._make, self._labels = name, store, make, labels
        callback(
            store.output,
            Output(f"{name}-fault", "children"),
            *(Output(f"{name}-{field}", "error") for field in labels),
            DRAFT.input,
            *(Input(f"{name}-{field}", "value") for field in labels),
        )(self._plan)

    def layout(self) -> list[Component]:
        usual = self._make(EXAMPLE)
        fields = [
            number(f"{self._name}-{field}", label, getattr(usual, field), **REMEMBERED)
            for field, label in self._labels.items()
        ]
        return [row(*fields), live(f"{self._name}-fault"), self._store.component()]

    def _plan(self, data: object, *typed: object) -> tuple[Any, ...]:
        no_marks = [None] * len(typed)
        try:
            scenario = scenario_in_hand(data)
        except InputError:  # the head of the page says so
            return None, None, *no_marks
        try:
            numbers = {
                field: typed_number(text, field, whole=True)
                for field, text in zip(self._labels, typed, strict=True)
            }
            return self._store.write(self._make(scenario, **numbers)), None, *no_marks
        except InputError as error:
            fault = None if error.field in self._labels else problem(error)
            return None, fault, *marks(error, self._labels)
