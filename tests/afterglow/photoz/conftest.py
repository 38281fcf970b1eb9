import numpy as np
import pandas as pd
import pytest
from sedpy import observate

from grbstat.afterglow import Photometry
from grbstat.afterglow.data.filters import FILTERS
from grbstat.afterglow.models.dust import extinction
from grbstat.afterglow.models.hydrogen import transmission

WAVELENGTH = np.geomspace(1400, 26000, 4000)


@pytest.fixture(scope="session")
def observe():
    """Photometry of a fading power law, one filter after another, integrated by astro-sedpy."""
    known = {}

    def observe(
        z, names="g r i z J H Ks", *, slope=0.7, A_V=0.05, epochs=2, depth=2e-4, seed=0, column=21.5
    ):
        names, rng = (
            names.split(",") if "," in names else names.split(),
            np.random.default_rng(seed),
        )
        f_nu = 0.05 * (WAVELENGTH / 2e4) ** slope * transmission(WAVELENGTH, z, column)
        f_nu *= 10 ** (-0.4 * A_V * extinction(2.998e18 * (1 + z) / WAVELENGTH, "smc"))
        f_lambda = 1e-26 * np.maximum(f_nu, 1e-12) * 2.998e18 / WAVELENGTH**2
        for name in set(names) - set(known):
            known[name] = observate.Filter(name, data=FILTERS[name].curve())
        level = [10 ** (0.4 * (16.4 - known[name].ab_mag(WAVELENGTH, f_lambda))) for name in names]
        t = np.geomspace(3e3, 1.2e4, epochs * len(names))
        flux = np.tile(level, epochs) * (t / 5e3) ** -1.2
        error = np.hypot(0.04 * flux, depth)
        flux = rng.normal(flux, error)
        is_limit = flux < 3 * error
        table = {"t": t, "flux": np.where(is_limit, 3 * error, flux), "flux_err": error}
        table |= {"filter": names * epochs, "nu": [FILTERS[name].nu for name in names] * epochs}
        return Photometry(pd.DataFrame({**table, "is_limit": is_limit}))

    return observe
