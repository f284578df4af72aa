"""The fields of StopSettings, which the Stop-dig page and a project both have."""

from typing import Any

from dash import Input, Output, callback
from dash.development.base_component import Component

from dss_core.stopdig.goals import Goal
from dss_core.stopdig.settings import StopSettings, ValidationDraw
from dss_core.stopdig.show.settings import NUMBERS
from pages._ui.widgets import choice, number, typed_number

FIELDS = {
    "confidence": "Confidence (%)",
    "max_left": "Most TOI left",
    "min_recovered": "Least recovered (%)",
    **{name: setting.label for name, setting in NUMBERS.items()},
}
_OF_A_GOAL = ("max_left", "min_recovered")
_GOALS = {
    "none": "No TOI left",
    "max_left": "At most some left",
    "min_recovered": "A share recovered",
}


def typed_settings(settings: StopSettings) -> tuple[str, dict[str, Any]]:
    """The goal's kind, and each of FIELDS as a user would type it."""
    goal = settings.goal
    kind = "min_recovered" if goal.min_recovered else "max_left" if goal.max_left else "none"
    typed = {
        "confidence": round(100 * settings.confidence, 8),
        "max_left": goal.max_left or 1,
        "min_recovered": round(100 * (goal.min_recovered or 0.99), 8),
        **{name: getattr(settings, name) for name in NUMBERS},
    }
    return kind, {name: "" if value is None else value for name, value in typed.items()}


def read_settings(
    goal: str, typed: dict[str, Any], draw: ValidationDraw | None = None
) -> StopSettings:
    def share(name: str) -> float:
        return round(float(typed_number(typed[name], name, one_percent=1)) / 100, 10)

    def plain_number(name: str) -> Any:
        if typed[name] in ("", None) and getattr(StopSettings(), name) is None:
            return None
        return typed_number(typed[name], name, whole=NUMBERS[name].kind is int)

    most_left = typed_number(typed["max_left"], "max_left", whole=True) if goal == "max_left" else 0
    return StopSettings(
        confidence=share("confidence"),
        goal=Goal(most_left, share("min_recovered") if goal == "min_recovered" else None),
        validation=draw,
        **{name: plain_number(name) for name in NUMBERS},
    )


def goal_fields(prefix: str, settings: StopSettings, **props: Any) -> list[Component]:
    kind, typed = typed_settings(settings)
    return [
        number(f"{prefix}-confidence", FIELDS["confidence"], typed["confidence"], **props),
        choice(f"{prefix}-goal", "Goal", _GOALS, kind, **props),
        *(
            number(f"{prefix}-{name}", FIELDS[name], typed[name], display="none", **props)
            for name in _OF_A_GOAL
        ),
        *_number_fields(prefix, settings, "goal", props),
    ]


def checklist_fields(prefix: str, settings: StopSettings, **props: Any) -> list[Component]:
    return _number_fields(prefix, settings, "checklist", props)


def quality_fields(prefix: str, settings: StopSettings, **props: Any) -> list[Component]:
    return _number_fields(prefix, settings, "quality", props)


def _number_fields(
    prefix: str, settings: StopSettings, group: str, props: dict[str, Any]
) -> list[Component]:
    return [
        number(f"{prefix}-{name}", setting.label, getattr(settings, name), setting.help, **props)
        for name, setting in NUMBERS.items()
        if setting.group == group
    ]


def show_only_the_goal_in_use(prefix: str) -> None:
    @callback(
        *(Output(f"{prefix}-{kind}", "display") for kind in _OF_A_GOAL),
        Input(f"{prefix}-goal", "value"),
    )
    def show(goal: str) -> list[str]:
        return ["block" if goal == kind else "none" for kind in _OF_A_GOAL]
