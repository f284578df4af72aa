"""How often does a sounding of empty ground pass the test for signal?"""

import numpy as np

from dss_core.emi.sensors import built_in_sensors
from dss_core.survey.background import Background

NOISES = (
    "Independent",
    "Correlated between gates",
    "Correlated between pairs",
    "Correlated both ways",
    "Half common to all pairs",
    "Drifting",
)
BACKGROUNDS = (2, 3, 6, 30)


def neighbourly(size):
    """A factor that gives neighbours a correlation of 0.9."""
    return np.linalg.cholesky(0.9 ** np.abs(np.subtract.outer(range(size), range(size))))


def empty_soundings(sensor, noise, n, rng):
    """(sounding, gate, pair)."""
    time_ms, pairs = sensor.time_ms, sensor.n_pairs
    values = rng.standard_normal((n, len(time_ms), pairs))
    if noise in ("Correlated between gates", "Correlated both ways"):
        values = neighbourly(len(time_ms)) @ values
    if noise in ("Correlated between pairs", "Correlated both ways"):
        values = values @ neighbourly(pairs).T
    if noise == "Half common to all pairs":
        values += rng.standard_normal((n, len(time_ms), 1))
    if noise == "Drifting":
        ground = np.outer(time_ms**-0.5, rng.standard_normal(pairs))
        values += rng.normal(0, 0.5, (n, 1, 1)) * ground
    return values * time_ms[:, None] ** -0.5


def share_passed(sensor, pool, n_backgrounds, rng, sites=40):
    """Each site draws its backgrounds, and 100 other soundings, from the pool."""
    shares = []
    for _ in range(sites):
        drawn = pool[rng.choice(len(pool), n_backgrounds + 100, replace=False)]
        background = Background.of(drawn[:n_backgrounds], sensor.time_ms)
        shares.append(1 - background.could_give(drawn[n_backgrounds:]).mean())
    return np.mean(shares)


def main():
    rng = np.random.default_rng(0)
    print("| Noise |", " | ".join(f"{n} backgrounds" for n in BACKGROUNDS), "|")
    print("|---" * (1 + len(BACKGROUNDS)) + "|")
    for noise in NOISES:
        by_sensor = []
        for sensor in built_in_sensors().values():
            pool = empty_soundings(sensor, noise, 1000, rng)
            by_sensor.append([share_passed(sensor, pool, n, rng) for n in BACKGROUNDS])
        print(f"| {noise} |", " | ".join(f"{x:.2%}" for x in np.max(by_sensor, axis=0)), "|")


if __name__ == "__main__":
    main()
