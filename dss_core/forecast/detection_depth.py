"""How deep a munition can be detected at all."""

import numpy as np

from dss_core.emi.forward import Scenes, orientation, soundings
from dss_core.forecast.scenario import MAX_DEPTH_M, Target
from dss_core.forecast.site_model import SiteModel

DETECTION_SNR = 5


def detection_depth(model: SiteModel, target: Target) -> float:
    """The depth at which the strongest datum falls to DETECTION_SNR, in the worst orientation."""
    depths = np.linspace(0, MAX_DEPTH_M, 51)
    depth, dip, azimuth = (
        a.ravel()
        for a in np.meshgrid(
            depths, [0, np.pi / 4, np.pi / 2], np.arange(4) * np.pi / 4, indexing="ij"
        )
    )
    curves = model.curves[model.entries[target.item, target.scale][0]]
    loudest = np.ascontiguousarray(curves[None, :, curves[0].argmax(), None])
    places = np.stack([0 * depth, 0 * depth, -depth], -1)[:, None]
    axes = orientation(dip, azimuth, 0 * dip)[:, None]
    scenes = Scenes(
        np.ones(len(depth), np.int64), places, axes, np.zeros((len(depth), 1), np.int64), loudest
    )
    snr = (
        np.abs(soundings(model.sensor, scenes))
        .max(axis=(1, 2))
        .reshape(len(depths), -1)
        .min(axis=1)
    )
    return float(np.interp(-np.log(DETECTION_SNR), np.maximum.accumulate(-np.log(snr)), depths))
