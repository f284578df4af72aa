"""The site that this tab has open, and what has been typed about it, valid or not."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime.uploads import Upload
from dss_core.survey.ddd import METRICS, NEEDED, SiteMetrics
from pages._ui.labels import FACTOR, HEIGHT, in_page_words
from pages._ui.state import Store
from pages._ui.undo import Undo
from pages._ui.widgets import typed_number
from pages.difficulty import cached as core
from pages.difficulty.cached import SiteSpec

DEPTH = "depth of "  # and then the munition's name
LABELS = {
    "height_m": HEIGHT,
    "to_built_in": FACTOR,
    "first_channel": "First channel",
    "last_channel": "Last channel",
    **{name: METRICS[name][0] for name in NEEDED},
}


def label(name: str) -> str:
    return f"Clear {name.removeprefix(DEPTH)} to (m)" if name.startswith(DEPTH) else LABELS[name]


def new_drawing() -> str:
    return secrets.token_hex(4)


@dataclass(frozen=True)
class Chosen:
    """A file to analyse, ready metrics, or metrics that are being typed. None means the example."""

    spec: SiteSpec | None = None
    metrics: tuple[SiteMetrics, ...] = ()
    is_typed_in: bool = False
    typed: dict[str, str] = field(default_factory=dict)  # by the name of the field
    own_sensor: Sensor | None = None
    synthetic: bool = False  # of ready metrics
    drawing: str = ""  # the fields of any other were drawn for another site, and do not count
    kept: tuple[Upload, Upload] | None = None  # the list and the record that were reopened

    @property
    def is_metrics(self) -> bool:
        return self.is_typed_in or bool(self.metrics)

    @property
    def is_own_work(self) -> bool:
        return self.is_metrics or self.spec is not None or any(self.typed.values())

    def sites(self) -> tuple[SiteMetrics, ...]:
        """Of metrics, with the one in focus first."""
        if not self.is_typed_in:
            return self.metrics
        return (
            SiteMetrics("Your site", {name: self._number(name, needed=True) for name in NEEDED}),
        )

    def files(self) -> SiteSpec:
        """Without what was typed, so it cannot fail."""
        return self.spec or core.example()

    def as_read(self) -> SiteSpec:
        """With what was typed of how to read it, and nothing of how to rank it."""
        return self._with_typed_units().as_read()

    def _with_typed_units(self) -> SiteSpec:
        height_m, to_built_in = self._number("height_m"), self._number("to_built_in")
        return replace(self.files(), height_m=height_m, to_built_in=to_built_in)

    def site(self) -> SiteSpec:
        """With all that was typed of how to read it, and of the chosen ranking."""
        spec = self._with_typed_units()
        if spec.ranking != "classifier":
            first, last = (self._number(f"{end}_channel") for end in ("first", "last"))
            return replace(spec, first_channel=first, last_channel=last)
        depths_m = {name: self._number(DEPTH + name) for name in core.munition_types(spec)}
        return replace(
            spec, clearance_depths_m={k: m for k, m in depths_m.items() if m is not None}
        )

    def _number(self, name: str, *, needed: bool = False) -> Any:
        text = self.typed.get(name, "")
        try:
            whole = name.endswith("channel")
            return typed_number(text, name, whole=whole) if needed or text.strip() else None
        except InputError as error:
            raise InputError(in_page_words(error, {name: label(name)})) from error


CHOSEN = Store("site-in-hand", Chosen)
UNDO = Undo(CHOSEN)


def chosen_site(data: object) -> Chosen:
    return CHOSEN.read(data) or Chosen()


def replaced(before: Chosen, after: Chosen) -> Chosen:
    """Another site, from within a callback. The user's own work can be had back."""
    if before.is_own_work and not (before.is_typed_in and after.is_typed_in):
        UNDO.offer(before, "The earlier site was replaced, with its settings and decisions.")
    return replace(after, drawing=new_drawing())
