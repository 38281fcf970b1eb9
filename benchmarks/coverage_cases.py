"""The bursts of the coverage study that do not come from grbstat's own table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grbstat import afterglow
from grbstat.afterglow.models.regimes import regime_of
from grbstat.afterglow.studies.simulation import FIDUCIAL, observe, schedule
from grbstat.seeds import item_seed

ERRORS = {"radio": 0.10, "optical": 0.02, "xray": 0.10}
WEATHER = ("scintillation", "flare")
#: What the BOXFIT jets were computed with.
BOXFIT_PRIORS, BOXFIT_DISTANCE = {"xi_N": 1.0}, 50 * 3.0857e24


def boxfit_bursts(count: int, systematics: Sequence[str] = (), parity: int = 1) -> dict[str, Any]:
    """Return `count` BOXFIT jets with noise, half in each medium, with all of their points.

    The jet model was calibrated, and the kernel chosen, on the even-numbered ones.
    """
    curves = pd.read_csv(Path(os.environ["GRBSTAT_DATA"], "boxfit", "emulated_curves.csv.gz"))
    bursts = {}
    for (number, medium), rows in curves[curves["jet"] % 2 == parity].groupby(["jet", "medium"]):
        if len(bursts) == count:
            break
        name, flux = f"{medium}{number:03d}", rows["flux_mJy"].to_numpy()
        errors = np.array([ERRORS[regime_of(nu)] for nu in rows["nu_Hz"]])
        plan = {"t": rows["t_s"], "nu": rows["nu_Hz"], "flux": 1.0, "flux_err": errors}
        table = schedule(afterglow.Photometry(pd.DataFrame(plan)))
        table = observe(table, flux, systematics=systematics, seed=item_seed(0, name))
        jet = afterglow.Jet(0.0, medium=medium, distance=BOXFIT_DISTANCE, physics="boxfit")
        truth = BOXFIT_PRIORS | {key: rows[key].iloc[0] for key in jet.parameters if key in rows}
        bursts[name] = afterglow.Photometry(table), truth, jet
    return bursts


def emulated_flux(t: Any, nu: Any, z: float, distance: float, truth: Mapping[str, float]) -> Any:
    """Return BOXFIT's flux [mJy] in a uniform medium, from the weights of DeepGlow 1.1.0.

    The network (Boersma & van Leeuwen 2023) is four dense layers, so TensorFlow is not needed:
    ``pip install --no-deps DeepGlow==1.1.0 h5py``. It takes ξ_N = 1, z = 0 and 50 Mpc, to which a
    jet is scaled exactly, and gives log10 flux at 117 times from 0.1 to 1000 days.
    """
    import h5py

    folder = Path(str(metadata.distribution("DeepGlow").locate_file("DeepGlow/data")))
    mean, sd = np.loadtxt(folder / "scale_facs_ism_final.csv").reshape(-1, 2).T
    xi, p, theta_0 = truth["xi_N"], truth["p"], truth["theta_0"]
    jet = [truth["E_iso"] * xi, truth["theta_obs_ratio"] * theta_0, theta_0, truth["n_0"] * xi]
    shock = [10**p, truth["eps_e_bar"] * (p - 1) / (p - 2) / xi, truth["eps_B"] / xi]
    x = (np.log10([[*jet, *shock, each * (1 + z)] for each in nu]) - mean[:8]) / sd[:8]
    with h5py.File(folder / "model-ism-final.hdf5") as file:
        for name in ("dense", "dense_1", "dense_2", "dense_3"):
            layer = file["model_weights"][name][name]
            y = x @ layer["kernel:0"][:] + layer["bias:0"][:]
            x = np.logaddexp(0, y)
    days, curves = np.log10(np.asarray(t) / 86400 / (1 + z)), y * sd[8:] + mean[8:]
    if days.min() < -1 or days.max() > 3:
        raise ValueError("The emulator covers 0.1 to 1000 days in the burst's frame.")
    level = [np.interp(d, np.linspace(-1, 3, 117), c) for d, c in zip(days, curves, strict=True)]
    return 10 ** np.array(level) * (1 + z) * (BOXFIT_DISTANCE / distance) ** 2


def fiducial_bursts(seed: int = 0) -> dict[str, Any]:
    """Return the paper's fiducial burst from the table, the direct method and BOXFIT.

    All have the same noise. They are at z = 0.1, which puts every epoch in the emulator's range.
    """
    jet, plan = afterglow.Jet(z=0.1, physics="boxfit"), schedule()
    flux = emulated_flux(plan["t"], plan["nu"], jet.z, jet.luminosity_distance, FIDUCIAL)
    data = {
        "table": afterglow.simulate(jet, seed=seed),
        "direct": afterglow.simulate(replace(jet, method="direct"), seed=seed),
        "BOXFIT": afterglow.Photometry(observe(plan, flux, seed=seed)),
    }
    return {name: (each, FIDUCIAL, jet) for name, each in data.items()}
