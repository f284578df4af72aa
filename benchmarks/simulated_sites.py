"""Does the DDD rank simulated sites by their false alarm rate, and do channel ranges help?"""

import numpy as np
from msgspec.structs import replace
from scipy.stats import spearmanr

from dss_core.classify.windows import Windows
from dss_core.forecast.scenario import IDEAL, Neighbours, Scenario, Target
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.roc.empirical import empirical_roc
from dss_core.runtime.executor import run_tasks
from dss_core.survey.anomalies import Anomalies, Batch, analyse_batch
from dss_core.survey.formats.library import library_for
from dss_core.survey.site import analyse_site


def analysed(scenario, seed=0):
    site = SimulatedSite.of(replace(scenario, imperfections=IDEAL), seed)
    sensor, backgrounds = site.model.sensor, site.backgrounds()
    empty, windows = backgrounds.mean(axis=0), Windows.of(sensor.time_ms, backgrounds)

    def batch(data):
        no, std = np.zeros(len(data), bool), site.model.noise.std
        return Batch(sensor, std, data - empty, windows, no, no, no, log_noise=0.0 * no)

    batches = map(batch, site.batches())
    anomalies = Anomalies.joined(run_tasks(analyse_batch, batches))
    library = library_for("site", sensor.time_ms, [target.item for target in scenario.toi], (), 1)
    return analyse_site("site", site.ids, sensor.time_ms, anomalies, library), site.toi


def false_alarm_rate(misfit, toi):
    """Clutter dug to reach the last TOI. Cannot-analyze anomalies are dug first."""
    labels = toi[np.argsort(np.where(np.isinf(misfit), -1, misfit))]
    return np.sum(~labels[: np.flatnonzero(labels)[-1]]) / np.sum(~toi), empirical_roc(labels).area


def random_site(rng):
    """Noise over the presets' range; depth and clutter vary independently of it."""
    deepest = rng.uniform(0.15, 0.45)
    clutter = [Target("fragments", 450, (0.02, deepest), scale=2 ** rng.uniform(-1, 1))]
    clutter.append(
        Target("37mm", int(rng.integers(1, 100)), (0.02, deepest), scale=rng.uniform(0.4, 0.8))
    )
    toi = (Target("37mm", 40, (0.02, deepest)), Target("81mm", 20, (0.02, deepest + 0.1)))
    beside = Neighbours(rng.uniform(0, 0.4), (0.1, 0.4))
    return Scenario(
        toi, tuple(clutter), noise_scale=0.075 * (7.5 / 0.075) ** rng.random(), neighbours=beside
    )


def main(n_sites=60):
    rng, rows = np.random.default_rng(6), []
    for seed in range(n_sites):
        scenario = random_site(rng)
        site, toi = analysed(scenario, seed)
        scores = (
            *false_alarm_rate(site.ranking.misfit, toi),
            *false_alarm_rate(site.misfit_on_all_channels, toi),
        )
        rows.append((site.metrics.ddd, scenario.noise_scale, *scores))
    ddd, noise, rate, area, rate_on_all, area_on_all = np.array(rows).T
    print(f"{n_sites} sites, DDD {ddd.min():.2g} to {ddd.max():.3g}")
    print(f"Rank correlation of DDD with false alarm rate: {spearmanr(ddd, rate).statistic:.2f}")
    noisy = noise >= 1
    print(
        f"On the {noisy.sum()} sites with typical noise or more, all channels against automatic "
        "ranges:"
    )
    print(f"  false alarm rate {rate_on_all[noisy].mean():.3f} against {rate[noisy].mean():.3f}")
    print(
        f"  area {area_on_all[noisy].mean():.3f} against {area[noisy].mean():.3f}, better at "
        f"{np.sum(area[noisy] > area_on_all[noisy])}"
    )


if __name__ == "__main__":
    main()
