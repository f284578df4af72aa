"""Answers as a command or a program gives them, sorted to the files that they belong to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from dss_core.errors import InputError
from dss_core.stopdig.formats import vocabulary
from dss_core.stopdig.formats.choices import EVERY_CONFLICT, Correction, FileChoices, ReadChoices
from dss_core.stopdig.formats.understood import Layout, quoted
from dss_core.stopdig.formats.values import OPTIONS, fold

Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Answers:
    """A value, or a role for a file of results, may begin with the file's name and a colon.

    The name may hold wildcards, as in `week*.csv:0`.
    """

    sheet: str | None = None
    columns: Pairs = ()  # role, header
    results_sheet: str | None = None
    results_columns: Pairs = ()
    meanings: Mapping[str, Pairs] = field(default_factory=dict)  # by role: value, meaning
    other_results: str | None = None
    on_conflict: Pairs = ()  # ID or EVERY_CONFLICT, and "later" or "earlier"
    toi_score: str | None = None
    unit: str | None = None
    whole_list: bool = False
    n_anomalies: int | None = None
    excused_types: Pairs = ()  # a munition type, and why the library may lack it
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    explained_holes: Pairs = ()  # an ID, and why its hole need not be dug again

    def on_columns(self, names: Sequence[str]) -> ReadChoices:
        """All but the meanings, which can be placed only once the columns are known."""
        if len(names) == 1 and (self.results_sheet or self.results_columns or self.on_conflict):
            raise InputError("There is an answer about a file of results, but no such file.")
        for _, stands in self.on_conflict:
            if stands not in ("later", "earlier"):
                raise InputError(f"In a conflict the later or the earlier stands, not '{stands}'.")
        listed = FileChoices(self.sheet, other_results=self.other_results)
        for role, header in self.columns:
            listed = listed.with_column(role, header)
        files = [listed] + [
            FileChoices(
                self.results_sheet,
                other_results=self.other_results,
                on_conflict=dict(self.on_conflict),
            )
            for _ in names[1:]
        ]
        for key, header in self.results_columns:
            named, role = _scope(key, names)
            for index in set(named or range(len(names))) - {0}:
                files[index] = files[index].with_column(role, header)
        return ReadChoices(
            files=tuple(files),
            toi_score=self.toi_score,
            unit=self.unit,
            whole_list=self.whole_list,
            n_anomalies=self.n_anomalies,
            excused_types=dict(self.excused_types),
            corrections=dict(self.corrections),
            explained_holes=dict(self.explained_holes),
        )

    def with_meanings(self, layout: Layout) -> ReadChoices:
        """`layout` comes from `on_columns`."""
        choices, names = layout.choices, [file.name for file in layout.files]
        for role, pairs in self.meanings.items():
            if role not in OPTIONS:
                raise InputError(f"Only {quoted([*OPTIONS])} have values to explain, not '{role}'.")
            for key, meaning in pairs:
                named, value = _scope(key, names)
                for index in named or _files_meant(layout, role, value):
                    told = choices.for_file(index).with_meaning(role, value, meaning.lower())
                    choices = choices.with_file(index, told)
        return choices

    def refuse_unused(self, layout: Layout) -> None:
        """An answer to a question that these files could never raise is a mistake."""
        listed = layout.files[0]
        if self.toi_score and not layout.ordered_by_score:
            raise InputError(
                f"--toi-score does not apply: {listed.name} is ordered by its column "
                f"'{listed.columns['rank']}'. To order it by a score, add --column rank=."
            )
        if self.unit is not None and not listed.columns["unit"]:
            raise InputError("--unit needs the column of survey units: add --column unit=HEADER.")
        roles_read = {value.role for file in layout.files for value in file.values}
        for role, pairs in self.meanings.items():
            if pairs and role not in roles_read:
                raise InputError(f"{OPTIONS[role]} does not apply: no file has a {role} column.")


def pairs_of(given: Mapping[str, str] | Pairs | str | None) -> Pairs:
    """From the forms that Python's callers may use. A bare word answers every conflict."""
    if isinstance(given, str):
        return [(EVERY_CONFLICT, given)]
    pairs = given.items() if isinstance(given, Mapping) else given or ()
    return [(str(key), value) for key, value in pairs]


def _scope(key: str, names: Sequence[str]) -> tuple[list[int], str]:
    """The files that a key names, and the rest of it. A colon may also be part of a value."""
    pattern, colon, rest = key.partition(":")
    named = [i for i, name in enumerate(names) if colon and fnmatchcase(name, pattern)]
    return named, rest.strip() if named else key


def _files_meant(layout: Layout, role: str, value: str) -> list[int]:
    """Words mean the same everywhere. A code is explained for one file: the one that asked."""
    holding = {
        index: each.meaning
        for index, file in enumerate(layout.files)
        for each in file.values
        if each.role == role and fold(each.value) == fold(value)
    }
    if not vocabulary.is_code(value):
        return [*holding]
    meant = [index for index, meaning in holding.items() if meaning is None] or [*holding]
    if len(meant) > 1:
        names = [layout.files[index].name for index in meant]
        raise InputError(
            f"The code '{value}' stands in {quoted(names)}, and may mean something else in each. "
            f'Name the file, as in {OPTIONS[role]} "{names[-1]}:{value}=MEANING", or all of them, '
            f'as in "*:{value}=MEANING".'
        )
    return meant
