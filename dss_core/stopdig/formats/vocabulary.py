"""The column names and cell values that dig lists use, and what each one means."""

import re
from functools import lru_cache

from dss_core.tables.reading import header_key, plain


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(","))


ROLES = {
    "id": "ID",
    "rank": "Rank",
    "score": "Score",
    "result": "Dig result",
    "dug": "Dug",
    "category": "Category",
    "seed": "Seed",
    "unit": "Survey unit",
    "easting": "Easting",
    "northing": "Northing",
}
RESULTS_ROLES = ("id", "result", "dug", "seed", "unit")  # those that a file of results can have

_HEADERS = {
    "id": _words(
        "targetid, anomalyid, anomid, sourceid, flagid, targetno, targetnumber, anomalyno, "
        "anomalynumber, anomno, target, anomaly, anom, flag, id"
    ),
    "rank": _words("rank, ranking, digrank, digorder, rankorder, digpriority, priority"),
    "score": _words("decisionstatistic, decisionmetric, score, misfit, probability, metric"),
    "result": _words(
        "result, results, digresult, digresults, fieldresult, groundtruth, truth, label, outcome, "
        "find, finds, finding, toi, istoi, intrusiveresult, intrusivefinding, recovered"
    ),
    "dug": _words("dug, isdug, excavated, investigated, digstatus"),
    "category": _words("category, digcategory, digdecision, decision, dig"),
    "seed": _words("seed, isseed, seeded, qcseed, qaseed, blindseed"),
    "easting": _words("easting, eastingm, utme, utmx, east, x, xm"),
    "northing": _words("northing, northingm, utmn, utmy, north, y, ym"),
}
_ROLE_OF = {name: role for role, names in _HEADERS.items() for name in names}
_SHAPEFILE_HEADER_LENGTH = 10
# A list's own "item" or "depth" may be a prediction, so there only a recovered one counts.
_RECOVERED = "(?:found|find|recovered|actual|measured|field)"
_DESCRIBING = {
    "item": "(?:(?:item|munitions?|ordnance)(?:type|name|description)?|type|description|"
    "nomenclature|identification)",
    "depth": "(?:item)?depth",
}
# These can only be of a dig, in whichever file they stand.
_OF_ANY_DIG = {
    "found_easting": f"(?:{_RECOVERED}|item)(?:easting|x)m?",
    "found_northing": f"(?:{_RECOVERED}|item)(?:northing|y)m?",
    "date": "(?:dig|intrusive|excavation|investigation)date|datedug|date",
    "cleared": "(?:is|was)?(?:hole|excavation|anomaly)(?:is|was)?(?:clear|cleared|resolved)(?:yn)?|"
    "(?:is)?cleared(?:yn)?",
}
_LENGTH_UNIT = "(?:m|cm|mm|ft|in)?"

MEANINGS = {
    "result": {
        "toi": "TOI",
        "seed": "Seed (TOI)",
        "clutter": "Clutter",
        "empty": "Empty hole",
        "unknown": "Unknown",
    },
    "category": {
        "training": "Training",
        "cannot-analyze": "Cannot analyze",
        "dig": "Ranked: dig",
        "no-dig": "Ranked: do not dig",
        "ranked": "Ranked",
    },
    "dug": {"dug": "Dug", "not-dug": "Not dug", "unstated": "As the result says"},
    "seed": {"seed": "Seed", "not-seed": "Not a seed"},
}

_YES, _NO = _words("yes, y, true"), _words("no, n, false")
_CLEARED = (*_YES, *_words("1, 1 0, t, x, clear, cleared, resolved, ok, pass, passed"))
_BLANK = _words(", na, n a, nan, null")
_NOT_DUG = _words(
    "inaccessible, not accessible, no access, not dug, undug, pending, not investigated, "
    "not excavated, not started, incomplete"
)
_VALUES = {
    "result": {
        "toi": (
            *_words(
                "toi, uxo, mec, dmm, mdeh, munition, ordnance, target of interest, "
                "unexploded ordnance, discarded military munition, discarded military munitions"
            ),
            *_YES,
        ),
        "seed": _words("seed, qc seed, qa seed, blind seed, seed item, validation seed, iso"),
        "clutter": (
            *_words(
                "clutter, non toi, nontoi, not toi, non uxo, not uxo, non mec, md, mdas, cd, nmrd, "
                "nmd, rrd, frag, fragment, fragments, scrap, munitions debris, munition debris, "
                "range related debris, non munitions related debris, debris, cultural debris, "
                "hot rock, geology, false alarm"
            ),
            *_NO,
        ),
        "empty": _words("no contact, no find, nothing found, nothing, empty, empty hole, dry hole"),
        "unknown": ("unknown", "tbd", *_NOT_DUG, *_BLANK),
    },
    "category": {
        "training": _words("training, train, training data, training dig, must dig"),
        "cannot-analyze": _words(
            "cannot analyze, cannot analyse, can t analyze, can t analyse, cant analyze, "
            "cant analyse, inconclusive"
        ),
        "dig": _words("dig, likely toi, high confidence toi, toi, cannot decide"),
        "no-dig": _words(
            "no dig, do not dig, don t dig, leave, likely clutter, likely non toi, "
            "high confidence non toi, non toi, clutter"
        ),
        "ranked": ("ranked", *_BLANK),
    },
    "dug": {
        "dug": (*_words("dug, excavated, investigated, complete, completed, done"), *_YES),
        "not-dug": (*_NOT_DUG, *_BLANK, *_NO),
    },
    "seed": {"seed": ("seed", *_YES), "not-seed": (*_BLANK, *_NO)},
}
_MEANING_OF = {
    role: {word: meaning for meaning, words in meanings.items() for word in words}
    for role, meanings in _VALUES.items()
}
_FLAGS = {"result": ("clutter", "toi"), "seed": ("not-seed", "seed"), "dug": ("not-dug", "dug")}
_FLAG_HEADERS = {
    *_words("label, groundtruth, truth, toi, istoi, dug, isdug, excavated, investigated"),
    *_HEADERS["seed"],
}

# A result may go on to describe the find, as in "UXO - 37mm", in words that cannot change it.
_PARTS = re.compile(r"[()\[\],;:/+]|\s[-–—]\s")
_SIZE = r"small|medium|large"
_MUNITION = rf"\d++(?: ?(?:mm|inch|in|lb))?|mk|m\d+|he|{_SIZE}|projectile|mortar|grenade|rocket|iso"
_SCRAP = rf"{_SIZE}|nails?|wire|cans?|bolts?|horseshoe|rebar|chain|foil|metal|steel|pipe|fence"
_DESCRIPTIONS = {"toi": _MUNITION, "seed": _MUNITION, "clutter": _SCRAP}
_ISO = re.compile(rf"(?:(?:{_SIZE}) )?iso(?: ?[48]0)?(?: (?:{_SIZE}))?(?: seed)?")
_MAY_BE_TOI = re.compile(
    r"\b(toi|uxo|mec|dmm|mppeh|mdeh|seeds?|iso|live|intact|fu[sz]ed?|munitions?|ordnance|"
    r"projectile|mortar|grenade|rocket|bomb|shell|round|mine|\d+ ?mm)\b"
)


def key_of(header: str) -> str:
    return header_key(header).removeprefix("uxa")


def role_of(header: str) -> str | None:
    key = key_of(header)
    if key in _ROLE_OF or len(header) != _SHAPEFILE_HEADER_LENGTH or len(key) < 7:
        return _ROLE_OF.get(key)
    roles = {role for name, role in _ROLE_OF.items() if name.startswith(key)}
    return roles.pop() if len(roles) == 1 else None


def describes_a_find(header: str, what: str, *, may_be_predicted: bool) -> bool:
    """Whether a column holds this one of `choices.OF_A_DIG`."""
    if what in _OF_ANY_DIG:
        return re.fullmatch(_OF_ANY_DIG[what], key_of(header)) is not None
    name = _DESCRIBING[what]
    forms = f"{_RECOVERED}{name}|{name}{_RECOVERED}" + ("" if may_be_predicted else f"|{name}")
    return re.fullmatch(f"(?:{forms}){_LENGTH_UNIT}", key_of(header)) is not None


def count_known(cells: list[str]) -> int:
    """How much a row looks like a header.

    TOI, Seed and Dig name columns but are also values, so a row of them alone is not one.
    """
    known = [cell for cell in cells if role_of(cell)]
    n_also_values = sum(any(plain(c) in words for words in _MEANING_OF.values()) for c in known)
    n_only_names = len(known) - n_also_values
    return 2 * n_only_names + bool(n_also_values) if n_only_names else 0


def columns_for(role: str, headers: list[str]) -> list[str]:
    """The headers that could fill a role, best name first."""
    names = _HEADERS.get(role, ())
    return sorted(
        (header for header in headers if role_of(header) == role),
        key=lambda header: names.index(key) if (key := key_of(header)) in names else 0,
    )


def is_blank(value: str) -> bool:
    """Whether a cell says nothing at all, as opposed to "not dug"."""
    return plain(value) in _BLANK


def says_cleared(value: str) -> bool | None:
    """None for a blank. Anything but a plain yes leaves the hole in doubt."""
    if value in ("\N{CHECK MARK}", "\N{HEAVY CHECK MARK}") or plain(value) in _CLEARED:
        return True
    return None if is_blank(value) else False


def is_code(value: str) -> bool:
    """A number, a letter, a tick, or yes or no: what it stands for differs from file to file."""
    return plain(value) in _YES + _NO or sum(map(str.isalpha, value)) < 2


def may_be_toi(value: str) -> bool:
    return _MAY_BE_TOI.search(plain(value)) is not None


@lru_cache(4096)
def meaning_of_words(role: str, value: str) -> str | None:
    """What a cell means whatever its header, or None."""
    words = plain(value)
    if ("?" in value and words) or (not words and value.strip("*?-. ")):
        return None  # "clutter?" is a doubt, and a tick could mean either
    if role != "result" or words in _MEANING_OF[role]:
        return _MEANING_OF[role].get(words)
    parts = [part for part in map(plain, _PARTS.split(value)) if part]
    meanings = ["seed" if _ISO.fullmatch(part) else _MEANING_OF[role].get(part) for part in parts]
    if len(stated := set(filter(None, meanings))) != 1 or {*parts} & {*_YES, *_NO}:
        return None
    meaning = stated.pop()
    harmless = _DESCRIPTIONS.get(meaning)
    described = (part for part, known in zip(parts, meanings, strict=True) if not known)
    if all(harmless and re.fullmatch(rf"(?:(?:{harmless}) ?){{1,6}}", p[:60]) for p in described):
        return meaning
    return None


def usual_meanings(role: str, header: str, values: list[str]) -> list[str | None]:
    """What each value of a column means, or None where the user has to say.

    1 and 0 are read as yes and no only under a header that asks a yes-or-no question, and only if
    the column holds no other code and no answer in words: there, 0 may be a lookup of a blank.
    """
    by_words = [meaning_of_words(role, value) for value in values]
    if key_of(header) in ("find", "finds", "recovered"):  # "something was found" is not "a TOI"
        yes_or_no = [plain(value) in _YES + _NO for value in values]
        by_words = [None if flag else m for flag, m in zip(yes_or_no, by_words, strict=True)]
    has_legend = any(map(str.isdigit, header))  # as in "Label (0=TOI)"
    if role not in _FLAGS or key_of(header) not in _FLAG_HEADERS or has_legend:
        return by_words
    flags = dict(zip(("0", "1"), _FLAGS[role], strict=True))
    as_flags = [flags.get(value.removesuffix(".0")) for value in values]
    only_flags = all(
        flag or is_blank(value) or meaning == "unknown"
        for value, flag, meaning in zip(values, as_flags, by_words, strict=True)
    )
    if not only_flags:
        return by_words
    return [flag or meaning for flag, meaning in zip(as_flags, by_words, strict=True)]
