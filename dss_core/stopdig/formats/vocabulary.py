"""The column names and cell values that dig lists use, and what each one means."""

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
    "easting": "Easting",
    "northing": "Northing",
}

_HEADERS = {
    "id": _words(
        "targetid, anomalyid, sourceid, flagid, targetno, targetnumber, anomalyno, "
        "anomalynumber, target, anomaly, flag, id"
    ),
    "rank": _words("rank, ranking, digrank, digorder, rankorder"),
    "score": _words("decisionstatistic, decisionmetric, score, misfit, probability, metric"),
    "result": _words(
        "result, results, digresult, digresults, fieldresult, groundtruth, truth, label, "
        "outcome, find, finds, finding, toi, istoi, intrusiveresult, recovered"
    ),
    "dug": _words("dug, isdug, excavated, investigated"),
    "category": _words("category, digcategory, digdecision, decision, dig"),
    "seed": _words("seed, isseed, seeded, qcseed, qaseed, blindseed"),
    "easting": _words("easting, eastingm, utme, utmx, east, x, xm"),
    "northing": _words("northing, northingm, utmn, utmy, north, y, ym"),
}
_ROLE_OF = {name: role for role, names in _HEADERS.items() for name in names}

MEANINGS = {
    "result": {"toi": "TOI", "seed": "Seed (TOI)", "clutter": "Clutter", "unknown": "Unknown"},
    "category": {
        "training": "Training",
        "cannot-analyze": "Cannot analyze",
        "dig": "Ranked: dig",
        "no-dig": "Ranked: do not dig",
        "ranked": "Ranked",
    },
    "dug": {"dug": "Dug", "not-dug": "Not dug"},
    "seed": {"seed": "Seed", "not-seed": "Not a seed"},
}

_YES, _NO = _words("yes, y, true"), _words("no, n, false")
_VALUES = {
    "result": {
        "toi": (*_words("toi, uxo, mec, dmm, munition, ordnance, target of interest"), *_YES),
        "seed": _words("seed, qc seed, qa seed, blind seed, seed item, validation seed, iso"),
        "clutter": (
            *_words(
                "clutter, non toi, nontoi, not toi, md, nmrd, nmd, rrd, frag, fragment, scrap, "
                "munitions debris, range related debris, non munitions related debris, debris, "
                "cultural debris, hot rock, geology, no contact, no find, false alarm"
            ),
            *_NO,
        ),
        "unknown": _words(
            ", unknown, inaccessible, not accessible, no access, not dug, undug, pending, "
            "not investigated, tbd, na, n a, nan, null"
        ),
    },
    "category": {
        "training": _words("training, train, training data, training dig"),
        "cannot-analyze": _words(
            "cannot analyze, cannot analyse, can t analyze, can t analyse, cant analyze, "
            "cant analyse, inconclusive"
        ),
        "dig": _words("dig, likely toi, high confidence toi, toi, cannot decide"),
        "no-dig": _words(
            "no dig, do not dig, don t dig, leave, likely clutter, likely non toi, "
            "high confidence non toi, non toi, clutter"
        ),
        "ranked": _words(", ranked"),
    },
    "dug": {"dug": ("dug", *_YES), "not-dug": ("", "not dug", *_NO)},
    "seed": {"seed": ("seed", *_YES), "not-seed": ("", *_NO)},
}
_MEANING_OF = {
    role: {word: meaning for meaning, words in meanings.items() for word in words}
    for role, meanings in _VALUES.items()
}
_FLAGS = {"result": ("clutter", "toi"), "seed": ("not-seed", "seed"), "dug": ("not-dug", "dug")}
_FLAG_HEADERS = {
    "label",
    "groundtruth",
    "truth",
    "toi",
    "istoi",
    *_HEADERS["seed"],
    *_HEADERS["dug"],
}


def _key(header: str) -> str:
    return header_key(header).removeprefix("uxa")


def role_of(header: str) -> str | None:
    return _ROLE_OF.get(_key(header))


def columns_for(role: str, headers: list[str]) -> list[str]:
    """The headers that could fill a role, best name first."""
    found = [header for header in headers if role_of(header) == role]
    return sorted(found, key=lambda header: _HEADERS[role].index(_key(header)))


def usual_meanings(role: str, header: str, values: list[str]) -> list[str | None]:
    """What each value of a column means, or None where the user has to say.

    1 and 0 are read as yes and no only under a header that asks a yes-or-no question, and only
    if the column has no other number. Anything else numeric is a code, and codes differ by tool.
    """
    digits = {value: value.removesuffix(".0") for value in values if any(map(str.isdigit, value))}
    is_flag = role in _FLAGS and _key(header) in _FLAG_HEADERS and {*digits.values()} <= {"0", "1"}
    is_flag = is_flag and not any(map(str.isdigit, header))  # a legend, as in "Label (0=TOI)"
    meanings: list[str | None] = []
    for value in values:
        if is_flag and value in digits:
            meanings.append(_FLAGS[role][int(digits[value])])
        elif plain(value) in _YES + _NO and _key(header) in ("find", "finds", "recovered"):
            meanings.append(None)  # "something was found" is not "a TOI was found"
        elif ("?" in value and plain(value)) or (not plain(value) and value.strip("*?-. ")):
            meanings.append(None)  # "clutter?" is a doubt, and a tick could mean either
        else:
            meanings.append(_MEANING_OF[role].get(plain(value)))
    return meanings
