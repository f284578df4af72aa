"""Rehearsing a project, as every caller does it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dss_core.display.blocks import Block
from dss_core.display.notebook import Shown
from dss_core.errors import check_range
from dss_core.forecast.entry import checked_scenario
from dss_core.forecast.formats.simulated_site import truth_table, write_soundings
from dss_core.forecast.scenario import Scenario
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.rehearsal import show
from dss_core.rehearsal.digging import Dug, dig_until_sure
from dss_core.rehearsal.outcome import Outcome
from dss_core.runtime.executor import Runner, run_briefly, run_tasks
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.dig_list import Outcome as DigOutcome
from dss_core.stopdig.entry import read_as_chosen
from dss_core.stopdig.formats.choices import ReadChoices
from dss_core.stopdig.settings import StopSettings
from dss_core.survey.entry import read_survey
from dss_core.survey.ranked_list import RankingOptions
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.workup import Workup
from dss_core.tables.reading import Source

if TYPE_CHECKING:
    import pandas as pd

MOST_ANOMALIES = 10_000  # each project's soundings are all inverted


@dataclass(frozen=True)
class Rehearsals:
    scenario: Scenario
    projects: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("projects", self.projects, 1, 1000)
        check_range("seed", self.seed, 0, 2**32)
        check_range("The number of anomalies", self.scenario.n_anomalies, 2, MOST_ANOMALIES)

    def sites(self) -> list[tuple[Scenario, int]]:
        """Each project's scenario, and the seed that `simulate-site` would make its site from."""
        seeds = np.random.default_rng(self.seed).integers(2**32, size=self.projects)
        return [(self.scenario, seed) for seed in seeds.tolist()]


def rehearse_one(task: tuple[Scenario, int]) -> Dug:
    """The steps of `simulate-site`, `difficulty --dig-list` and `stop-dig`, through their files."""
    site = SimulatedSite.of(*task)
    with surveyed(site) as work:
        return dig_until_sure(with_its_truth(work.ranked(), site), StopSettings())


@contextmanager
def surveyed(site: SimulatedSite) -> Iterator[Workup]:
    """With its munitions named, and all else by default."""
    with tempfile.TemporaryDirectory() as folder:
        write_soundings(site, soundings := Path(folder, "site.h5"))
        library = site.model.munitions
        yield Workup(
            read_survey(soundings), library=library, options=RankingOptions(), run=run_briefly
        )


def with_its_truth(analysis: SurveyAnalysis, site: SimulatedSite) -> DigList:
    listed = Source("list.csv", analysis.dig_list_file("list.csv"))
    found = Source("truth.csv", truth_table(site, "truth.csv"))
    digs = read_as_chosen([listed, found], ReadChoices(whole_list=True)).digs
    # The truth is known, so a second dig of an unresolved hole would find the same clutter.
    return replace(digs, outcome=np.maximum(digs.outcome, DigOutcome.CLUTTER), unresolved={})


class RehearsedProject(Outcome, Shown):
    """`to_be_sure` has the mean digs and cost, and `n_missed` the projects that left a TOI.

    `agreement` says how the classifier's `forecast` compares.
    """

    def table(self) -> "pd.DataFrame":
        """A row for each project: `to_last_toi`, `to_verdict`, `to_be_sure` and `n_toi_left`."""
        import pandas as pd  # noqa: PLC0415  (slow to import, and no command needs it)

        return pd.DataFrame(map(asdict, self.projects))

    def blocks(self) -> list[Block]:
        return show.blocks(self)


def rehearse_project(
    scenario: Scenario | str | Path,
    *,
    projects: int = Rehearsals.projects,
    seed: int = Rehearsals.seed,
    run: Runner = run_tasks,
) -> RehearsedProject:
    """Simulate whole surveys, rank each with the classifier, and dig it until Stop-dig is met.

    Parameters
    ----------
    scenario : a `Scenario` of up to 10,000 anomalies, or the path of its TOML file.
    projects : how many to simulate.
    seed : of the simulation. The result does not depend on the number of threads.
    run : what carries out the projects; by default, a thread for each core.

    Examples
    --------
    >>> from dss_core import Scenario, Target
    >>> site = Scenario([Target("81mm", 5, 0.1)], [Target("fragments", 25, 0.1)])
    >>> rehearse_project(site, projects=1).table()["n_toi_left"].tolist()
    [0]
    """
    planned = Rehearsals(checked_scenario(scenario), projects, seed)
    return RehearsedProject(planned.scenario, [*run(rehearse_one, planned.sites())])
