"""Writing a simulated site in the layouts that the product reads."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dss_core.arrays import Floats
from dss_core.errors import check_range
from dss_core.forecast.faults import UNITS, UNITS_FACTOR
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.survey.formats import hdf5
from dss_core.survey.formats.recording import MAX_ANOMALIES
from dss_core.tables.writing import table_bytes


def truth_table(site: SimulatedSite, name: str) -> bytes:
    """XLSX if the name ends that way, otherwise CSV."""
    targets = (*site.scenario.toi, *site.scenario.clutter)
    results = np.where(site.toi, "TOI", "clutter").tolist()
    items = [str(targets[kind]) for kind in site.classes]
    return table_bytes(name, {"target_id": site.ids, "result": results, "item": items})


def write_soundings(site: SimulatedSite, path: Path) -> None:
    """A long CSV if the name ends that way, otherwise HDF5."""
    check_range("The number of anomalies", len(site.ids), 1, MAX_ANOMALIES)
    sensor = site.model.sensor
    notes: dict[str, object] = {
        "sensor": sensor.name,
        "height_m": sensor.height_m,
        "synthetic": "true",
    }
    if site.scenario.has_built_in_units:
        notes["to_built_in"] = UNITS_FACTOR if site.fault and site.fault.kind == UNITS else 1
    if path.suffix.lower() == ".csv":
        _write_long_csv(site, path, notes)
        return
    hdf5.write_batches(
        path,
        sensor,
        ids=site.ids,
        batches=site.batches(),
        backgrounds=site.backgrounds(),
        notes=notes,
        easting=site.easting,
        northing=site.northing,
        extras={"heading_deg": np.zeros(len(site.ids))},
    )


def _write_long_csv(site: SimulatedSite, path: Path, notes: dict[str, object]) -> None:
    sensor = site.model.sensor
    loops = np.ndindex(sensor.n_transmitters, len(sensor.receiver_axes))
    template = "".join(
        f"@,{tx + 1},{rx + 1},{time:.6g},%.6g\n" for tx, rx in loops for time in sensor.time_ms
    )

    def rows(starts: Iterable[str], each: Iterable[Floats]) -> Iterable[str]:
        for start, sounding in zip(starts, each, strict=True):
            yield (template % tuple(sounding.T.ravel().tolist())).replace("@", start)

    backgrounds = site.backgrounds()
    soundings = (one for batch in site.batches() for one in batch)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"# {key}: {value}\n" for key, value in notes.items())
        file.write("id,kind,transmitter,receiver,time_ms,value\n")
        file.writelines(
            rows((f"BG-{i + 1},background" for i in range(len(backgrounds))), backgrounds)
        )
        file.writelines(rows((f"{name}," for name in site.ids), soundings))
