"""The figure of all bands, and the spectrum."""

import numpy as np
import pytest
from matplotlib.figure import Figure


def points(axes):
    return [line for line in axes.lines if line.get_linestyle() == "None"]


def test_bands_stand_apart_by_the_factors_in_the_key(power_law_fit):
    (axes,) = power_law_fit.plot().axes
    radio, optical = (line.get_ydata() for line in points(axes))
    labels = [text.get_text() for text in axes.get_legend().texts]
    factor = float(labels[0].partition("×")[2])
    assert radio == pytest.approx(factor * power_law_fit.data.table["flux"][:10].to_numpy())
    assert (radio > 2 * optical).all()


def test_it_draws_on_the_users_axes_with_their_offsets(power_law_fit):
    axes = Figure().subplots()
    assert power_law_fit.plot("8.5 GHz", ax=axes, offsets={8.5e9: 7}) is axes.figure
    days, flux = points(axes)[0].get_data()
    assert flux == pytest.approx(7 * 2.0 * (days * 0.864) ** -1.2, rel=0.15)


def test_the_spectrums_points_are_moved_to_its_epoch(power_law_fit):
    (axes,) = power_law_fit.plot_sed(["2e6 s", 1e8]).axes
    near, none = points(axes)
    assert near.get_xdata() == pytest.approx([8.5e9, 4.5e14])
    assert near.get_ydata() == pytest.approx(np.full(2, 2.0 * 20**-1.2), rel=0.1)
    assert not len(none.get_xdata())
