"""The forecast, its Monte Carlo check and the search for a design, as every caller gets them."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dss_core.display.blocks import Block
from dss_core.display.notebook import Shown
from dss_core.errors import InputError
from dss_core.forecast import design, sweeps
from dss_core.forecast.forecasting import Forecast, forecast
from dss_core.forecast.formats.scenarios import load_scenario, plain_data
from dss_core.forecast.from_survey import scenario_from_site
from dss_core.forecast.library_match import by_a_match
from dss_core.forecast.scenario import Scenario
from dss_core.forecast.show import frames, summary
from dss_core.forecast.show import validation as validation_view
from dss_core.forecast.show.report import forecast_report
from dss_core.forecast.typical import Ceiling, ceilings, typical
from dss_core.forecast.validation import MonteCarlo, Validation, compare, run_chunk
from dss_core.records import parse
from dss_core.runtime.executor import Runner, run_tasks

if TYPE_CHECKING:
    import pandas as pd

    from dss_core.survey.show.analysis import SurveyAnalysis


class SiteForecast(Forecast, Shown):
    """A forecast. The parts that take longer are computed when they are first asked for.

    Attributes
    ----------
    proof : its `digs` are the digs and cost to be sure, by Stop-dig and its checklist.
    curve : the ROC, with its `area`.
    find_all, find_most : the digs and cost to find every TOI, and to find 99% of them.
    cost_of_digging_all : what classification is measured against.
    too_deep : the munitions that may lie below their depth of detection.
    """

    @cached_property
    def reaches(self) -> list[sweeps.Reach]:
        """How deep each munition is detected and classified."""
        return sweeps.reaches(self)

    @cached_property
    def ceilings(self) -> list[Ceiling]:
        """The ideal observer's d' for each munition."""
        return ceilings(self.scenario)

    @cached_property
    def by_clearance_depth(self) -> list[Forecast]:
        """This forecast among those for 10 and 20 cm shallower and deeper."""
        return sweeps.by_clearance_depth(self)

    def costs(self) -> "pd.DataFrame":
        """A row for each aim: `digs`, the range at 9 sites in 10, `cost` and `saving`."""
        return frames.costs(self)

    def depths(self) -> "pd.DataFrame":
        """A row for each munition: `lies_to_m`, `detection_m` and `classification_m`."""
        return frames.depths(self.reaches)

    def roc(self) -> "pd.DataFrame":
        """The share of the clutter dug, `fpf`, at each share of the TOI found, `tpf`."""
        return frames.roc(self.curve)

    def report(self) -> bytes:
        """The PDF."""
        return forecast_report(self, self.reaches, self.by_clearance_depth)

    def blocks(self) -> list[Block]:
        return [
            summary.answer(self),
            summary.costs(self),
            summary.depths(self, self.reaches),
            summary.ceiling(self.ceilings),
            summary.inputs(self.scenario),
        ]


class ValidatedForecast(Validation, Shown):
    """A forecast beside real inversions. `agreement` says how they compare."""

    def roc(self) -> "pd.DataFrame":
        """The inversions' `fpf` at each `tpf`, with the forecast's as `fpf_forecast`."""
        return frames.roc(self.curve).assign(fpf_forecast=self.forecast.curve.fpf)

    def blocks(self) -> list[Block]:
        scene = typical(self.forecast.scenario)
        return [validation_view.answer(self), validation_view.spreads(self, scene)]


def forecast_site(scenario: Scenario | str | Path) -> SiteForecast:
    """Forecast the digs, cost and depth of classifying a site, as Scenario design does.

    Parameters
    ----------
    scenario : a `Scenario`, or the path of its TOML file.

    Returns
    -------
    A `SiteForecast`, with costs in the scenario's currency and depths in metres.

    Examples
    --------
    >>> from dss_core import Scenario, Target
    >>> toi, clutter = Target("81mm", 20, (0.05, 0.2)), Target("fragments", 980, (0.02, 0.2))
    >>> result = forecast_site(Scenario([toi], [clutter]))
    >>> result.curve.area > 0.99
    True
    >>> float(result.costs().loc["dig everything", "cost"])
    125000.0
    """
    return SiteForecast(**vars(forecast(checked_scenario(scenario))))


def validate_forecast(
    scenario: Scenario | str | Path,
    *,
    realisations: int = MonteCarlo.realisations,
    seed: int = MonteCarlo.seed,
    run: Runner = run_tasks,
) -> ValidatedForecast:
    """Check a match's forecast by simulating soundings and inverting them, as Monte Carlo does.

    A scenario for the classifier is checked with L123; `rehearse_project` checks the classifier.

    Parameters
    ----------
    scenario : a `Scenario`, or the path of its TOML file.
    realisations : the soundings to invert, of which half are TOI and half clutter.
    seed : of the simulation. The result does not depend on the number of threads.
    run : what carries out the inversions; by default, a thread for each core.

    Returns
    -------
    A `ValidatedForecast`.

    Examples
    --------
    >>> from dss_core import Scenario, Target
    >>> site = Scenario([Target("81mm", 20, 0.1)], [Target("20mm", 980, 0.1)])
    >>> validate_forecast(site, realisations=400).agreement
    'agree'
    """
    monte_carlo = MonteCarlo(by_a_match(checked_scenario(scenario)), realisations, seed)
    result = compare(forecast(monte_carlo.scenario), run(run_chunk, monte_carlo.chunks()))
    assert result is not None  # a whole run has both classes
    return ValidatedForecast(**vars(result))


def search_designs(
    scenario: Scenario, depth_goal_m: float, *, run: Runner = run_tasks
) -> list[Forecast]:
    """Each sensor, height and choice of features: the cheapest that reach the depth come first."""
    batches = run(design.designs_at, design.placements(scenario, depth_goal_m))
    return design.ranked([each for batch in batches for each in batch])


def scenario_from_survey(analysis: "SurveyAnalysis") -> Scenario:
    """A scenario with the sensor, noise and depths that a survey measured.

    Its TOI are an estimate: the anomalies that plainly match a munition.
    """
    if (setup := analysis.setup) is None:
        raise InputError("A scenario needs the noise of soundings, which polarizabilities lack.")
    return scenario_from_site(
        analysis.site,
        analysis.munitions,
        sensor=setup.sensor,
        std=setup.background.std,
        to_built_in=analysis.to_built_in,
        own=analysis.own_items,
    )


def checked_scenario(scenario: Scenario | str | Path) -> Scenario:
    """A scenario built in Python gets the checks of type and choice that a file's does."""
    if isinstance(scenario, str | Path):
        return load_scenario(Path(scenario))
    return parse(plain_data(scenario), Scenario)
