"""From a dig list to a verdict. The page, the command and Python all come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from dss_core.display.blocks import Block
from dss_core.display.notebook import Shown
from dss_core.errors import InputError
from dss_core.stopdig.assessment import Assessment, assess
from dss_core.stopdig.decision import Decision
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats import sheets
from dss_core.stopdig.formats.answers import Answers, pairs_of
from dss_core.stopdig.formats.choices import Correction, ReadChoices
from dss_core.stopdig.formats.dig_file import DigFile, build_dig_list, refuse_questions
from dss_core.stopdig.formats.layout import read_dig_table, understand
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show import anomaly_table, checklist, reading, summary
from dss_core.stopdig.show.record import record
from dss_core.stopdig.show.report import stop_dig_report
from dss_core.stopdig.show.usability import OBJECTIVES, Usability
from dss_core.tables.reading import Source, Table, TableLike

if TYPE_CHECKING:
    import pandas as pd


def read_dig_list(
    table: TableLike,
    results: "TableLike | Sequence[TableLike]" = (),
    *,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    results_sheet: str | None = None,
    results_columns: Mapping[str, str] | None = None,
    meanings: Mapping[str, Mapping[Any, str]] | None = None,
    other_results: str | None = None,
    on_conflict: str | Mapping[str, str] | None = None,
    toi_score: str | None = None,
    unit: str | None = None,
    whole_list: bool = False,
    n_anomalies: int | None = None,
    seeds: "TableLike | None" = None,
    excused_types: Mapping[str, str] | None = None,
    corrections: Mapping[str, tuple[str, str]] | None = None,
    explained_holes: Mapping[str, str] | None = None,
) -> DigFile:
    """Read a ranked list, and join any field results to it by ID.

    Nothing is guessed. Whatever could be read two ways raises `InputError` with a question, which
    one of the keywords answers. Each is the `stop-dig` option of the same name.

    Parameters
    ----------
    table
        A path or a DataFrame, with a row for every anomaly, dug or not.
    results
        One or several paths or DataFrames, the oldest first. Where a value or a role must name its
        file, the DataFrames are called `list`, `results 1`, `results 2` and so on.
    sheet, results_sheet
        The worksheet to read.
    columns, results_columns
        From a role to its header, as in `{"rank": "Order"}`, or to "" for no column.
    meanings
        From a role, then a value, to its meaning, as in `{"result": {"see log": "unknown"}}`.
    other_results
        The meaning of all other results in free text, except those that speak of a munition.
    on_conflict
        "later" or "earlier", for all or by ID: which stands where a file takes a result back.
    toi_score
        "high" or "low": the TOI-like end of the score, for a list with no ranks.
    unit
        The survey unit to assess, where the list holds several.
    whole_list
        Vouch that no row is missing and that the results come from digs.
    n_anomalies
        How many the whole list has. Those that `table` lacks count as undug.
    seeds
        The register of planted seeds: a path or a DataFrame.
    excused_types
        From a munition type that was found, to why the library may go without it.
    corrections
        From a quality objective that fails, to its cause and its correction.
    explained_holes
        From the ID of an unresolved hole, to why it need not be dug again.

    Examples
    --------
    >>> import pandas as pd
    >>> ranking = pd.DataFrame({"id": ["A", "B", "C"], "rank": [1, 2, 3]})
    >>> found = pd.DataFrame({"id": ["A"], "result": ["UXO"]})
    >>> read_dig_list(ranking, found).digs.results().tolist()
    ['TOI', 'unknown', 'unknown']
    """
    several = results if isinstance(results, list | tuple) else [results]
    sources = [Source.of(table, "list")]
    sources += [Source.of(each, f"results {number}") for number, each in enumerate(several, 1)]
    answers = Answers(
        sheet=sheet,
        columns=pairs_of(columns),
        results_sheet=results_sheet,
        results_columns=pairs_of(results_columns),
        meanings={role: pairs_of(told) for role, told in (meanings or {}).items()},
        other_results=other_results,
        on_conflict=pairs_of(on_conflict),
        toi_score=toi_score,
        unit=unit,
        whole_list=whole_list,
        n_anomalies=n_anomalies,
        excused_types=pairs_of(excused_types),
        corrections={name: Correction(*said) for name, said in (corrections or {}).items()},
        explained_holes=pairs_of(explained_holes),
    )
    return read_with_answers(sources, answers, None if seeds is None else Source.of(seeds, "seeds"))


def read_with_answers(
    sources: Sequence[Source], answers: Answers, register: Source | None = None
) -> DigFile:
    """For a caller that cannot be asked: an open question is an error that names its option."""
    choices = answers.on_columns([source.name for source in sources])
    tables = _tables(sources, choices)
    layout = understand(tables, choices)
    if any(answers.meanings.values()):
        layout = understand(tables, answers.with_meanings(layout))
    refuse_questions(layout.questions)
    answers.refuse_unused(layout)
    file = build_dig_list(sources[0], sources[1:], tables, layout, register)
    refuse_questions(file.questions)
    for name, _ in answers.explained_holes:
        if IdIndex(file.digs.ids).places_of([name])[0] < 0:
            raise InputError(f"No anomaly has the ID '{name}', so its hole cannot be explained.")
    for name in answers.corrections:
        if name not in OBJECTIVES:
            raise InputError(
                f"There is no quality objective '{name}'; use {', '.join(OBJECTIVES)}."
            )
    return file


def read_as_chosen(
    sources: Sequence[Source], choices: ReadChoices, register: Source | None = None
) -> DigFile:
    """For stored choices. A question that they leave open withholds the verdict, not the list."""
    tables = _tables(sources, choices)
    return build_dig_list(sources[0], sources[1:], tables, understand(tables, choices), register)


def _tables(sources: Sequence[Source], choices: ReadChoices) -> list[Table]:
    return [read_dig_table(each, choices.for_file(i).sheet) for i, each in enumerate(sources)]


@dataclass(frozen=True, repr=False)
class ListVerdict(Shown):
    """The verdict on a dig list. A figure is None where there is no verdict."""

    file: DigFile
    assessment: Assessment
    as_of: int | None = None

    @property
    def digs(self) -> DigList:
        return self.file.digs if self.as_of is None else self.file.digs.as_of(self.as_of)

    @property
    def decision(self) -> Decision:
        """One of "stop", "continue" and "no verdict". See `may_stop` for the checklist too."""
        return self.assessment.claim.decision

    @property
    def may_stop(self) -> bool:
        """Whether the verdict is to stop, and no check fails."""
        return self.assessment.claim.is_met

    @property
    def confidence_now(self) -> float | None:
        return self.assessment.claim.confidence_now

    @property
    def dig_to_rank(self) -> int | None:
        return self.assessment.claim.dig_to_rank

    @property
    def additional_digs(self) -> int | None:
        return self.assessment.claim.additional_digs

    def next_digs(self) -> "pd.DataFrame":
        """The list's own rows for what to dig next, with an empty result and the reason."""
        reasons = sheets.reasons_to_dig(self.digs, self.assessment)
        entries = self.assessment.next_digs
        return _frame(sheets.sheet_columns(self.file, self.digs, entries, reasons))

    def anomalies(self) -> "pd.DataFrame":
        """Every anomaly as it was understood, in dig order."""
        return _frame(anomaly_table.anomaly_columns(self.digs, self.assessment))

    def checklist(self) -> "pd.DataFrame":
        return _frame(checklist.rows(self.digs, self.assessment))

    def objectives(self) -> "pd.DataFrame":
        """Each quality objective that the list has data for: `limit`, `worst` and `failures`."""
        return _frame(map(vars, self.usability.objectives))

    def seeds(self) -> "pd.DataFrame":
        """Each planted seed: whether it was detected, its offsets, predicted type and rank."""
        return _frame(self.usability.seed_rows())

    def finds(self) -> "pd.DataFrame":
        """Each TOI's item and depth, as recovered and as predicted."""
        return _frame(self.usability.find_rows())

    def holes(self) -> "pd.DataFrame":
        """Each hole that does not explain its sounding: `why`, and any `explanation`."""
        return _frame(self.usability.hole_rows())

    @property
    def usability(self) -> Usability:
        return Usability(self.file, self.digs, self.assessment)

    def to_dict(self) -> dict[str, Any]:
        """What `uxo-dss stop-dig --json` prints."""
        return record(self.file, self.digs, self.assessment)

    def next_digs_sheet(self, name: str) -> bytes:
        """As XLSX if the name ends that way, otherwise as CSV."""
        reasons = sheets.reasons_to_dig(self.digs, self.assessment)
        return sheets.field_sheet(name, self.file, self.digs, self.assessment.next_digs, reasons)

    def validation_sheet(self, name: str) -> bytes:
        """The sample, with the seed and the rank that draw it again."""
        if (validation := self.assessment.validation) is None:
            raise InputError("Draw a validation sample first.")
        draw, sample = validation.draw, validation.sample
        reason = f"validation: seed {draw.seed.strip()} after rank {draw.after_rank}"
        return sheets.field_sheet(name, self.file, self.digs, sample, [reason] * len(sample))

    def report(self, *, synthetic: bool = False, like_mine: Sequence[Block] = ()) -> bytes:
        """As a PDF. `like_mine` is the page's check of the verdict on simulated sites."""
        return stop_dig_report(
            self.file, self.digs, self.assessment, synthetic=synthetic, like_mine=like_mine
        )

    def blocks(self) -> list[Block | None]:
        digs, result = self.digs, self.assessment
        return [
            summary.answer(result),
            summary.next_digs(digs, result, most=10),
            summary.goals(result),
            summary.published(result),
            checklist.listing(digs, result),
            summary.sampling(result),
            *self.usability.blocks(),
            reading.effects(self.file),
            reading.listing(self.file),
        ]

    def __repr__(self) -> str:
        return (
            f"ListVerdict(decision={self.decision!r}, confidence_now={self.confidence_now}, "
            f"dig_to_rank={self.dig_to_rank}, additional_digs={self.additional_digs})"
        )


def assess_list(
    dig_list: "DigFile | TableLike",
    settings: StopSettings | None = None,
    *,
    as_of: int | None = None,
    **changes: Any,
) -> ListVerdict:
    """Say whether digging may stop, and what to dig next. This is the Stop-dig page's verdict.

    Parameters
    ----------
    dig_list
        What `read_dig_list` returned, or a path or a DataFrame that raises no questions.
    settings
        The confidence, the goal, the checklist's numbers and any validation draw.
    as_of
        Assess the list as it stood after this many digs, taken in list order.
    **changes
        Single settings, as in `confidence=0.99` or `goal=Goal(max_left=1)`.

    Examples
    --------
    >>> import pandas as pd
    >>> found = ["TOI"] * 30 + ["clutter"] * 9 + ["TOI"] + ["clutter"] * 160 + [None] * 800
    >>> table = pd.DataFrame({"rank": range(1, 1001), "result": found})
    >>> verdict = assess_list(table, confidence=0.99)
    >>> verdict.decision, len(verdict.next_digs()) == verdict.additional_digs
    ('continue', True)
    """
    file = dig_list if isinstance(dig_list, DigFile) else read_dig_list(dig_list)
    digs = file.digs if as_of is None else file.digs.as_of(as_of)
    return ListVerdict(file, assess(digs, replace(settings or StopSettings(), **changes)), as_of)


def _frame(data: object) -> "pd.DataFrame":
    import pandas as pd  # noqa: PLC0415  (slow to import, and no command needs it)

    return pd.DataFrame(data)
