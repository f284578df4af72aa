"""What a sounding over a known item gives: a library entry, or the factor to the built-in units."""

import numpy as np
from scipy.optimize import least_squares

from dss_core.arrays import Floats
from dss_core.classify.plain_matches import CLEAR_SIGNAL
from dss_core.classify.sources import Sources, sources_from_curves
from dss_core.classify.windows import Windows
from dss_core.emi.library import decay
from dss_core.errors import InputError
from dss_core.stopdig.ids import IdIndex
from dss_core.survey.anomalies import LOST_IN_NOISE, Anomalies, analyse_batch
from dss_core.survey.decisions import anomaly_of
from dss_core.survey.flags import best_measurements
from dss_core.survey.inputs import Polarizabilities, Soundings, Survey

_SHAPE_ERROR = 0.05  # no real item follows the decay law, or its library entry, closer
_STEEPEST, _FASTEST_PER_MS = 3, 20
_MOST_UNLIKE = 0.3  # the RMS of ln L, once the factor is taken out


def windows_of(survey: Survey) -> Windows:
    if isinstance(survey, Soundings):
        return survey.setup.background.windows
    return Windows.of(survey.time_ms)


def sources_of_one(survey: Survey, name: str) -> Sources:
    """Of the best measurement with this ID. The rest of the survey need not have been inverted."""
    if isinstance(survey, Polarizabilities):
        anomaly = anomaly_of(IdIndex(survey.ids), name)
        curves = survey.anomalies.polarizabilities[anomaly : anomaly + 1]
        return sources_from_curves(curves, survey.time_ms, windows_of(survey))
    assert isinstance(survey, Soundings)
    distinct = [*dict.fromkeys(survey.names)]
    name = distinct[anomaly_of(IdIndex(distinct), name)]
    own = [at for at, each in enumerate(survey.names) if each == name]
    measured = Anomalies.joined(analyse_batch(survey.batch(at, at + 1)) for at in own)
    is_usable = np.isin(measured.problems, ("", LOST_IN_NOISE))
    if measured.sources is None or not is_usable.any():
        raise InputError(f"{name} cannot be analysed: {measured.problems[0]}.")
    one_flag = np.zeros(len(own), np.int64)
    best = best_measurements(one_flag, measured.sources, is_usable=is_usable, is_like=is_usable)
    return measured.sources[best]


def _clear_source(sources: Sources, name: str) -> tuple[Floats, Floats]:
    """(axis, window) values and errors of the first sounding's own source."""
    source = sources.of_the_flag()[0]
    if not sources.clearness[0, source] > CLEAR_SIGNAL:
        raise InputError(f"{name} is too faint, or too ill fitted, to stand for its kind.")
    curves = sources.curves[0, source]
    return curves, np.hypot(sources.std[0, source], _SHAPE_ERROR * curves)


def library_entry(sources: Sources, windows: Windows, time_ms: Floats, name: str) -> Floats:
    """(axis, gate). The late gates are noise, so each axis is fitted within its errors as

    L(t) = k t^-beta exp(-t / gamma),    with beta and 1 / gamma of zero or more.
    """

    def law(terms: Floats) -> Floats:
        log_k, beta, per_ms = terms[:, None]
        return np.asarray(decay(np.exp(log_k), beta, 1 / per_ms, time_ms)[0])

    def fitted(values: Floats, std: Floats) -> Floats:
        first_k = np.log(max(values[0], std[0]) / windows.of_curves(1 / time_ms)[0])
        found = least_squares(
            lambda terms: (windows.of_curves(law(terms)) - values) / std,
            [first_k, 1, 1 / time_ms[-1]],
            bounds=([-np.inf, 0, 1e-6], [np.inf, _STEEPEST, _FASTEST_PER_MS / time_ms[-1]]),
        )
        return law(found.x)

    return np.array([*map(fitted, *_clear_source(sources, name))])


def factor_to(known: Floats, sources: Sources, windows: Windows, name: str, item: str) -> float:
    """What multiplies the sounding's units into those of the (axis, gate) curves of its item.

    It is the mean of ln(known / fitted), with each value weighted by its precision.
    """
    curves, std = _clear_source(sources, name)
    expected = windows.of_curves(known)
    expected = expected[np.argsort(-expected.sum(axis=1), kind="stable")]
    if not (is_clear := curves > 3 * std).any() or curves.sum() < 0:
        raise InputError(f"The polarizabilities of {name} are not positive. Is the sign reversed?")
    log_ratio, weight = np.log(expected[is_clear] / curves[is_clear]), (curves / std)[is_clear] ** 2
    mean = np.average(log_ratio, weights=weight)
    if (unlike := np.sqrt(np.average((log_ratio - mean) ** 2, weights=weight))) > _MOST_UNLIKE:
        raise InputError(
            f"{name} does not look like a {item}: their shapes and decays differ by "
            f"{np.expm1(unlike):.0%}. Check the ID, the item and the sensor's height."
        )
    return float(f"{np.exp(mean):.3g}")
