"""Telling from a field crew's words which munition was found, and whether a library has it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

_CALIBRE = re.compile(r"(?<![\w.])(?<!\d,)(\d+(?:[.,]\d+)?)[ -]?(mm|in(?:ch)?|\"|lbs?)(?![a-z])")
_SHARES_A_UNIT = re.compile(r"(?<![\w.])(\d{2,3})/(?=\d{2,3} ?mm)")  # as in 105/37mm
_BETWEEN_PARTS = re.compile(r"[;&+]|,(?!\d)| and ", re.I)
_HAVE_NO_CALIBRE = {"grenade", "mine", "landmine", "bomb", "bomblet", "submunition"}
_SIZES = ("small", "medium", "large")  # of an ISO, but also of a dent in one
_ISO = r"iso(?:[ -]?[48]0)?"  # with or without its pipe's schedule
_SIZED_ISO = re.compile(
    r"\b(?:{0})[ -]{1}\b|\b{1}\W{{1,2}}(?:{0})\b".format("|".join(_SIZES), _ISO), re.I
)
_WORD = re.compile(r"[^\W_]+(?:\.\d\w*)?")
_ENTRY_OF_A_TYPE = re.compile(r" \(.*\)$| × [\d.]+$")  # as in "37mm (A-12)" and "37mm × 0.9"
_SAYS_NO_TYPE = {
    *("toi", "uxo", "mec", "dmm", "mdeh", "munition", "munitions", "ordnance", "item", "seed"),
    *("unknown", "other", "na", "n", "a", "nan", "null", "yes", "he", "live", "intact"),
}


def _spelt_alike(text: str) -> str:
    """In lower case, with each calibre as one word: '2,36 Inch' is '2.36in'."""

    def calibre(found: re.Match[str]) -> str:
        unit = {"m": "mm", "l": "lb"}.get(found[2][0], "in")
        return f" {found[1].replace(',', '.')}{unit} "

    plain = re.sub(rf"\b{_ISO}\b", "iso", unicodedata.normalize("NFKC", text).casefold())
    return _CALIBRE.sub(calibre, _SHARES_A_UNIT.sub(r"\1mm ", plain))


def _calibres(text: str) -> list[str]:
    return ["".join(each) for each in _CALIBRE.findall(_spelt_alike(text))]


def _words(text: str) -> set[str]:
    words = {*_WORD.findall(_spelt_alike(text))}
    if isos := " ".join(_SIZED_ISO.findall(text)).casefold():
        words -= {size for size in _SIZES if size not in isos}
    return words


def type_of_entry(name: str) -> str:
    """A library may hold several entries of one type."""
    return _ENTRY_OF_A_TYPE.sub("", name) or name


@lru_cache(4096)
def type_name(name: str) -> str:
    """The one name of a munition type, however a library or a crew writes it.

    >>> [type_name(each) for each in ("37mm M74 AP-T", "Small ISO80", "Mk 2 grenade (A-12)")]
    ['37mm', 'ISO Small', 'Mk 2 grenade']
    """
    if iso := _SIZED_ISO.search(name):
        return f"ISO {next(size for size in _SIZES if size in iso[0].casefold()).title()}"
    if calibres := _calibres(name):
        return calibres[0].replace("in", "-in")
    return type_of_entry(" ".join(name.split()))


def type_key(name: str) -> str:
    """Equal for two names of one type."""
    return type_name(name).casefold()


def types_of(names: Iterable[str]) -> list[str]:
    """Each type among these names, once."""
    return [*{type_key(name): type_name(name) for name in names}.values()]


def known_type(text: str, library: Sequence[str]) -> str | None:
    """The library's type that the text has every word of, or else the calibre of."""
    types, words = [*map(type_of_entry, library)], _words(text)
    by_words = [kind for kind in types if _words(kind) and _words(kind) <= words]
    by_calibre = [kind for kind in types if words & {*_calibres(kind)}]
    return max(by_words, key=len, default=None) or next(iter(by_calibre), None)


def foreign_types_in(*, item: str, result: str, library: Sequence[str]) -> list[str]:
    """The types that the find names and the library lacks.

    A result such as "UXO - 105mm" names one only by its calibre. An item's own words name one too.
    """
    text = f"{item}; {result}"
    calibres, is_known = [*dict.fromkeys(_calibres(text))], known_type(text, library)
    if not (calibres or is_known):
        return [item.strip()] if _words(item) - _SAYS_NO_TYPE else []
    without_a_calibre = [
        part.strip()
        for part in _BETWEEN_PARTS.split(item)
        if {word.removesuffix("s") for word in _words(part)} & _HAVE_NO_CALIBRE
        and not _calibres(part)
    ]
    # A type that was added in the crew's own words may have more of them than the ISO's name.
    without_a_calibre += [
        iso for iso in _SIZED_ISO.findall(item) if not any(known_type(k, [iso]) for k in library)
    ]
    named = without_a_calibre if is_known and len(calibres) <= 1 else calibres + without_a_calibre
    return [each for each in named if not known_type(each, library)]


def cannot_be(seed_type: str, text: str) -> bool:
    """Whether a find's words give it a calibre in millimetres, and nothing of this seed's."""
    has_calibre = any(each.endswith("mm") for each in _calibres(text))
    return has_calibre and not _words(text) & {"seed", "inert", *_words(seed_type)}


def is_same_type(first: str, second: str) -> bool:
    return bool(known_type(first, [second]) or known_type(second, [first]))
