"""Put our definitions of the report's undefined metrics on its published scale.

One reference site is simulated at a ladder of noise levels. Each published site is matched to the
level with its polarizability reliability, and a power law is fitted from our values to its own.
Prints the constants for dss_core/survey/site.py, and the noise presets' reliability.
"""

import numpy as np
from msgspec.structs import replace
from scipy.stats import t

from benchmarks.simulated_sites import analysed
from dss_core.emi.noise import PRESETS
from dss_core.forecast.presets import EXAMPLE
from dss_core.survey.ddd import METRICS, NEEDED, published_median, published_sites
from dss_core.survey.site import SCALES


def main():
    ladder = [
        analysed(replace(EXAMPLE, noise_scale=scale))[0].unscaled
        for scale in np.geomspace(60, 0.03, 12)
    ]
    published = {
        name: np.log([site.metrics.values[name] for site in published_sites()]) for name in METRICS
    }
    reliability = np.log([step["pol_reliability"] for step in ladder])
    ours = {
        name: np.interp(
            published["pol_reliability"], reliability, np.log([step[name] for step in ladder])
        )
        for name in METRICS
    }
    scales = {}
    for name in SCALES:
        if (
            name == "l123_misfit"
        ):  # it depends on the clutter, not the noise, so only its size is set
            power, log_factor = 1, np.log(published_median(name)) - np.median(ours[name])
        else:
            power, log_factor = np.polyfit(ours[name], published[name], 1)
        ours[name] = log_factor + power * ours[name]
        scales[name] = (float(f"{np.exp(log_factor):.3g}"), round(float(power), 3))
    print("SCALES =", scales)
    errors = sum(
        METRICS[name][1] * (ours[name] - published[name])
        for name in NEEDED
        if name != "l123_misfit"
    )
    n = len(errors)
    print(
        "ERROR_FACTOR = "
        f"{np.exp(t.ppf(0.95, n - 2) * np.sqrt(np.sum(errors**2) / (n - 2) * (1 + 1 / n))):.1f}"
    )
    for site, error in zip(published_sites(), errors, strict=True):
        print(
            f"{site.metrics.site}: published {site.ddd}, simulated {site.ddd * np.exp(error):.3g}"
        )
    for preset in PRESETS:
        print(
            preset,
            "reliability "
            f"{analysed(replace(EXAMPLE, noise=preset))[0].unscaled['pol_reliability']:.1f}",
        )


if __name__ == "__main__":
    main()
