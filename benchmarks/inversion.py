"""Two-object inversion against scipy, and Monte Carlo throughput."""

import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from threadpoolctl import threadpool_limits

from benchmarks.forecast import CROWDED
from benchmarks.timing import command, report, seconds
from dss_core.emi.forward import coils_of, soundings
from dss_core.emi.inversion import invert_whitened
from dss_core.emi.kernels.dipole import design_at
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.site_model import DIMENSIONS, site_model
from dss_core.forecast.validation import MonteCarlo, run_chunk
from dss_core.runtime.executor import limited_to, run_tasks


def scipy_inversion(coils, sounding, starts):
    """The same compiled G and variable projection, on all channels, from our own starts."""

    def residual(places):
        basis = np.linalg.qr(design_at(coils, places.reshape(-1, 3)).T).Q
        return (sounding - sounding @ basis @ basis.T).ravel()

    best = np.inf
    for n in (1, 2):  # our two-object starts come from a one-object fit, so that is timed for both
        for start in starts[n - 1, np.isfinite(starts[n - 1, :, 0, 0]), :n]:
            best = min(best, 2 * least_squares(residual, start.ravel()).cost)
    return best


def run():
    model, rng = site_model(CROWDED), np.random.default_rng(4)
    data = soundings(
        model.sensor,
        model.scenes(CROWDED.toi, rng.random((200, DIMENSIONS))),
        model.noise.draw(rng, 200, 63),
    )
    with threadpool_limits(1):
        ours = seconds(lambda: invert_whitened(model.sensor, data, 2, every_model=True), 5)
        fits, start = invert_whitened(model.sensor, data, 2, every_model=True), time.perf_counter()
        theirs = np.array(
            [
                scipy_inversion(coils_of(model.sensor), *each)
                for each in zip(data, fits.starts, strict=True)
            ]
        )
        peer = time.perf_counter() - start
    best = np.minimum(theirs, fits.chi_square[:, 1]) + 5
    rates = (
        f"{np.mean(fits.chi_square[:, 1] < best):.1%} and {np.mean(theirs < best):.1%} reach the "
        "best minimum"
    )
    report(f"Two-object inversion ({rates})", ours / 200, peer / 200, "least_squares")
    report("200 two-object inversions, one core", ours, 1)

    chunks = MonteCarlo(CROWDED, 10_000).chunks()

    def on_threads(n):
        with limited_to(n):
            return seconds(lambda: list(run_tasks(run_chunk, chunks)), 3, warm=False)

    one, two = on_threads(1), on_threads(2)
    report("10,000 realisations, two cores", two, 30)
    report("The same", two, one, "one core")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenario.toml")
        path.write_text(write_scenario(CROWDED))
        report("`forecast`", command("forecast", path)[0])
        report(
            "`forecast --report`",
            command("forecast", path, "--report", path.with_suffix(".pdf"))[0],
            2,
        )
        few, many = (command("validate", path, "--realisations", n)[1] for n in (4000, 80_000))
        report("`validate` memory, 80,000 realisations", many, few, "4,000 realisations", "MB")
