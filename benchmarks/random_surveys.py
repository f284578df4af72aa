"""Random scenarios: field-like surveys with about 5% TOI, and ones of every kind."""

import numpy as np

from dss_core.forecast.scenario import IDEAL, Imperfections, Neighbours, Scenario, Target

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


def random_survey(seed, sensor, *, n=1200, harsher=1.0, unexpected=None, few=False):
    """A scenario, and the munitions that its analyst expects.

    `unexpected` is a table of munitions, from one of which four are added. With `few`, there are
    3 to 9 TOI.
    """
    rng = np.random.default_rng(seed)
    surprise = rng.choice([*unexpected]) if unexpected else None
    larger = [item for item in LARGER if item != surprise]
    items = [rng.choice([*SMALL]), *rng.choice(larger, rng.integers(1, 4), replace=False)]
    n_toi = round(n * rng.uniform(0.04, 0.06))
    if few:
        n_toi = int(rng.integers(3, 10))
        items = items[:n_toi]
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


def random_scenario(seed):
    """Anything that a manager might describe: any sensor, noise, munitions, clutter and size."""
    rng = np.random.default_rng([seed, 16])

    def log_uniform(low, high):
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    deepest = SMALL | LARGER | UNEXPECTED | {"20mm": 0.2, "ISO Medium": 0.5}
    items = [*rng.choice([*deepest], rng.integers(1, 4), replace=False)]
    if rng.random() < 0.5 and not {*items} & {*SMALL}:
        items.append(rng.choice([*SMALL]))
    n = round(log_uniform(600, 3000))
    n_toi = min(round(n * log_uniform(0.015, 0.08)), 120)
    counts = 1 + rng.multinomial(n_toi - len(items), rng.dirichlet(np.full(len(items), 3)))
    toi = [
        Target(str(item), int(count), (0.03, round(deepest[item] * rng.uniform(0.5, 1.2), 2)))
        for item, count in zip(items, counts, strict=True)
    ]
    depth_m = (0.02, round(rng.uniform(0.15, 0.4), 2))
    n_scrap = round((n - n_toi) * rng.uniform(0.05, 0.3)) if rng.random() < 0.25 else 0
    clutter = [Target("fragments", n - n_toi - n_scrap, depth_m, round(log_uniform(0.5, 3), 2))]
    if n_scrap:  # of one kind, such as spent rounds
        kind, scale = str(rng.choice([*deepest])), round(rng.uniform(0.2, 0.8), 2)
        clutter.append(Target(kind, n_scrap, depth_m, scale))
    nearest_m = round(rng.uniform(0.05, 0.2), 2)
    neighbours = Neighbours(
        share=round(rng.uniform(0.05, 0.8), 2),
        separation_m=(nearest_m, round(nearest_m + rng.uniform(0.05, 0.35), 2)),
        placement=str(rng.choice(["own depth", "same depth", "above"], p=(0.7, 0.15, 0.15))),
        count=int(rng.choice([1, 2], p=(0.8, 0.2))),
    )
    harsher = rng.choice([0.5, 1, 1, 1.5])
    flaws = {name: round(harsher * rng.uniform(*ends), 4) for name, ends in _RANGES.items()}
    surveys = (Imperfections(), Imperfections(**flaws), IDEAL)
    return Scenario(
        toi,
        clutter,
        sensor=str(rng.choice(SENSORS, p=(0.3, 0.3, 0.25, 0.15))),
        noise=str(rng.choice(["quiet", "typical", "noisy"], p=(0.2, 0.45, 0.35))),
        noise_scale=round(log_uniform(0.5, 2), 2),
        neighbours=neighbours if rng.random() < 0.7 else None,
        imperfections=surveys[rng.choice(3, p=(0.5, 0.42, 0.08))],
    )
