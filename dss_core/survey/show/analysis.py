"""A survey's result, with every form in which it is shown."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from dss_core.arrays import Floats
from dss_core.classify.munitions import Munitions
from dss_core.display.blocks import Answer, Block
from dss_core.display.notebook import Shown
from dss_core.emi.library import MeasuredItem
from dss_core.survey import ddd as scale
from dss_core.survey.formats import dig_list as dig_lists
from dss_core.survey.inputs import Setup
from dss_core.survey.ranked_list import (
    RankedList,
)
from dss_core.survey.show import difficulty, frames, site_analysis
from dss_core.survey.show import ranking as ranking_view
from dss_core.survey.show.report import difficulty_report
from dss_core.survey.site import ChannelCheck, SiteAnalysis, check_channels
from dss_core.tables.reading import Source, TableLike
from dss_core.tables.writing import Columns, table_bytes

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False)
class SurveyAnalysis(Shown):
    """A survey's difficulty and ranking, with what they were computed from."""

    site: SiteAnalysis  # the metrics, the channel ranges, and arrays over the anomalies
    ranked: RankedList  # the order to dig in, with any evidence from synthetic seeds
    munitions: Munitions | None  # with their plain matches; None for polarizabilities
    setup: Setup | None  # the sensor, its height and the noise; None for polarizabilities
    to_built_in: float | None
    own_items: list[MeasuredItem]
    easting: Floats | None
    northing: Floats | None
    synthetic: bool
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<SurveyAnalysis of {self.site.metrics.site}: {len(self.site.ids):,} anomalies>"

    @property
    def ddd(self) -> float | None:
        """The dataset degree of difficulty. Polarizabilities alone cannot give it."""
        return self.site.metrics.ddd

    @property
    def category(self) -> str | None:
        return None if self.ddd is None else scale.category(self.ddd)

    @property
    def cannot_analyze(self) -> dict[str, str]:
        """The ID of each anomaly that cannot be ranked, and so must be dug, with the reason."""
        problems = zip(self.site.ids, self.ranked.problems, strict=True)
        return {name: problem for name, problem in problems if problem}

    @property
    def proposed_stop_rank(self) -> int | None:
        """Where the synthetic seeds put the stop point, at 95%, before any digging."""
        return self.ranked.seeds.stop_rank if self.ranked.seeds else None

    def dig_list(self) -> "pd.DataFrame":
        """Cannot-analyze anomalies, then the rest by `rank`. Fill in `result` as they are dug."""
        return frames.dig_list(self._dig_list_columns())

    def dig_list_file(self, name: str) -> bytes:
        """The same as a file: XLSX if the name ends that way, otherwise CSV."""
        return table_bytes(name, self._dig_list_columns(), ["target_id"])

    def coverage(self) -> "pd.DataFrame":
        """For each munition, the depth to which the claim holds, and what its seeds show."""
        return frames.coverage(self.ranked.seeds.coverage if self.ranked.seeds else [])

    def polarizabilities(self) -> "pd.DataFrame":
        """L1, L2 and L3 of each ranked anomaly's best-matching object, with a row for each gate."""
        return frames.polarizabilities(self.site)

    def metrics(self) -> "pd.DataFrame":
        """Each metric's `value`, on the published scale, beside the `published_median`."""
        return frames.metrics(self.site.metrics)

    def check_channels(self, results: TableLike) -> ChannelCheck:
        """Against dig results: the ROC of the dig list, and of L123 with and without its ranges."""
        found = dig_lists.outcomes(self.site.metrics.site, self.site.ids, Source.of(results))
        return check_channels(self.site, found, self.ranked.score)

    def report(self, check: ChannelCheck | None = None) -> bytes:
        """The PDF."""
        details = [*self._details(), site_analysis.roc_before_and_after(check) if check else None]
        return difficulty_report(
            [self.site.metrics], answer=self.answer(), details=details, synthetic=self.synthetic
        )

    def answer(self) -> Answer:
        rated = difficulty.answer(self.site.metrics)
        about = [site_analysis.setup_note(self.setup)] if self.setup else []
        return replace(
            rated, warnings=[*self.warnings, *rated.warnings], notes=[*about, *rated.notes]
        )

    def blocks(self) -> list[Block | None]:
        return [self.answer(), *difficulty.among_published([self.site.metrics]), *self._details()]

    def ranking_blocks(self) -> list[Block | None]:
        return ranking_view.blocks(self.ranked, self.site.ids, self.site.metrics)

    def _details(self) -> list[Block | None]:
        return [site_analysis.channels(self.site), *self.ranking_blocks()]

    def _dig_list_columns(self) -> Columns:
        ranked = self.ranked
        misfit = -ranked.score if ranked.method in ("L1", "L123") else self.site.ranking.misfit
        numbers = {
            "misfit": np.array([float(f"{value:.5g}") for value in misfit.tolist()]),
            "easting": self.easting,
            "northing": self.northing,
        }
        return dig_lists.columns(
            ranked,
            self.site.ids,
            numbers=numbers,
            reasons=ranking_view.reasons(ranked),
            basis=ranking_view.basis(ranked.seeds) if ranked.seeds else "",
        )
