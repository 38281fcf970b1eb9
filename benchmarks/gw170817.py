"""Fit GW170817 with a Gaussian jet and with a top hat, under the same priors.

    python benchmarks/gw170817.py

Makhathini et al. (2021) find p = 2.168 ± 0.004, and a peak at 155 ± 4 days.
"""

import astropy.units as u
import numpy as np

from grbstat import afterglow
from grbstat.afterglow.models.jet.direct import log10_luminosity
from grbstat.afterglow.models.jet.medium import MEDIA, UNCALIBRATED

DAYS = np.geomspace(20, 1000, 400)


def interval(values: np.ndarray, digits: int) -> str:
    middle, low, high = np.quantile(values, [0.5, 0.025, 0.975])
    return f"{middle:.{digits}f} ({low:.{digits}f}-{high:.{digits}f})"


def decline() -> None:
    """Print the slope from 2.5 to 5 peak times of a Gaussian jet seen from 20°."""
    t = np.geomspace(10, 2000, 200) * 86400
    values = np.array([0.058, 5e52, 2e-3, 0.35, 2.168, 1e-5, 1e-3, 1.0])
    for label, media in (("calibrated", MEDIA), ("uncalibrated", UNCALIBRATED)):
        flux = log10_luminosity(media["ism"], "gaussian", values, t, np.full_like(t, 3e10))
        early, late = np.interp(np.log([2.5, 5.0]), np.log(t / t[flux.argmax()]), flux)
        print(f"Slope after the peak, {label}: {(late - early) / np.log10(2):.1f}")


def main() -> None:
    decline()
    print("| Data | Jet | p | Peak at 3 GHz [d] | θ_obs [rad] | θ0 [rad] | ln Z |")
    print("|---|---|---|---|---|---|---|")
    for label, limits, options in (
        ("detections", False, {}),
        ("with limits", True, {}),
        ("detections, paper's kernel", False, {"kernel": "paper"}),
    ):
        data = afterglow.read("gw170817", limits=limits)
        for structure in ("gaussian", "tophat"):
            jet = afterglow.Jet(
                data.z, structure=structure, distance=40.7 * u.Mpc, physics="boxfit"
            )
            fit = afterglow.fit(
                data,
                jet,
                priors={
                    "n_0": afterglow.LogUniform(1e-6, 1e3),
                    "theta_obs": afterglow.Sine(0, np.pi / 2),
                },
                astrometry=False,
                seed=1,
                progress=False,
                **options,
            )
            samples = fit.samples
            draws = samples[list(jet.parameters)][:500].to_dict("records")
            peaks = DAYS[[np.argmax(jet.flux(DAYS * 86400, 3e9, **draw)) for draw in draws]]
            cells = [interval(samples["p"], 3), interval(peaks, 0)]
            cells += [interval(samples[name], 2) for name in ("theta_obs", "theta_0")]
            print(
                f"| {label} | {structure} | {' | '.join(cells)} | {fit.log_evidence:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
