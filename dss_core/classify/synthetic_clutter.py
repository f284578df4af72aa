"""The site's own clutter, dug up in software and buried again in other soundings.

A host is not quite empty ground: taking its object out also takes some of its noise, and leaves
some of the object. If only seeds had hosts, the classifier would learn those traces, and seeds
would rank better than real munitions do. Synthetic clutter has the same traces.
"""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.classify.munitions import Munitions
from dss_core.classify.seeds import Site, possible_hosts, random_axes
from dss_core.classify.sources import response


@dataclass(frozen=True)
class SyntheticClutter:
    """Arrays over pieces."""

    host: Ints
    donor: Ints  # the anomaly whose main object it is
    places_m: Floats
    axes: Floats

    def __len__(self) -> int:
        return len(self.host)

    def __getitem__(self, at: slice) -> "SyntheticClutter":
        return SyntheticClutter(self.host[at], self.donor[at], self.places_m[at], self.axes[at])

    def soundings(self, site: Site) -> Floats:
        """(piece, window, pair)."""
        donors = site.sources[self.donor]
        parts = (self.places_m, self.axes, donors.of_main(donors.curves))
        signal = response(site.sensor, *(each[:, None] for each in parts))
        hosts = site.hosts(self.host, keeps_object=np.zeros(len(self), bool))
        return np.asarray(hosts + site.windows.without_soil(signal))


def draw_clutter(
    site: Site, munitions: Munitions, fold: Ints, n: int, rng: np.random.Generator
) -> SyntheticClutter:
    """Each piece keeps its depth and its distance from the sensor, at a new bearing and pose.

    It comes from its host's own `fold`, so the model that scores either has seen neither.
    """
    is_clutter = ~munitions.is_plain_match
    hosts = possible_hosts(munitions, rng)
    host = rng.choice(hosts[is_clutter[hosts]], n)
    donor = np.empty_like(host)
    for each in np.unique(fold[host]):
        wanted = fold[host] == each
        donor[wanted] = rng.choice(np.flatnonzero(is_clutter & (fold == each)), wanted.sum())
    x_m, y_m, z_m = site.sources.of_main(site.sources.places_m)[donor].T
    distance_m, bearing = np.hypot(x_m, y_m), rng.uniform(0, 2 * np.pi, n)
    places_m = np.column_stack([distance_m * np.cos(bearing), distance_m * np.sin(bearing), z_m])
    return SyntheticClutter(host=host, donor=donor, places_m=places_m, axes=random_axes(n, rng))
