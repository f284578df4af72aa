"""Testing a survey's soundings against physics and against each other, before they are ranked.

A synthetic seed shares whatever is added to a sounding, such as noise or soil. It does not share
what changes a real object's signal: a sign, a gain, a loop, a height. These checks look for that.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.likelihood import soft_log
from dss_core.classify.sources import Sources
from dss_core.errors import name_some
from dss_core.survey.anomalies import Anomalies
from dss_core.survey.inputs import FaultySurvey, Soundings
from dss_core.survey.loop_checks import LoopCheck, LoopFault
from dss_core.survey.repairs import Change
from dss_core.survey.stretches import affected, greatest_step, next_to

_NEARLY_ALL = 0.9  # of the soundings: a fault in so many is the whole survey's
_MOST_OF_A_KIND = 6  # faults that one check may find, one after another
_LEAST_STRETCH = 8  # soundings
_CLEAR_SIGN = 8  # an object's size over its error, from which its sign is sure
_STRONG, _MOST_UNFITTED = 300, 0.02  # early energy over the noise; and the share of it unfitted
_SORTED = 0.6  # a correlation of size with order, above which a file is not in recording order
# The least steps that matter. All but the depth are differences of a logarithm.
_SMALLER, _FASTER, _DEEPER_M, _WORSE_FIT, _OTHER_NOISE = -0.35, -0.2, 0.06, 0.7, 0.3
_LARGER_SOURCES = 0.3  # of a survey: so long a stretch of them is no mere target area
_QUIET, _MAY_BE_QUIET, _QUIET_SHARE = -3, -1.5, 0.04  # in the backgrounds' own spreads of noise
_STRIP_SIZE = 0.35  # how far a known item's ln L may stray from that of its other soundings


@dataclass(frozen=True)
class SurveyFault:
    what: str  # as a phrase, which is also why each of its soundings cannot be analysed
    soundings: Ints  # in the order of the file
    repair: str | None = None  # that would undo it, if the analyst knows it to be so


@dataclass(frozen=True)
class AnomalyFault:
    """A fault, with the anomalies that it leaves without a usable sounding."""

    fault: SurveyFault
    anomalies: Ints


@dataclass(frozen=True)
class _Found:
    what: str
    is_affected: Bools  # over the soundings that were checked
    change: Change | None = None
    likeliest: slice | None = None  # where it has other ends than `is_affected`


@dataclass(frozen=True)
class _Checked:
    """The soundings that were fitted and that no check has set aside yet, in recording order."""

    survey: Soundings
    at: Ints  # their places in the file
    sources: Sources
    windowed: Floats
    log_noise: Floats

    def only(self, kept: Bools) -> "_Checked":
        parts = (self.at, self.sources, self.windowed, self.log_noise)
        return _Checked(self.survey, *(each[kept] for each in parts))  # type: ignore[arg-type]

    @property
    def log_sizes(self) -> Floats:
        """(sounding, window): ln (L1 + L2 + L3) of the main object."""
        curves, std = (self.sources.of_main(e) for e in (self.sources.curves, self.sources.std))
        return soft_log(np.abs(curves.sum(axis=1)), np.linalg.norm(std, axis=1))


def faults_of(survey: Soundings, measured: Anomalies) -> list[SurveyFault]:
    """Each check sees the soundings that those before it have left.

    A fault of nearly every sounding leaves nothing to rank, and raises `FaultySurvey`.
    """
    assert measured.sources is not None
    assert measured.windowed is not None
    assert measured.log_noise is not None
    order = np.argsort(survey.number)
    order = order[np.isfinite(measured.sources.misfit[order]).all(axis=1)]
    left = _Checked(
        survey, order, measured.sources[order], measured.windowed[order], measured.log_noise[order]
    )
    faults = []
    for check, may_be_accepted in _CHECKS.items():
        if may_be_accepted:
            left = left.only(~survey.is_accepted[left.at] & ~measured.is_empty[left.at])
        for _ in range(_MOST_OF_A_KIND):
            if not len(left.at) or (found := check(left)) is None:
                break
            change = found.change or (Change("accept") if may_be_accepted else None)
            if found.is_affected.sum() >= _NEARLY_ALL * len(order):
                raise FaultySurvey(
                    f"In {survey.name}, {found.what}.", str(change) if change else None
                )
            faults += _by_stretch(found, change, left)
            left = left.only(~found.is_affected)
    return faults


def _by_stretch(found: _Found, change: Change | None, checked: _Checked) -> list[SurveyFault]:
    """A fault for each stretch, with its repair; and one for the scattered soundings, with none."""
    number, is_scattered = checked.survey.number, found.is_affected.copy()
    runs = np.flatnonzero(np.diff(found.is_affected, prepend=False, append=False)).reshape(-1, 2)
    stretches = runs[np.diff(runs)[:, 0] >= _LEAST_STRETCH]
    if np.diff(stretches).sum() < found.is_affected.sum() / 2:
        stretches = stretches[:0]
    faults = []
    for start, stop in stretches.tolist():
        is_scattered[start:stop] = False
        # A stretch also holds the soundings that were too faint or too broken to be checked.
        first, last = number[checked.at[[start, stop - 1]]].tolist()
        within = np.flatnonzero((number >= first) & (number <= last))
        if found.likeliest:
            first, last = number[checked.at[found.likeliest][[0, -1]]].tolist()
        if change and change.action != "leave out":
            change = replace(change, stretch=(first, last))
        faults.append(SurveyFault(found.what, within, str(change) if change else None))
    if is_scattered.any():
        repair = str(change) if change and change.action == "leave out" else None
        faults.append(SurveyFault(found.what, np.sort(checked.at[is_scattered]), repair))
    return faults


def _copied(checked: _Checked) -> _Found | None:
    """As when a recorder sticks, or one day's data are exported under another's IDs."""
    flags = checked.survey.flag[checked.at].tolist()
    values, flags_with = [each.tobytes() for each in checked.windowed], dict[bytes, set[int]]()
    for each, flag in zip(values, flags, strict=True):
        flags_with.setdefault(each, set()).add(flag)
    is_copy = np.array([len(flags_with[each] - {-1}) > 1 for each in values])
    return _Found("one sounding is recorded at several flags", is_copy) if is_copy.any() else None


def _dead_loop(checked: _Checked) -> _Found | None:
    return _of_a_loop(checked, _loop_check(checked).dead())


def _miswired(checked: _Checked) -> _Found | None:
    return _of_a_loop(checked, _loop_check(checked).miswired())


def _loop_check(checked: _Checked) -> LoopCheck:
    setup = checked.survey.setup
    return LoopCheck(setup.sensor, setup.background.windows, checked.windowed, checked.sources)


def _of_a_loop(checked: _Checked, fault: LoopFault | None) -> _Found | None:
    if fault is None:
        return None
    change = fault.change
    assert change.kind is not None
    in_the_file = [0, *checked.survey.wiring.in_use(change.kind).tolist()]
    loops, partners = (
        tuple(in_the_file[n] for n in each) for each in (change.loops, change.partners)
    )
    if len(loops) == 1:
        subject = f"{change.kind} {loops[0]} is"
    else:
        subject = f"{change.kind}s {name_some(loops, 30)} are"
    if change.action == "swap":
        state = f"swapped with {name_some(partners, 30)}"
    elif change.action == "leave out":
        state = "dead"
    else:
        state = "reversed" if change.factor < 0 else f"at about {1 / change.factor:.2g} of its gain"
    return _Found(
        what=f"{subject} {state}",
        is_affected=affected(is_faulty=fault.is_faulty, is_sound=fault.is_sound),
        change=replace(change, loops=loops, partners=partners),
    )


def _reversed_sign(checked: _Checked) -> _Found | None:
    """A polarizability is positive. The one-object fit and the main object must agree on that."""
    sources = checked.sources
    over_error = (sources.curves / sources.std)[..., :3].sum(axis=(2, 3)) / 3  # of 9 early values
    signs = np.array([over_error[:, 0], sources.of_main(over_error)])
    is_faulty, is_sound = signs.max(axis=0) < -_CLEAR_SIGN, signs[0] > _CLEAR_SIGN
    if not is_faulty.any():
        return None
    is_affected = affected(is_faulty=is_faulty, is_sound=is_sound)
    return _Found("the sign is reversed", is_affected, Change("multiply", factor=-1))


def _strip_fails(checked: _Checked) -> _Found | None:
    """A known item that is measured three times or more must keep its size."""
    items = np.array(checked.survey.known_item)[checked.at]
    log_size, strays = checked.log_sizes[:, :4].mean(axis=1), np.full(len(items), np.nan)
    for item in {*items.tolist()} - {""}:
        if (is_it := items == item).sum() >= 3:
            usual = np.quantile(log_size[is_it], 0.8)  # most faults make it smaller
            strays[is_it] = np.abs(log_size[is_it] - usual)
    witnesses = np.flatnonzero(~np.isnan(strays))
    if not (fails := strays[witnesses] > _STRIP_SIZE).any():
        return None
    what = "a known item that was measured at about that time had another size than usual"
    return _Found(what, next_to(witnesses, fails, len(items)))


def _gain_changed(checked: _Checked) -> _Found | None:
    """A gain changes the noise and the sources' size alike. Louder noise alone is no fault."""
    log_size, log_noise = checked.log_sizes[:, 0], checked.log_noise
    if step := greatest_step(log_noise):
        log_gain = step.shift(log_noise)
        if abs(log_gain) > _OTHER_NOISE and step.shift(log_size) / log_gain > 0.5:
            is_affected = _within(step.widest, len(log_size))
            likeliest: slice | None = step.likeliest
            # The backgrounds' noise says which side is sound.
            if abs(np.median(log_noise[step.likeliest])) < abs(log_gain) / 2:
                log_gain, likeliest = -log_gain, None
                is_affected = ~_within(step.likeliest, len(log_size))
            return _Found(
                what=f"the gain is about {np.exp(log_gain):.2g} of the usual",
                is_affected=is_affected,
                change=Change("multiply", factor=float(np.exp(-log_gain))),
                likeliest=likeliest,
            )
    over_spread = log_noise / checked.survey.setup.background.noise_spread
    is_quiet = over_spread < _QUIET
    if _QUIET_SHARE < is_quiet.mean() < 0.5 and is_quiet.sum() >= 10:
        log_gain = np.median(log_noise[is_quiet]) - np.median(log_noise[~is_quiet])
        if np.median(log_size[is_quiet]) - np.median(log_size[~is_quiet]) < log_gain / 2:
            what = f"the gain falls at times to about {np.exp(log_gain):.2g} of the usual"
            return _Found(what, over_spread < _MAY_BE_QUIET)
    return None


def _unlike_the_rest(checked: _Checked) -> _Found | None:
    """A stretch in which any munition would look less like one than it does elsewhere."""
    sources, log_sizes, n = checked.sources, checked.log_sizes, len(checked.at)
    misfit = np.fmin.reduce(sources.misfit, axis=1) / np.exp(2 * np.maximum(checked.log_noise, 0))
    measures = {
        "no model fits as well as elsewhere": (np.log(np.maximum(misfit, 1)), _WORSE_FIT),
        "the sources decay faster than elsewhere": (log_sizes[:, 3] - log_sizes[:, 0], _FASTER),
        "the sources seem deeper than elsewhere, as if the sensor stood higher": (
            -sources.of_main(sources.places_m)[:, 2],
            _DEEPER_M,
        ),
        "the sources seem smaller than elsewhere, as if the current fell": (
            log_sizes[:, 0],
            _SMALLER,
        ),
    }
    if n < 3 or abs(np.corrcoef(np.log(sources.energy[:, 0]), np.arange(n))[0, 1]) > _SORTED:
        return None
    for what, (values, least) in measures.items():
        if (step := greatest_step(values)) is None:
            continue
        if (shift := step.shift(values) / least) > 1:
            return _Found(what, _within(step.widest, n))
        if shift < -1 and (is_within := _within(step.likeliest, n)).mean() > _LARGER_SOURCES:
            return _Found(what, ~is_within)
    return None


def _nothing_fits(checked: _Checked) -> _Found | None:
    sources = checked.sources
    unfitted = np.fmin.reduce(sources.unexplained * (1 - 1 / sources.misfit), axis=1)
    of_the_strong = unfitted[sources.energy[:, :3].mean(axis=1) > _STRONG]
    if len(of_the_strong) < 10 or np.median(of_the_strong) < _MOST_UNFITTED:
        return None
    what = (
        f"no model fits the strong soundings, which leave {np.median(of_the_strong):.0%} of their "
        "energy; the sensor, its height or the order of its loops may be wrong"
    )
    return _Found(what, np.ones(len(unfitted), bool))


def _within(stretch: slice, n: int) -> Bools:
    return np.isin(np.arange(n), np.arange(n)[stretch])


# Each check, and whether the ground itself could cause what it finds, so that an analyst may
# accept those soundings as they are.
_CHECKS: dict[Callable[[_Checked], _Found | None], bool] = {
    _copied: False,
    _miswired: False,
    _dead_loop: False,
    _reversed_sign: False,
    _strip_fails: True,
    _gain_changed: True,
    _unlike_the_rest: True,
    _nothing_fits: True,
}
