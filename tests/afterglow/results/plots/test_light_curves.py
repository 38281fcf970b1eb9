from dataclasses import replace

import numpy as np
import pytest


def test_points_residuals_and_ticks_stand_at_their_values(power_law_fit):
    panel, strip = power_law_fit.plot_light_curves(["8.5 GHz"]).axes
    rows = power_law_fit.data.table.query("nu < 1e12")
    days, level = panel.lines[-1].get_data()
    assert 86400 * 10**days == pytest.approx(rows["t"].to_numpy())
    assert 10**level == pytest.approx(rows["flux"].to_numpy())
    truth = np.log10(rows["flux"] / (2.0 * (rows["t"] / 1e5) ** -1.2))
    assert strip.lines[-1].get_ydata() == pytest.approx(truth.to_numpy(), abs=0.015)
    labels = [float(label.get_text()) for label in panel.get_yticklabels()]
    assert labels == pytest.approx(10.0 ** panel.get_yticks())


def test_limits_and_negative_fluxes_are_triangles(power_law_fit):
    table = power_law_fit.data.table.copy()
    table.loc[:8, "is_limit"] = True
    table.loc[9, ["flux", "flux_err"]] = -0.5, 0.1
    fit = replace(power_law_fit, data=replace(power_law_fit.data, table=table))
    limits, forced = fit.plot_light_curves().axes[0].lines[-2:]
    assert (limits.get_marker(), len(limits.get_ydata())) == ("v", 9)
    assert 10 ** forced.get_ydata() == pytest.approx([0.3])
