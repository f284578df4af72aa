"""Forecasts, their sweeps, and the jobs that check and search them."""

from dataclasses import dataclass

from dss_core.forecast import design, performance, sweeps, validation
from dss_core.forecast import typical as scene
from dss_core.forecast.performance import Forecast
from dss_core.forecast.proof import Proof, digs_to_prove
from dss_core.forecast.scenario import Scenario
from dss_core.forecast.show.report import forecast_report
from dss_core.runtime.cache import cached
from dss_core.runtime.executor import run_briefly
from dss_core.runtime.jobs import Job

forecast = cached(performance.forecast)
typical = cached(scene.typical)
by_separation = cached(sweeps.by_separation)


@cached
def reaches(scenario: Scenario) -> list[sweeps.Reach]:
    return sweeps.reaches(forecast(scenario))


@cached
def by_clearance_depth(scenario: Scenario) -> list[Forecast]:
    return sweeps.by_clearance_depth(forecast(scenario))


@cached
def proof(scenario: Scenario) -> Proof:
    return digs_to_prove(forecast(scenario))


def report(scenario: Scenario) -> bytes:
    return forecast_report(
        forecast(scenario), proof(scenario), reaches(scenario), by_clearance_depth(scenario)
    )


@dataclass(frozen=True)
class DesignSearch:
    scenario: Scenario
    depth_goal_m: float


def design_job(search: DesignSearch) -> Job[tuple[Scenario, float], list[design.Design]]:
    return Job(design.designs_at, design.placements(search.scenario, search.depth_goal_m), search)


def monte_carlo_job(
    run: validation.MonteCarlo,
) -> Job[tuple[validation.MonteCarlo, int], validation.Chunk]:
    return Job(validation.run_chunk, run.chunks(), run)


@cached
def first_look(scenario: Scenario) -> validation.Validation:
    """A run small enough to wait for."""
    chunks = validation.MonteCarlo(scenario, 800).chunks()
    result = validation.compare(forecast(scenario), run_briefly(validation.run_chunk, chunks))
    assert result is not None  # a whole run has both classes
    return result
