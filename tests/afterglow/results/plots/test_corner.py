from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grbstat.errors import InputError


def test_the_contours_hold_their_probability(power_law_fit):
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    fit = replace(power_law_fit, samples=pd.DataFrame({"x": x, "y": 0.8 * x + 0.6 * y}))
    outer, inner, *_, truths, _ = (
        fit.plot_corner(["x", "y"], truths={"x": 0, "y": 1}).axes[0].collections
    )
    # The truths' lines, with the panel's width of about 6.7 σ, give the scale.
    low, high = np.quantile(x, [0.002, 0.998])
    width = 1.16 * (high - low)
    for regions, level in ((outer, 0.95), (inner, 0.68)):
        u, v = max(regions.get_paths(), key=len).vertices.T
        area = abs(u @ np.roll(v, 1) - v @ np.roll(u, 1)) / 2 * width**2
        assert area == pytest.approx(-2 * np.pi * 0.6 * np.log(1 - level), rel=0.1)
    assert truths.get_segments()[2][0, 1] == pytest.approx(0.5 + 1 / width, abs=0.01)


def test_ticks_stand_at_their_values(power_law_fit):
    fit = replace(power_law_fit, samples=pd.DataFrame({"norm": np.geomspace(0.1, 1e5, 1000)}))
    *ticks, label = fit.plot_corner(["norm"]).axes[0].texts
    assert label.get_text() == r"$\log_{10}$ norm"
    assert [(t.get_text(), round(t.xy[0], 3)) for t in ticks] == [
        ("0", 0.167),
        ("2", 0.5),
        ("4", 0.833),
    ]


def test_a_fixed_parameter_draws_and_an_unknown_one_is_refused(jet_fit):
    assert jet_fit.plot_corner(["xi_N", "p"])._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="among theta_0"):
        jet_fit.plot_corner(["theta"])
