"""Fits, verdict and whole assessment, uncached."""

import io
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import command, report, seconds, skip
from dss_core import assess_stop, fit_binormal
from dss_core.roc.empirical import run_counts
from dss_core.stopdig.entry import assess_list
from dss_core.stopdig.sites import Site
from dss_core.tables.reading import Source
from dss_core.tables.writing import table_bytes

CLM = """
suppressMessages(library(ordinal))
d <- read.csv(file("stdin")); d$run <- factor(d$run, ordered = TRUE)
fit <- function() clm(run ~ toi, scale = ~ toi, weights = n, data = d, link = "probit")
m <- fit(); b <- exp(-m$zeta)
cat(system.time(fit())[["elapsed"]], -m$beta * b, b)
"""


def labels_of(n):
    return Site(n // 15, n - n // 15, 2.6, 0.8).draw(np.random.default_rng(n))


def list_file(folder, n, suffix="csv"):
    rng, labels = np.random.default_rng(0), labels_of(n)
    columns = {
        "target_id": [f"A{i:06}" for i in rng.permutation(n)],
        "rank": range(1, n + 1),
        "easting": rng.uniform(5e5, 5.1e5, n).round(2).tolist(),
        "northing": rng.uniform(43e5, 43.1e5, n).round(2).tolist(),
        "result": np.where(np.arange(n) < n / 3, np.where(labels, "TOI", "clutter"), "").tolist(),
    }
    path = Path(folder, f"list-{n}.{suffix}")
    path.write_bytes(table_bytes(path.name, columns))
    return path


def against_r(n):
    """The list with the median ratio, of seven. The peer struggles on some."""
    task = f"Binormal fit by runs, {n:,} rows"
    if not shutil.which("Rscript"):
        return skip(task, "install R and its package ordinal (Debian: r-cran-ordinal)")
    sites = [Site(n // 15, n - n // 15, a, 0.8) for a in np.linspace(2.2, 3.4, 7)]
    times = [both_fits(site.draw(np.random.default_rng(seed))) for seed, site in enumerate(sites)]
    return report(task, *sorted(times, key=lambda each: each[1] / each[0])[3], "ordinal::clm")


def both_fits(labels):
    """Our seconds and the peer's."""
    clutter, toi = run_counts(labels)
    runs = io.StringIO()
    np.savetxt(
        runs,
        np.c_[np.arange(len(toi)), toi > 0, toi + clutter],
        "%d",
        ",",
        header="run,toi,n",
        comments="",
    )
    printed = subprocess.run(
        ["Rscript", "-e", CLM], input=runs.getvalue(), capture_output=True, text=True, check=True
    )
    peer, a, b = map(float, printed.stdout.split())
    fit = fit_binormal(labels)
    assert np.allclose([fit.a, fit.b], [a, b], atol=2e-3), (fit, a, b)
    return seconds(lambda: fit_binormal(labels), 21), peer


def run():
    against_r(2400)
    against_r(14000)
    report(
        "assess_stop, 2,500 rows",
        seconds(partial(assess_stop, labels_of(2500)[:800], 2500), 21),
        0.01,
    )
    with tempfile.TemporaryDirectory() as folder:
        for n, target in ((2500, 0.2), (100_000, 2)):
            source = Source.from_path(list_file(folder, n))
            taken = seconds(lambda source=source: assess_list(source), 3)
            report(f"Read and assess, both fits, {n:,} rows", taken, target)
        for n, suffix in ((2500, "csv"), (100_000, "csv"), (100_000, "xlsx"), (500_000, "csv")):
            taken, memory = command("stop-dig", list_file(folder, n, suffix), "--json")
            report(f"`stop-dig`, {n:,} rows of {suffix.upper()}", taken)
            if (n, suffix) == (100_000, "csv"):
                report("The same, peak memory", memory, 500, unit="MB")
