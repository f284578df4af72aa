"""From a file of soundings to a DDD and a dig list, through the command."""

import tempfile
from pathlib import Path

from msgspec.structs import replace

from benchmarks.timing import command, report
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.simulated_site import SimulatedSite


def scenario_of(n):
    """A field-like survey with 5% TOI."""
    n_toi = n // 20
    toi = tuple(replace(each, count=each.count * n_toi // 100) for each in EXAMPLE.toi)
    return replace(EXAMPLE, clutter=(replace(EXAMPLE.clutter[0], count=n - n_toi),), toi=toi)


def write_site(n, path):
    write_soundings(SimulatedSite.of(scenario_of(n), n), path)
    return path


def timed(n, suffix):
    with tempfile.TemporaryDirectory() as folder:
        path = write_site(n, Path(folder, f"site.{suffix}"))
        return command("difficulty", path, "--dig-list", Path(folder, "list.csv"))


def run():
    report("`difficulty --dig-list`, 1,200 soundings in HDF5", timed(1200, "h5")[0], 12)
    report("`difficulty --dig-list`, 2,500 soundings in CSV", timed(2500, "csv")[0], 30)
    large, memory = timed(25_000, "h5")
    report("`difficulty --dig-list`, 25,000 soundings in HDF5", large, 120)
    report("The same, peak memory", memory / 1000, 2, unit="GB")
