"""Forecasts, their sweeps, and the jobs that check and search them."""

from dataclasses import dataclass

from dss_core.forecast import design, entry, forecasting, sweeps, two_objects, validation
from dss_core.forecast import typical as scene
from dss_core.forecast.forecasting import Forecast
from dss_core.forecast.scenario import Scenario
from dss_core.runtime.cache import cached, if_known
from dss_core.runtime.executor import run_briefly
from dss_core.runtime.jobs import Job

forecast = cached(entry.forecast_site)
_provisional = cached(forecasting.forecast)
typical = cached(scene.typical)
pairs = cached(two_objects.pairs)
by_separation = cached(sweeps.by_separation)


def at_once(scenario: Scenario) -> Forecast:
    """The whole forecast if that is known, and otherwise a provisional one."""
    return if_known(forecast, scenario) or _provisional(scenario, at_once=True)


@cached
def reaches(scenario: Scenario) -> list[sweeps.Reach]:
    return forecast(scenario).reaches


@cached
def by_clearance_depth(scenario: Scenario) -> list[Forecast]:
    return forecast(scenario).by_clearance_depth


def report(scenario: Scenario) -> bytes:
    return forecast(scenario).report()


@dataclass(frozen=True)
class DesignSearch:
    scenario: Scenario
    depth_goal_m: float


def design_job(search: DesignSearch) -> Job[Scenario, list[Forecast]]:
    return Job(design.designs_at, design.placements(search.scenario, search.depth_goal_m), search)


def monte_carlo_job(
    run: validation.MonteCarlo,
) -> Job[tuple[validation.MonteCarlo, int], validation.Chunk]:
    return Job(validation.run_chunk, run.chunks(), run)


@cached
def first_look(scenario: Scenario) -> validation.Validation:
    """A run small enough to wait for."""
    return entry.validate_forecast(scenario, realisations=800, run=run_briefly)
