"""Looking in the data themselves for a munition that is too faint, or too hidden, to be fitted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from dss_core.arrays import Floats
from dss_core.classify.munitions import Munitions
from dss_core.classify.seeds import Site, faintest_munitions
from dss_core.classify.sources import MODEL_ERROR, Sources
from dss_core.emi.forward import coils_of
from dss_core.emi.kernels.dipole import design_at

_TEMPLATES = 800
_PATTERNS = 24  # over the pairs, which hold nearly all of a deep object's response
_SIZE_SPREAD = 0.25
_FAR_BELOW_M = -1.0  # stands for the place of an object that could not be fitted


@dataclass(frozen=True)
class MatchedFilter:
    """The site's smallest munition, in many poses in the lower half of its depths."""

    site: Site
    patterns: Floats  # (pair, pattern), orthonormal
    templates: Floats  # (window, pattern, pose)

    @classmethod
    def of(cls, site: Site, munitions: Munitions, rng: np.random.Generator) -> "MatchedFilter":
        poses = faintest_munitions(site, munitions, _TEMPLATES, rng)
        signal = site.windows.without_soil(
            poses.response(site.sensor, munitions.curves, site.windows.log_time)
        )
        flat = signal.reshape(-1, signal.shape[-1])
        patterns = np.linalg.eigh(flat.T @ flat)[1][:, -_PATTERNS:]
        templates = np.moveaxis(signal @ patterns, 0, -1)
        return cls(site, patterns, np.ascontiguousarray(templates, "f4"))

    def features(self, data: Floats, fitted: Sources) -> Floats:
        """For (sounding, window, pair) data: alone, and beside one and two fitted objects."""
        places_m = np.nan_to_num(fitted.by_model, nan=_FAR_BELOW_M)
        spans = [np.zeros((len(data), 0, data.shape[-1]))]
        spans += [self._span(places_m[:, n - 1, :n]) for n in (1, 2)]
        return np.column_stack([each for span in spans for each in self._beside(data, span)])

    def _span(self, places_m: Floats) -> Floats:
        """(sounding, row, pair): orthonormal rows for all that dipoles at these places can give."""
        coils = coils_of(self.site.sensor)
        design = np.array([design_at(coils, np.ascontiguousarray(each)) for each in places_m])
        return np.asarray(np.linalg.qr(self.site.windows.without_soil(design).mT)[0].mT)

    def _beside(self, data: Floats, span: Floats) -> list[Floats]:
        """With the span taken out of the data d and of a template t, whose size varies by s:

            ln LR = d.t - t.t / 2 + (d.t - t.t)^2 / (2 t.t + 2 / s^2) - ln(1 + s^2 t.t) / 2

        Returns the log of the mean LR over poses; the best pose's signal-to-noise ratio and size;
        and the log of a typical t.t, which says whether such a munition would show at all.
        """
        left = data - data @ span.mT @ span
        least_variance = 1 + MODEL_ERROR**2 * np.mean(data**2, axis=2)
        weight = (1 / np.maximum(np.mean(left**2, axis=2), least_variance)).astype("f4")
        left_in_patterns = (left @ self.patterns).astype("f4")
        span_in_patterns = (span @ self.patterns).astype("f4").reshape(-1, self.patterns.shape[1])

        n, n_poses = len(data), self.templates.shape[-1]
        dt, tt = np.zeros((2, n, n_poses), "f4")
        for window, templates in enumerate(self.templates):
            in_span = (span_in_patterns @ templates).reshape(n, span.shape[1], n_poses)
            energy = np.sum(templates**2, axis=0) - np.einsum("nrk,nrk->nk", in_span, in_span)
            dt += weight[:, window, None] * (left_in_patterns[:, window] @ templates)
            tt += weight[:, window, None] * energy
        tt = np.maximum(tt, 1e-3)

        variance = _SIZE_SPREAD**2
        log_ratio = dt - tt / 2 + (dt - tt) ** 2 / (2 * tt + 2 / variance)
        log_ratio -= np.log1p(variance * tt) / 2
        signal_to_noise = dt / np.sqrt(tt)
        best = np.arange(n), signal_to_noise.argmax(axis=1)
        return [
            logsumexp(log_ratio, axis=1) - np.log(n_poses),
            signal_to_noise[best],
            dt[best] / tt[best],
            np.log(tt).mean(axis=1),
        ]
