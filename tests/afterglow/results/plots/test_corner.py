import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grbstat.errors import InputError


def test_the_contours_hold_their_probability_on_real_panels(power_law_fit):
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    fit = replace(power_law_fit, samples=pd.DataFrame({"x": x, "y": 0.8 * x + 0.6 * y}))
    panel = np.reshape(fit.plot_corner(["x", "y"], truths={"y": 1}).axes, (2, 2))[1, 0]
    for path, level in zip(panel.collections[-1].get_paths(), (0.95, 0.68), strict=True):
        u, v = path.vertices.T
        area = abs(u @ np.roll(v, 1) - v @ np.roll(u, 1)) / 2
        assert area == pytest.approx(-2 * np.pi * 0.6 * np.log(1 - level), rel=0.1)
    assert list(panel.lines[0].get_ydata()) == [1, 1]


def test_a_log_uniform_parameter_is_drawn_as_its_logarithm(power_law_fit):
    fit = replace(power_law_fit, samples=pd.DataFrame({"norm": np.geomspace(0.1, 1e5, 1000)}))
    (panel,) = fit.plot_corner(["norm"]).axes
    assert panel.get_xlabel() == r"$\log_{10}$ norm"
    assert panel.get_xlim() == pytest.approx((-1, 5))


def test_a_fixed_parameter_draws_and_an_unknown_one_is_refused(jet_fit):
    assert jet_fit.plot_corner(["xi_N", "p"])._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="among theta_0"):
        jet_fit.plot_corner(["theta"])


def test_the_library_loads_without_arviz_and_leaves_no_trace():
    code = (
        "import sys; from grbstat.afterglow.results.plots.corner import _library; _library();"
        "sys.exit(any(name.startswith(('arviz', 'corner')) for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
