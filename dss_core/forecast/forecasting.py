"""A scenario's forecast: its ROC by the chosen ranking, and the digs and cost that follow."""

from dataclasses import dataclass

from dss_core.forecast.detection_depth import detection_depth
from dss_core.forecast.emulation import classifier_prospect
from dss_core.forecast.library_match import LibraryMatch, library_match
from dss_core.forecast.performance import Curve, Digs, Prospect, digs_to_find
from dss_core.forecast.proof import Proof, digs_to_prove
from dss_core.forecast.scenario import Scenario, Target, ends
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort


@dataclass(frozen=True)
class Forecast:
    scenario: Scenario
    curve: Curve
    proof: Proof  # being sure, by the stop-dig verdict and its checklist
    find_most: Digs  # 99% of the TOI
    find_all: Digs
    too_deep: list[Target]  # TOI that may lie below their depth of detection
    match: LibraryMatch | None  # None for the classifier
    is_provisional: bool

    @property
    def n_anomalies(self) -> int:
        return self.scenario.n_anomalies

    @property
    def cost_of_digging_all(self) -> float:
        return self.scenario.cost_of_digging_all


def forecast(scenario: Scenario, *, at_once: bool = False) -> Forecast:
    """`at_once`, it is provisional: drawn from fewer scenes, and replayed on fewer lists."""
    if scenario.features == "classifier":
        return from_prospect(scenario, classifier_prospect(scenario), is_provisional=at_once)
    model = site_model(scenario)
    match = library_match(model, Effort.at_once(model) if at_once else Effort.in_full(model))
    return from_prospect(scenario, Prospect(match.curve), match=match, is_provisional=at_once)


def from_prospect(
    scenario: Scenario,
    prospect: Prospect,
    *,
    match: LibraryMatch | None = None,
    is_provisional: bool = False,
) -> Forecast:
    model = site_model(scenario)
    return Forecast(
        scenario=scenario,
        curve=prospect.curve,
        proof=digs_to_prove(prospect, scenario, roughly=is_provisional),
        find_most=digs_to_find(0.99, prospect, scenario),
        find_all=digs_to_find(1, prospect, scenario),
        too_deep=[t for t in scenario.toi if ends(t.depth_m)[1] > detection_depth(model, t)],
        match=match,
        is_provisional=is_provisional,
    )
