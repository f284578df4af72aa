"""Random field-like surveys, with about 5% TOI."""

import numpy as np

from dss_core.forecast.scenario import Imperfections, Neighbours, Scenario, Target

SENSORS = ("MetalMapper", "MetalMapper 2x2", "MPV", "TEMTADS 5x5")
# The deepest that each may lie, in metres. A site's own limit is 70 to 100% of this.
SMALL = {"37mm": 0.4, "ISO Small": 0.4}
LARGER = {"57mm": 0.4, "60mm": 0.45, "75mm": 0.5, "81mm": 0.55, "2.36-in": 0.45, "105mm": 0.65}
UNEXPECTED = {"57mm": 0.4, "60mm": 0.45, "75mm": 0.5, "81mm": 0.55, "105mm": 0.65, "155mm": 0.8}
_RANGES = {
    "item_variation": (0.05, 0.2),
    "elongation": (0.8, 1.2),
    "soil": (1, 3),
    "noise_variation": (0.2, 0.3),
    "gain_error": (0.005, 0.015),
    "tilt_deg": (1, 3),
    "off_flag_m": (0.1, 0.3),
    "fragments": (0, 1),
    "large_pieces": (0.01, 0.05),
}


def random_survey(seed, sensor, *, n=1200, harsher=1.0, unexpected=None):
    """A scenario, and the munitions that its analyst expects.

    `unexpected` is a table of munitions, from one of which four are added.
    """
    rng = np.random.default_rng(seed)
    surprise = rng.choice([*unexpected]) if unexpected else None
    larger = [item for item in LARGER if item != surprise]
    items = [rng.choice([*SMALL]), *rng.choice(larger, rng.integers(1, 4), replace=False)]
    n_toi = round(n * rng.uniform(0.04, 0.06))
    counts = 1 + rng.multinomial(n_toi - len(items), rng.dirichlet(np.full(len(items), 3)))
    deepest = SMALL | LARGER | (unexpected or {})

    def buried(item, count):
        return Target(str(item), int(count), (0.03, round(deepest[item] * rng.uniform(0.7, 1), 2)))

    toi = [buried(*each) for each in zip(items, counts, strict=True)]
    toi += [buried(surprise, 4)] if surprise else []
    n_clutter = n - sum(each.count for each in toi)
    scenario = Scenario(
        toi,
        [Target("fragments", n_clutter, (0.02, 0.25), scale=round(rng.uniform(0.7, 1.4), 2))],
        sensor=sensor,
        noise_scale=round(float(np.exp(rng.uniform(-0.5, 1.8))), 2),
        neighbours=Neighbours(round(rng.uniform(0, 0.4), 2), (0.1, 0.4)),
        imperfections=Imperfections(
            **{name: round(harsher * rng.uniform(*ends), 4) for name, ends in _RANGES.items()}
        ),
    )
    return scenario, [str(item) for item in items]
