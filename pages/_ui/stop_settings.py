"""The fields of StopSettings, which the Stop-dig page and a project both have."""

from typing import Any

from dash import Input, Output, callback
from dash.development.base_component import Component

from dss_core.stopdig.goals import Goal
from dss_core.stopdig.sampling import ValidationDraw
from dss_core.stopdig.settings import StopSettings
from pages._ui.widgets import choice, number, typed_number

FIELDS = (
    "confidence",
    "max_left",
    "min_recovered",
    "cost_per_dig",
    "clean_digs",
    "validation_digs",
    "analyst_stop_rank",
)
_GOALS = {
    "none": "No TOI left",
    "max_left": "At most some left",
    "min_recovered": "A share recovered",
}


def typed_settings(settings: StopSettings) -> tuple[str, dict[str, Any]]:
    """The goal's kind, and each of FIELDS as a user would type it."""
    goal = settings.goal
    kind = "min_recovered" if goal.min_recovered else "max_left" if goal.max_left else "none"
    values = (
        round(100 * settings.confidence, 8),
        goal.max_left or 1,
        round(100 * (goal.min_recovered or 0.99), 8),
        settings.cost_per_dig,
        settings.clean_digs,
        settings.validation_digs,
        "" if settings.analyst_stop_rank is None else settings.analyst_stop_rank,
    )
    return kind, dict(zip(FIELDS, values, strict=True))


def read_settings(
    goal: str, typed: dict[str, Any], draw: ValidationDraw | None = None
) -> StopSettings:
    def whole(name: str) -> int:
        return int(typed_number(typed[name], name, whole=True))

    def share(name: str) -> float:
        return round(float(typed_number(typed[name], name)) / 100, 10)

    return StopSettings(
        share("confidence"),
        Goal(
            whole("max_left") if goal == "max_left" else 0,
            share("min_recovered") if goal == "min_recovered" else None,
        ),
        typed_number(typed["cost_per_dig"], "cost_per_dig"),
        whole("clean_digs"),
        whole("validation_digs"),
        None if typed["analyst_stop_rank"] in ("", None) else whole("analyst_stop_rank"),
        draw,
    )


def goal_fields(prefix: str, settings: StopSettings, **props: Any) -> list[Component]:
    kind, typed = typed_settings(settings)
    return [
        number(f"{prefix}-confidence", "Confidence (%)", typed["confidence"], **props),
        choice(f"{prefix}-goal", "Goal", _GOALS, kind, **props),
        number(f"{prefix}-max_left", "Most TOI left", typed["max_left"], display="none", **props),
        number(
            f"{prefix}-min_recovered",
            "Least recovered (%)",
            typed["min_recovered"],
            display="none",
            **props,
        ),
        number(
            f"{prefix}-cost_per_dig",
            "Cost of a dig",
            typed["cost_per_dig"],
            "In your currency; 125 is a placeholder.",
            **props,
        ),
    ]


def checklist_fields(prefix: str, settings: StopSettings, **props: Any) -> list[Component]:
    stop_help = "Blank: the last rank marked “dig”, or else dug."
    return [
        number(
            f"{prefix}-clean_digs", "Clean digs past the last TOI", settings.clean_digs, **props
        ),
        number(f"{prefix}-validation_digs", "Validation digs", settings.validation_digs, **props),
        number(
            f"{prefix}-analyst_stop_rank",
            "Analyst's stop rank",
            settings.analyst_stop_rank,
            stop_help,
            **props,
        ),
    ]


def show_only_the_goal_in_use(prefix: str) -> None:
    kinds = ("max_left", "min_recovered")

    @callback(
        *(Output(f"{prefix}-{kind}", "display") for kind in kinds), Input(f"{prefix}-goal", "value")
    )
    def show(goal: str) -> list[str]:
        return ["block" if goal == kind else "none" for kind in kinds]
