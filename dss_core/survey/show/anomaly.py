"""One anomaly in full: why it ranks where it does, its models, its data and their quality."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dss_core.arrays import Floats
from dss_core.classify.munitions import LARGE_OBJECT
from dss_core.classify.sources import MODEL, OBJECT
from dss_core.display.blocks import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    PURPLE,
    Answer,
    Axis,
    Block,
    Figure,
    Line,
    Listing,
    Panels,
)
from dss_core.display.phrases import count, rounded, sentence
from dss_core.emi.matching import misfits
from dss_core.emi.reliability import (
    DATA_TOLERANCE,
    POLARIZABILITY_TOLERANCE,
    deviation,
    log_size,
    reliability,
)
from dss_core.emi.show import AXIS_NAMES
from dss_core.survey.anomalies import best_reliability, least_jitter
from dss_core.survey.ddd import CHANNELS, METRICS
from dss_core.survey.inspection import Decays, Inspection
from dss_core.survey.show import ranking
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.site import published_scale

_UNRELIABLE = 20 / CHANNELS  # of the channels, as in the report's Figure 21
_MOST_IN_A_ROW = 25


@dataclass(frozen=True)
class AnomalyView:
    analysis: SurveyAnalysis
    anomaly: int
    seen: Inspection

    def blocks(self) -> list[Block | None]:
        is_fitted, decays = np.isfinite(self.seen.curves).any(), self.seen.decays
        return [
            self.answer(),
            self._models() if is_fitted else None,
            self._data(decays) if decays else None,
            self._deviations() if is_fitted else None,
            self._metrics() if is_fitted else None,
        ]

    def answer(self) -> Answer:
        ranked, flags, at = self.analysis.ranked, self.analysis.flags, self.anomaly
        name = self.analysis.site.ids[at]
        if problem := ranked.problems[at]:
            return Answer(f"{name} cannot be analysed", f"{sentence(problem)}. Dig it.", "caution")
        why = (
            ranking.reason(ranked, at, ranked.rank[at])
            or f"its nearest munition is {ranked.best_match[at]}"
        )
        told = [why, ranking.override(ranked, at)]
        if flags.n_measurements[at] > 1:
            told.append(f"this is the best of {flags.n_measurements[at]} measurements")
        measures = {
            "Depth": (ranked.depth_m[at], "{:.2f} m"),
            "Offset": (flags.offset_m[at], "{:.2f} m"),
            "Fit coherence": (flags.coherence[at], "{:.3f}"),
        }
        figures = [Figure(k, form.format(v)) for k, (v, form) in measures.items() if np.isfinite(v)]
        return Answer(
            f"{name}: rank {ranked.rank[at]:,} of {len(ranked.order):,}",
            " ".join(f"{sentence(each).rstrip('.')}." for each in told if each),
            figures=[Figure("Its object is nearest", ranked.best_match[at]), *figures],
        )

    @cached_property
    def _library(self) -> tuple[list[str], Floats]:
        """Also the munitions that nobody named."""
        munitions = self.analysis.munitions
        known = [i for i, name in enumerate(munitions.names) if name != LARGE_OBJECT]
        return [munitions.names[i] for i in known], munitions.by_gate[known]

    @cached_property
    def _misfits(self) -> Floats:
        """(object, item), by L123 on the site's own channels."""
        return misfits(self.seen.curves, self._library[1], self.analysis.site.features)

    def _time(self) -> Axis:
        first, *_, last = self.analysis.site.time_ms.tolist()
        return Axis("Time (ms)", log=True, limits=(first, last))

    def _models(self) -> Panels:
        (names, library), seen = self._library, self.seen
        present = np.flatnonzero(np.isfinite(seen.curves).any(axis=(1, 2)))
        curves, nearest = np.abs(seen.curves[present]), np.argsort(self._misfits[present])[:, :2]
        lines = [
            Line("dashed", "" if axis else title, color, library[items, axis])
            for title, color, items in zip(
                ("Best match", "Next match"), (GREY, PURPLE), nearest.T, strict=False
            )
            for axis in range(3)
        ]
        lines += [Line("line", name, PALETTE[i], curves[:, i]) for i, name in enumerate(AXIS_NAMES)]

        def heading(source: int, items: list[int]) -> str:
            x_m, y_m, z_m = seen.places_m[source]
            which = [f"Object {source + 1}"]
            if seen.decays:
                which = [
                    f"Object {OBJECT[source] + 1} of {MODEL[source] + 1}",
                    f"{-z_m:z.2f} m deep, {np.hypot(x_m, y_m):.2f} m off",
                ]
            matches = [f"{names[i][:18]}: {self._misfits[source, i]:.2g}" for i in items]
            return "\n".join([*which, *matches])

        top = max(np.nanmax(curves[..., 0]), library[nearest].max())
        supported = (
            f"The data support {count(seen.decays.n_objects, 'object')}. " if seen.decays else ""
        )
        return Panels(
            title="Every model's polarizabilities",
            x=self._time(),
            y=Axis("Polarizability", log=True, limits=(top / 1e5, 2 * top)),
            at=self.analysis.site.time_ms,
            lines=lines,
            n_columns=len(MODEL),
            headings=[*map(heading, present.tolist(), nearest.tolist())],
            is_flagged=(present == self.analysis.flags.source[self.anomaly]).tolist(),
            caption=f"{supported}The frame marks the fit that best shows the flag's own object. "
            "Each has its two least L123 misfits, which need not name the nearest munition.",
        )

    def _data(self, decays: Decays) -> Panels:
        setup, time_ms = self.analysis.setup, self.analysis.site.time_ms
        assert setup is not None  # there are soundings
        axes, observed = setup.sensor.receiver_axes, np.abs(decays.observed)
        reliable = reliability(log_size(observed), DATA_TOLERANCE)
        pairs = np.ndindex(setup.sensor.n_transmitters, len(axes))
        is_crowded = len(observed) > _MOST_IN_A_ROW**2 / 4
        per_row = max(n for n in range(1, _MOST_IN_A_ROW + 1) if len(axes) % n == 0)
        top = np.nanmax(observed, initial=decays.std.max())
        noise = np.broadcast_to(decays.std, observed.shape)
        return Panels(
            title="Observed and fitted data",
            x=self._time(),
            y=Axis("Size of the response", log=True, limits=(decays.std.min() / 10, 2 * top)),
            at=time_ms,
            lines=[
                *([] if is_crowded else [Line("dashed", "Noise", GREY, noise)]),
                Line("line" if is_crowded else "dots", "Observed", BLUE, observed),
                Line("line", "Fitted", ORANGE, np.abs(decays.fitted)),
            ],
            n_columns=max(per_row, min(len(observed), 12)),
            headings=[f"{tx + 1}·{rx + 1}{axes[rx]}" for tx, rx in pairs],
            cut_offs=time_ms[reliable - 1],
            is_flagged=(reliable < _UNRELIABLE * len(time_ms)).tolist(),
            caption="Each transmitter · receiver, as in Figure 21 of SERDP MR-2226. A rule marks "
            "where a decay turns ragged, and a red frame one that does so early.",
        )

    def _deviations(self) -> Panels:
        logs = log_size(self.seen.curves[self.analysis.flags.source[self.anomaly]])
        found, reliable = deviation(logs), reliability(logs, POLARIZABILITY_TOLERANCE)
        channels = np.arange(2.0, logs.shape[1])
        tolerance = np.full(found.shape, POLARIZABILITY_TOLERANCE)
        return Panels(
            title="Reliability of the reported polarizabilities",
            x=Axis("Channel", limits=(1, logs.shape[1])),
            y=Axis("Deviation of log L", log=True, limits=(1e-4, 3)),
            at=channels,
            lines=[
                Line("dashed", "Tolerance", GREY, tolerance),
                Line("line", "Deviation", BLUE, found),
            ],
            n_columns=3,
            headings=[
                f"{a}: reliable to channel {n}" for a, n in zip(AXIS_NAMES, reliable, strict=True)
            ],
            cut_offs=reliable.astype(float),
            caption="Each channel against its neighbours' mean, as in Figure 18 of SERDP MR-2226.",
        )

    def _metrics(self) -> Listing:
        site, curves = self.analysis.site, self.seen.curves[None]
        of_the_library = np.isin(self._library[0], [*site.library])
        own = self.seen.metrics | {
            "pol_reliability": best_reliability(curves)[0, 0],
            "pol_jitter": least_jitter(curves)[0],
            "l123_misfit": np.sqrt(self._misfits[:, of_the_library].min()),
        }
        names = [name for name in METRICS if np.isfinite(own.get(name, np.nan))]
        scaled = [published_scale(name, own[name], len(site.time_ms)) for name in names]
        rows = [
            ["This anomaly", *map(rounded, scaled)],
            ["The site", *(rounded(site.metrics.values[name]) for name in names)],
        ]
        caption = "Those of Table 1 in SERDP MR-2226, on its scale."
        return Listing("Metrics", ["Of", *(METRICS[n][0] for n in names)], rows, caption, wide=True)
