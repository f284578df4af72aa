"""A survey's analysis in its steps. Each is done once, when it is first needed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath

import numpy as np
from threadpoolctl import threadpool_limits

from dss_core.arrays import Floats, Ints
from dss_core.classify.classifier import (
    Scores,
    Seeding,
    score_with_seeds,
    score_without_soundings,
    with_own_scores,
)
from dss_core.classify.learning import loading_meanwhile
from dss_core.classify.munitions import Munitions, munitions_at
from dss_core.classify.reasons import plain_match
from dss_core.classify.seeds import Site, fit_batch
from dss_core.classify.sources import Sources, sources_from_curves
from dss_core.classify.windows import Windows
from dss_core.errors import InputError
from dss_core.runtime.executor import Runner, run_tasks
from dss_core.stopdig.controls import KnownItem
from dss_core.stopdig.ids import IdIndex
from dss_core.survey.anomalies import LOST_IN_NOISE, Anomalies, analyse_batch
from dss_core.survey.decisions import NOTHING_DECIDED, Addition, Decisions, anomaly_of, entry_names
from dss_core.survey.flags import Flags, best_measurements, flags_of
from dss_core.survey.formats import seeded
from dss_core.survey.formats.library import LibraryLike, library_for, own_items, with_unchosen
from dss_core.survey.formats.polarizabilities import polarizability_table
from dss_core.survey.inputs import Batches, Polarizabilities, Soundings, Survey
from dss_core.survey.known_items import library_entry, sources_of_one, windows_of
from dss_core.survey.library_scale import scale_doubt
from dss_core.survey.ranked_list import (
    Method,
    RankedList,
    RankingOptions,
    by_library_match,
    by_scores,
)
from dss_core.survey.self_checks import AnomalyFault, SurveyFault, faults_of
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.site import SiteAnalysis, analyse_site
from dss_core.tables.reading import Source, TableLike


class Workup:
    """`analyse_survey` in its steps, for a caller that shows the DDD before the ranking is done.

    Bad input is refused here, before any work.
    """

    def __init__(
        self,
        survey: Survey,
        *,
        items: str | Sequence[str] = (),
        library: "LibraryLike | None" = None,
        options: RankingOptions,
        decisions: Decisions = NOTHING_DECIDED,
        run: Runner = run_tasks,
    ) -> None:
        self.survey = survey
        self._options, self._decisions, self._run = options, decisions, run
        self._own = own_items(library, survey.time_ms)
        names = [items] if isinstance(items, str) else list(items)
        expected = library_for(survey.name, survey.time_ms, names, self._own, survey.to_built_in)
        added = {
            name: self._entry_from(each)
            for name, each in entry_names(decisions.additions, taken=[*expected]).items()
        }
        self._library = with_unchosen(
            expected | added,
            survey.time_ms,
            survey.to_built_in,
            is_named=bool(names or self._own),
            depths_m=options.clearance_depths_m,
            dug_up=(*added,),
        )
        options.check_for(survey)
        for each in decisions.overrides:
            anomaly_of(self._index, each.id)

    @cached_property
    def anomalies(self) -> Anomalies:
        """Every anomaly's objects and quality, or the reason that it cannot be analysed."""
        measured, _ = self._checked
        return measured[self._sounding] if self._has_other_soundings else measured

    @cached_property
    def rated(self) -> SurveyAnalysis:
        """The DDD, with the report's ranking, which needs no seeds."""
        survey, site = self.survey, self._site
        return SurveyAnalysis(
            site=site,
            ranked=by_library_match(site, self.anomalies, self._options),
            flags=self._flags(self._sources.of_the_flag()),
            faults=self._faults_by_anomaly(),
            scale_doubt=scale_doubt(self._sources[self._rankable], self._windows, self._munitions),
            munitions=self._munitions,
            windows=self._windows,
            setup=survey.setup if isinstance(survey, Soundings) else None,
            to_built_in=survey.to_built_in,
            own_items=self._own,
            added={name: self._library.expected[name] for name in self._library.dug_up},
            easting=survey.easting,
            northing=survey.northing,
            synthetic=survey.synthetic,
            warnings=survey.warnings,
        )

    @cached_property
    def seeding(self) -> Seeding:
        return Seeding(self._ground, self._munitions, self._options.random_seed)

    def ranked(self) -> SurveyAnalysis:
        """By the chosen ranking, with the analyst's decisions."""
        if self._options.method != "classifier":
            return self.rated.with_decisions(self._decisions)
        if isinstance(self.survey, Soundings):
            batches = self.seeding
            with loading_meanwhile():
                fitted = Sources.joined(self._run(fit_batch, batches))
            return self._by_scores(score_with_seeds(batches, fitted), "classifier", batches)
        sources = self._sources[self._rankable]
        scores = score_without_soundings(sources, self._windows, self._munitions)
        return self._by_scores(scores, "classifier", None)

    def polarizabilities_file(self, name: str) -> bytes:
        """Of each object in the model that a sounding supports, as `read_survey` reads them."""
        n_objects = self._sources.n_objects if isinstance(self.survey, Soundings) else None
        return polarizability_table(
            name, self.survey.ids, self.survey.time_ms, self.anomalies.polarizabilities, n_objects
        )

    def write_seeded_soundings(self, path: Path) -> None:
        """As HDF5, for another classifier to score together with the survey's own."""
        seeded.write_seeded(path, self._soundings, self._sounding[self._rankable], self.seeding)

    def ranked_by(self, scores: TableLike, *, toi_score: str | None) -> SurveyAnalysis:
        """By another classifier's `id` and `score` for every anomaly and every seed."""
        of_seeds, ids = seeded.seed_ids(self.seeding), self.survey.ids
        names, file = self._soundings.names, Source.of(scores)
        ranked = [ids[anomaly] for anomaly in self._rankable]
        needed = [*ranked, *of_seeds, *(names[at] for at in self._over_known_items)]
        found = seeded.read_scores(file, [*dict.fromkeys(names), *of_seeds], needed, toi_score)
        own = with_own_scores(
            self.seeding, *np.split(found, np.cumsum([len(ranked), len(of_seeds)]))
        )
        is_plain = self._munitions.is_plain_match
        seeded.refuse_two_scales(file.name, own.of_anomalies, own.of_seeds, is_plain)
        return self._by_scores(own, "your own scores", self.seeding)

    def _by_scores(self, scores: Scores, method: Method, seeding: Seeding | None) -> SurveyAnalysis:
        ranked = by_scores(
            scores,
            method=method,
            problems=self._problems,
            sources=self._sources[self._rankable],
            windows=self._windows,
            munitions=self._munitions,
            seeding=seeding,
        )
        assert ranked.source is not None
        return replace(
            self.rated,
            ranked=ranked,
            flags=self._flags(ranked.source),
            known_items=self._known_items(scores, ranked),
        ).with_decisions(self._decisions)

    def _known_items(self, scores: Scores, ranked: RankedList) -> list[KnownItem]:
        """How each sounding over a known item fares, as if it were one of the anomalies."""
        if ranked.seeds is None or not len(soundings := self._over_known_items):
            return []
        survey, munitions, fitted = self._soundings, self._munitions, self._checked[0].sources
        assert fitted is not None
        match = plain_match(fitted[soundings], self._windows, munitions)
        share = (scores.of_seeds < scores.of_known_items[:, None]) @ self.seeding.seeds.weight
        return [
            KnownItem(
                id=survey.names[at],
                item=survey.known_item[at],
                best_match=munitions.names[match.item[i]],
                match_size=round(float(np.exp(match.log_size[i])), 2)
                if match.is_plain[i]
                else None,
                share=round(float(share[i]), 3),
            )
            for i, at in enumerate(soundings.tolist())
        ]

    def _faults_by_anomaly(self) -> list[AnomalyFault]:
        """A flag that has a sound measurement as well is not affected."""
        return [
            AnomalyFault(each, anomalies=np.flatnonzero(np.isin(self._sounding, each.soundings)))
            for each in self._checked[1]
        ]

    def _entry_from(self, addition: Addition) -> Floats:
        sources = sources_of_one(self.survey, addition.id)
        return library_entry(sources, self._windows, self.survey.time_ms, addition.id)

    @cached_property
    def _index(self) -> IdIndex:
        return IdIndex(self.survey.ids)

    @cached_property
    def _checked(self) -> tuple[Anomalies, list[SurveyFault]]:
        """With an entry for each sounding. One that has a fault cannot be analysed."""
        if isinstance(self.survey, Polarizabilities):
            return self.survey.anomalies, []
        measured = Anomalies.joined(self._run(analyse_batch, Batches(self._soundings)))
        with threadpool_limits(1):
            faults = faults_of(self._soundings, measured)
        for fault in reversed(faults):
            measured = measured.with_problem(fault.what, fault.soundings)
        return measured, faults

    @property
    def _has_other_soundings(self) -> bool:
        """Than one for each flag: a flag was measured again, or a known item was measured."""
        return len(self._checked[0].problems) > len(self.survey.ids)

    @cached_property
    def _over_known_items(self) -> Ints:
        """The soundings of those that can be analysed."""
        is_usable = np.isin(self._checked[0].problems, ("", LOST_IN_NOISE))
        return np.flatnonzero(is_usable & (self._soundings.flag < 0))

    @cached_property
    def _sounding(self) -> Ints:
        """The one that stands for each flag."""
        if not self._has_other_soundings:
            return np.arange(len(self.survey.ids))
        at_flags = np.flatnonzero(self._soundings.flag >= 0)
        if not len(at_flags):
            raise InputError(f"{self.survey.name} holds only soundings over known items.")
        measured = self._checked[0][at_flags]
        assert measured.sources is not None
        is_usable = np.isin(measured.problems, ("", LOST_IN_NOISE))
        is_like = np.zeros(len(is_usable), bool)
        if is_usable.any():
            seen = munitions_at(measured.sources[is_usable], self._windows, self._library)
            is_like[is_usable] = seen.may_be_munition
        flag = self._soundings.flag[at_flags]
        best = best_measurements(flag, measured.sources, is_usable=is_usable, is_like=is_like)
        return at_flags[best]

    def _flags(self, source: Ints) -> Flags:
        n, survey = len(self.survey.ids), self.survey
        n_measurements, stood_m, heading_deg = np.ones(n, np.int64), np.zeros((n, 2)), np.zeros(n)
        if isinstance(survey, Soundings):
            n_measurements = np.bincount(survey.flag[survey.flag >= 0])
            stood_m, heading_deg = (
                survey.stood_m[self._sounding],
                survey.heading_deg[self._sounding],
            )
        return flags_of(
            self._sources,
            self._windows,
            source=source,
            is_usable=np.isin(np.arange(n), self._rankable),
            sounding=self._sounding,
            n_measurements=n_measurements,
            stood_m=stood_m,
            heading_deg=heading_deg,
        )

    @cached_property
    def _windows(self) -> Windows:
        return windows_of(self.survey)

    @cached_property
    def _sources(self) -> Sources:
        if (fitted := self.anomalies.sources) is not None:
            return fitted
        curves = self.anomalies.polarizabilities
        return sources_from_curves(curves, self.survey.time_ms, self._windows)

    @cached_property
    def _site(self) -> SiteAnalysis:
        survey, name = self.survey, PurePath(self.survey.name).stem
        return analyse_site(
            name, survey.ids, survey.time_ms, self.anomalies, self._library.expected
        )

    @cached_property
    def _ground(self) -> Site:
        sensor, windowed = self._soundings.setup.sensor, self._checked[0].windowed
        assert windowed is not None  # from soundings
        return Site(
            sensor=sensor,
            windows=self._windows,
            data=self._windows.without_soil(windowed[self._sounding[self._rankable]]).astype("f4"),
            sources=self._sources[self._rankable],
            over_known_items=self._windows.without_soil(windowed[self._over_known_items]),
        )

    @cached_property
    def _munitions(self) -> Munitions:
        return munitions_at(self._sources[self._rankable], self._windows, self._library)

    @property
    def _soundings(self) -> Soundings:
        if not isinstance(self.survey, Soundings):
            raise InputError(f"{self.survey.name} holds no soundings to bury seeds in.")
        return self.survey

    @cached_property
    def _problems(self) -> list[str]:
        """A faint sounding has no reliable polarizabilities, but seeds show what it can hold."""
        return ["" if each == LOST_IN_NOISE else each for each in self._site.problems]

    @cached_property
    def _rankable(self) -> Ints:
        return np.flatnonzero([not problem for problem in self._problems])
