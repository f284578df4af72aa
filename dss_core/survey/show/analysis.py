"""A survey's result, with every form in which it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from dss_core import __version__
from dss_core.arrays import Floats
from dss_core.classify.munitions import Munitions
from dss_core.classify.windows import Windows
from dss_core.display.blocks import Answer, Block
from dss_core.display.notebook import Shown
from dss_core.emi.library import MeasuredItem
from dss_core.emi.munition_types import types_of
from dss_core.stopdig.controls import KnownItem
from dss_core.stopdig.formats.predictions import (
    BETWEEN_TYPES,
    DRIFT,
    KNOWN_ITEMS,
    LIBRARY,
    MATCH_SIZE,
    OTHER_OBJECTS,
    OVERRIDE,
    SCALE_DOUBT,
    SELF_CHECKS,
    SENSOR,
    SMALLEST,
    known_items_cell,
)
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.usability import to_measure_again
from dss_core.survey import ddd as scale
from dss_core.survey.decisions import Decisions, decided
from dss_core.survey.flags import Flags
from dss_core.survey.formats import dig_list as dig_lists
from dss_core.survey.formats.record import RankingRecord, Recipe, order_hash
from dss_core.survey.inputs import Setup
from dss_core.survey.library_scale import ScaleDoubt
from dss_core.survey.ranked_list import (
    RankedList,
)
from dss_core.survey.repeating import Head
from dss_core.survey.self_checks import AnomalyFault
from dss_core.survey.show import difficulty, frames, self_checks, site_analysis
from dss_core.survey.show import ranking as ranking_view
from dss_core.survey.show.report import difficulty_report
from dss_core.survey.site import ChannelCheck, SiteAnalysis, check_channels
from dss_core.tables.reading import Source, TableLike
from dss_core.tables.writing import Columns, table_bytes

if TYPE_CHECKING:
    import pandas as pd

_FOR_MEASURING = (
    "target_id", "rank", "easting", "northing", "source_easting", "source_northing", "source_x_m",
    "source_y_m", "depth_m", "offset_m", "coherence",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True, repr=False)
class SurveyAnalysis(Shown):
    """A survey's difficulty and ranking, with what they were computed from."""

    site: SiteAnalysis  # the metrics, the channel ranges, and arrays over the anomalies
    ranked: RankedList  # the order to dig in, with any evidence from synthetic seeds
    flags: Flags  # each anomaly's source: its place, fit, size and decay
    munitions: Munitions  # with their plain matches
    windows: Windows
    setup: Setup | None  # the sensor, its height and the noise; None for polarizabilities
    to_built_in: float | None
    own_items: list[MeasuredItem]
    added: dict[str, Floats]  # (axis, gate) curves of the anomalies that joined the library
    easting: Floats | None
    northing: Floats | None
    synthetic: bool
    warnings: tuple[str, ...]
    faults: list[AnomalyFault]  # that the self-checks found
    scale_doubt: ScaleDoubt | None
    known_items: list[KnownItem] = field(default_factory=list)  # as they fared in this ranking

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
    def all_warnings(self) -> list[str]:
        """On what could not be used, and on what the self-checks found."""
        return [*self.warnings, *self_checks.warnings(self.faults, self.scale_doubt)]

    @property
    def proposed_stop_rank(self) -> int | None:
        """Where the synthetic seeds put the stop point, at 95%, before any digging."""
        return self.ranked.seeds.stop_rank if self.ranked.seeds else None

    @property
    def library(self) -> list[str]:
        """The munitions that the ranking looks for."""
        if self.ranked.method in ("L1", "L123"):
            return [*self.site.library]
        return self.munitions.names[: self.munitions.n_expected]

    def with_decisions(self, decisions: Decisions) -> "SurveyAnalysis":
        """With overrides and a threshold, given once. Additions need `analyse_survey` again."""
        return replace(self, ranked=decided(self.ranked, self.site.ids, decisions))

    def dig_list(self) -> "pd.DataFrame":
        """Cannot-analyze anomalies, then the rest by `rank`. Fill in `result` as they are dug."""
        return frames.dig_list(self.dig_list_columns())

    def dig_list_file(self, name: str) -> bytes:
        """The same as a file: XLSX if the name ends that way, otherwise CSV."""
        return table_bytes(name, self.dig_list_columns(), ["target_id"])

    def measure_again(self, settings: StopSettings | None = None) -> "pd.DataFrame":
        """The anomalies that failed a self-check, or whose offset or fit is past its limit."""
        return frames.dig_list(self.measure_again_columns(settings or StopSettings()))

    def measure_again_columns(self, settings: StopSettings) -> Columns:
        """Those rows of the dig list, with what bears on measuring, and why."""
        rows, (offset_m, coherence) = self.ranked.rows, self._quality()
        why = np.where(offset_m > settings.max_offset_m, "off centre", "poor fit").astype(object)
        why[~to_measure_again(offset_m, coherence, settings)] = ""
        for each in self.faults:
            why[each.anomalies] = each.fault.what
        chosen = np.flatnonzero(why[rows] != "").tolist()
        listed = self.dig_list_columns()
        table: dict[str, Sequence[object]] = {
            title: [listed[title][row] for row in chosen]
            for title in _FOR_MEASURING
            if title in listed
        }
        return table | {"why": why[rows[chosen]].tolist()}

    def record(self, recipe: Recipe) -> RankingRecord:
        time_ms, in_use = tuple(self.site.time_ms.tolist()), self.library
        return RankingRecord(
            version=__version__,
            recipe=recipe,
            setup=site_analysis.setup_note(self.setup) if self.setup else "Inverted elsewhere.",
            library=tuple(
                MeasuredItem(name, time_ms, *curves.tolist())
                for name, curves in self.site.library.items()
                if name in in_use
            ),
            order_sha256=order_hash(self.site.ids[each] for each in self.ranked.order.tolist()),
            head=Head.of(self.ranked, self.site.ids),
        )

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
        warnings = [*self.all_warnings, *rated.warnings]
        return replace(rated, warnings=warnings, notes=[*about, *rated.notes])

    def blocks(self) -> list[Block | None]:
        return [self.answer(), *difficulty.among_published([self.site.metrics]), *self._details()]

    def ranking_blocks(self) -> list[Block | None]:
        return [
            *ranking_view.blocks(self.ranked, self.site.ids, self.site.metrics),
            self_checks.listing(self.faults, self.site.ids),
            self_checks.known_items(self.known_items),
        ]

    def _details(self) -> list[Block | None]:
        return [site_analysis.channels(self.site), *self.ranking_blocks()]

    def _quality(self) -> tuple[Floats, Floats]:
        """Offsets and coherences as the list gives them, so that Stop-dig judges them alike."""
        return self.flags.offset_m.round(2), self.flags.coherence.round(3)

    def dig_list_columns(self) -> Columns:
        ranked, flags, setup = self.ranked, self.flags, self.setup
        misfit = -ranked.score if ranked.method in ("L1", "L123") else self.site.ranking.misfit
        (offset_m, coherence), every = self._quality(), range(len(self.site.ids))
        numbers: dict[str, np.ndarray | None] = {
            MATCH_SIZE: None if ranked.match_size is None else ranked.match_size.round(2),
            "misfit": np.array([float(f"{value:.5g}") for value in misfit.tolist()]),
            "easting": self.easting,
            "northing": self.northing,
            "source_easting": flags.on_map_m[:, 0].round(2),
            "source_northing": flags.on_map_m[:, 1].round(2),
            "source_x_m": flags.place_m[:, 0].round(2),
            "source_y_m": flags.place_m[:, 1].round(2),
            "offset_m": offset_m,
            "coherence": coherence,
            "measurements": flags.n_measurements if flags.n_measurements.max() > 1 else None,
        }
        return dig_lists.columns(
            ranked,
            self.site.ids,
            numbers=numbers,
            texts={
                "reason": [
                    ranking_view.reason(ranked, at, rank)
                    for at, rank in enumerate(ranked.rank.tolist())
                ],
                OTHER_OBJECTS: self._other_objects(),
                OVERRIDE: [ranking_view.override(ranked, at) for at in every],
            },
            basis=ranking_view.basis(ranked.seeds) if ranked.seeds else "",
            of_the_ranking={
                LIBRARY: BETWEEN_TYPES.join(self.library),
                SENSOR: setup and f"{setup.sensor.name} at {setup.sensor.height_m:g} m",
                DRIFT: setup and setup.drift and round(setup.drift, 2),
                SMALLEST: BETWEEN_TYPES.join(types_of(self.munitions.of_the_smallest_size)),
                KNOWN_ITEMS: known_items_cell(self.known_items),
                SELF_CHECKS: setup and self_checks.in_one_cell(self.faults, setup.repairs),
                SCALE_DOUBT: self.scale_doubt and self_checks.on_the_scale(self.scale_doubt),
            },
        )

    def _other_objects(self) -> list[str]:
        """For each anomaly, the further objects that are worth digging at its flag."""
        told: list[list[str]] = [[] for _ in self.site.ids]
        for each in self.ranked.other_objects:
            x_m, y_m, z_m = self.flags.objects_m[each.anomaly, each.source]
            easting, northing = self.flags.objects_on_map_m[each.anomaly, each.source]
            where = f"{easting:.2f} E {northing:.2f} N"
            if np.isnan(easting):
                where = f"x {x_m:z.2f} m and y {y_m:z.2f} m"
            told[each.anomaly].append(f"like {each.item}, {-z_m:z.2f} m deep at {where}")
        return ["; ".join(each) for each in told]
