"""The core of uxo-dss. Public names load on first use, so that commands and jobs start quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dss_core.emi.dipoles import Buried, Dipole, Inversion, invert, simulate_sounding
    from dss_core.emi.library import MeasuredItem
    from dss_core.emi.noise import MeasuredNoise
    from dss_core.emi.sensors import LogGates, Loops, Sensor, find_sensor
    from dss_core.errors import InputError
    from dss_core.forecast.entry import (
        SiteForecast,
        ValidatedForecast,
        forecast_site,
        scenario_from_survey,
        validate_forecast,
    )
    from dss_core.forecast.scenario import (
        Costs,
        Imperfections,
        Neighbours,
        Normal,
        Scenario,
        Target,
    )
    from dss_core.rehearsal.entry import RehearsedProject, rehearse_project
    from dss_core.roc.binormal import fit_binormal, fit_binormal_counts
    from dss_core.stopdig.entry import ListVerdict, assess_list, read_dig_list
    from dss_core.stopdig.formats.dig_file import DigFile
    from dss_core.stopdig.goals import Goal
    from dss_core.stopdig.sampling import compliance_bound, compliance_sample_size
    from dss_core.stopdig.settings import StopSettings, ValidationDraw
    from dss_core.stopdig.tail import StopAssessment, assess_stop
    from dss_core.survey.ddd import SiteMetrics
    from dss_core.survey.decisions import Addition, Decisions, Override
    from dss_core.survey.entry import analyse_survey, read_survey, units_factor
    from dss_core.survey.formats.metrics import read_metrics
    from dss_core.survey.inputs import Polarizabilities, Soundings, Survey
    from dss_core.survey.repairs import Repair
    from dss_core.survey.show.analysis import SurveyAnalysis

__version__ = "0.5.0"

__all__ = [
    "Addition",
    "Buried",
    "Costs",
    "Decisions",
    "DigFile",
    "Dipole",
    "Goal",
    "Imperfections",
    "InputError",
    "Inversion",
    "ListVerdict",
    "LogGates",
    "Loops",
    "MeasuredItem",
    "MeasuredNoise",
    "Neighbours",
    "Normal",
    "Override",
    "Polarizabilities",
    "RehearsedProject",
    "Repair",
    "Scenario",
    "Sensor",
    "SiteForecast",
    "SiteMetrics",
    "Soundings",
    "StopAssessment",
    "StopSettings",
    "Survey",
    "SurveyAnalysis",
    "Target",
    "ValidatedForecast",
    "ValidationDraw",
    "analyse_survey",
    "assess_list",
    "assess_stop",
    "compliance_bound",
    "compliance_sample_size",
    "find_sensor",
    "fit_binormal",
    "fit_binormal_counts",
    "forecast_site",
    "invert",
    "read_dig_list",
    "read_metrics",
    "read_survey",
    "rehearse_project",
    "scenario_from_survey",
    "simulate_sounding",
    "units_factor",
    "validate_forecast",
]

_PUBLIC = {
    "InputError": "errors",
    "Buried": "emi.dipoles",
    "Dipole": "emi.dipoles",
    "Inversion": "emi.dipoles",
    "invert": "emi.dipoles",
    "simulate_sounding": "emi.dipoles",
    "MeasuredItem": "emi.library",
    "MeasuredNoise": "emi.noise",
    "LogGates": "emi.sensors",
    "Loops": "emi.sensors",
    "Sensor": "emi.sensors",
    "find_sensor": "emi.sensors",
    "SiteForecast": "forecast.entry",
    "ValidatedForecast": "forecast.entry",
    "forecast_site": "forecast.entry",
    "scenario_from_survey": "forecast.entry",
    "validate_forecast": "forecast.entry",
    "Costs": "forecast.scenario",
    "Imperfections": "forecast.scenario",
    "Neighbours": "forecast.scenario",
    "Normal": "forecast.scenario",
    "Scenario": "forecast.scenario",
    "Target": "forecast.scenario",
    "RehearsedProject": "rehearsal.entry",
    "rehearse_project": "rehearsal.entry",
    "fit_binormal": "roc.binormal",
    "fit_binormal_counts": "roc.binormal",
    "Goal": "stopdig.goals",
    "compliance_bound": "stopdig.sampling",
    "compliance_sample_size": "stopdig.sampling",
    "assess_stop": "stopdig.tail",
    "DigFile": "stopdig.formats.dig_file",
    "ListVerdict": "stopdig.entry",
    "assess_list": "stopdig.entry",
    "read_dig_list": "stopdig.entry",
    "StopSettings": "stopdig.settings",
    "ValidationDraw": "stopdig.settings",
    "StopAssessment": "stopdig.tail",
    "SiteMetrics": "survey.ddd",
    "SurveyAnalysis": "survey.show.analysis",
    "analyse_survey": "survey.entry",
    "read_survey": "survey.entry",
    "units_factor": "survey.entry",
    "Addition": "survey.decisions",
    "Decisions": "survey.decisions",
    "Override": "survey.decisions",
    "Repair": "survey.repairs",
    "read_metrics": "survey.formats.metrics",
    "Polarizabilities": "survey.inputs",
    "Soundings": "survey.inputs",
    "Survey": "survey.inputs",
}


def __getattr__(name: str) -> object:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'dss_core' has no attribute '{name}'")
    return getattr(import_module(f"dss_core.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_PUBLIC])
