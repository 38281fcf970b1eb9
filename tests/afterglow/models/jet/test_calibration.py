"""The jet's calibration is guarded without the outside data, by fluxes that grbstat computed.

calibration.csv holds the log flux [mJy] of a few jets with round parameters, by each method.
Where the outside data are present, a test holds those fluxes to BOXFIT's. After a deliberate change
to the jet, run this file to write them again, and run its tests with the data.
"""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.direct import log10_luminosity
from grbstat.afterglow.models.jet.medium import MEDIA, UNCALIBRATED, Medium
from grbstat.afterglow.models.jet.parameters import TOP_HAT

STORED = Path(__file__).with_name("calibration.csv")
METHODS = ("table", "direct")
DISTANCE = 50 * 3.0857e24
TOLERANCE = 0.002  # dex
TIMES, FREQUENCIES = 10 ** np.arange(4.5, 7.6, 0.5), (1.4e9, 1e11, 4.5e14, 2.4e17)
#: In the order of TOP_HAT: narrow and wide jets, seen from inside and outside their cones.
JETS = {
    "ism": [
        (0.07, 3e51, 0.02, 0.06, 2.4, 0.003, 0.004, 1),
        (0.41, 1e53, 0.2, 0.04, 2.1, 0.03, 0.009, 1),
        (0.09, 3e54, 60, 0.09, 2.7, 0.0001, 0.03, 1),
        (0.19, 2e53, 0.07, 0.31, 2.7, 0.0006, 0.004, 1),
    ],
    "wind": [
        (0.07, 4e53, 1, 0.04, 2.5, 0.004, 0.06, 1),
        (0.36, 4e53, 80, 0.27, 2.2, 0.004, 0.003, 1),
        (0.10, 5e51, 1, 0.15, 2.8, 0.001, 0.04, 1),
        (0.17, 2e52, 7, 0.26, 2.5, 8e-5, 0.01, 1),
    ],
}

each_medium = pytest.mark.parametrize("medium", MEDIA)


def computed(medium, jet, rows, method):
    model = Jet(distance=DISTANCE, medium=medium, method=method, physics="boxfit")
    return np.log10(model.flux(rows["t"], rows["nu"], **dict(zip(TOP_HAT, jet, strict=True))))


def with_constants(constants, jet, rows):
    values = np.array(jet, dtype=float)
    points = (np.array(rows[key], dtype=float) for key in ("t", "nu"))
    return log10_luminosity(constants, "tophat", values, *points) - 2 * np.log10(DISTANCE)


def stored(medium):
    groups = pd.read_csv(STORED).query("medium == @medium").groupby("jet")
    return list(zip(JETS[medium], (rows for _, rows in groups), strict=True))


@each_medium
@pytest.mark.parametrize("method", METHODS)
def test_the_jet_gives_the_stored_fluxes(medium, method):
    for jet, rows in stored(medium):
        found = computed(medium, jet, rows, method)
        np.testing.assert_allclose(found, rows[method], atol=TOLERANCE, rtol=0, err_msg=str(jet))


@each_medium
@pytest.mark.parametrize("constant", Medium._field_defaults)
def test_a_tenth_more_of_any_calibrated_constant_would_show(medium, constant):
    changed = MEDIA[medium]._replace(**{constant: 1.1 * getattr(MEDIA[medium], constant)})
    shifts = (with_constants(changed, jet, r) - r["direct"] for jet, r in stored(medium))
    assert any(abs(shift).max() > TOLERANCE for shift in shifts)


def boxfit_near(curves, medium, jet, rows):
    """Return BOXFIT's log flux for a jet, from the nearest that it ran; NaN where it gave none.

    The uncalibrated physics makes up the small difference, so no calibrated constant enters.
    """
    gaps = np.log(curves[list(TOP_HAT)] / jet).abs().sum(axis=1)
    near = curves[gaps == gaps.min()]
    plain = with_constants(UNCALIBRATED[medium], near[list(TOP_HAT)].iloc[0], near)
    found = with_constants(UNCALIBRATED[medium], jet, rows)
    ratios = near.assign(ratio=np.log10(near["flux_mJy"]) - plain)
    for i, (t, nu) in enumerate(zip(rows["t"], rows["nu"], strict=True)):
        curve = ratios[ratios["nu"] == nu]
        known = np.log(curve["t"]), curve["ratio"]
        found[i] += np.interp(np.log(t), *known, np.nan, np.nan) if len(curve) else np.nan
    return found


@each_medium
def test_the_stored_fluxes_agree_with_boxfit(medium, real_data):
    """Each jet is near an odd-numbered one of BOXFIT's, which the calibration never saw."""
    curves = pd.read_csv(real_data / "boxfit" / "emulated_curves.csv.gz").assign(xi_N=1.0)
    curves = curves.rename(columns={"t_s": "t", "nu_Hz": "nu"})
    curves = curves[(curves["medium"] == medium) & (curves["jet"] % 2 == 1)]
    errors = pd.concat(
        rows[list(METHODS)]
        .assign(uncalibrated=with_constants(UNCALIBRATED[medium], jet, rows))
        .sub(boxfit_near(curves, medium, jet, rows), axis=0)
        for jet, rows in stored(medium)
    ).dropna()
    assert len(errors) > 80
    # A little above the manual's figures for all the held-out jets, since these are few.
    agrees = errors.abs().quantile([0.5, 0.9]).lt([0.06, 0.2], axis=0).all()
    assert agrees.to_dict() == {"table": True, "direct": True, "uncalibrated": False}


if __name__ == "__main__":
    points = pd.DataFrame(itertools.product(FREQUENCIES, TIMES.round()), columns=["nu", "t"])
    parts = (
        points.assign(medium=medium, jet=number).assign(
            **{method: computed(medium, jet, points, method).round(4) for method in METHODS}
        )
        for medium in MEDIA
        for number, jet in enumerate(JETS[medium])
    )
    columns = ["medium", "jet", "nu", "t", *METHODS]
    pd.concat(parts)[columns].to_csv(STORED, index=False, float_format="%.8g")
