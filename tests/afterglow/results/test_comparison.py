from dataclasses import replace

import numpy as np
import pytest

from grbstat import afterglow
from grbstat.errors import InputError


def with_samples(fit, name="A", **columns):
    """Return a fit whose named columns run evenly between two values."""
    even = {key: np.linspace(*ends, len(fit.samples)) for key, ends in columns.items()}
    return replace(fit, name=name, samples=fit.samples.assign(**even))


def test_the_latex_table_rounds_to_the_errors_and_escapes_text(jet_fit, power_law_fit):
    fit = with_samples(jet_fit, "[A] & B", p=(2.0, 2.4), theta_0=(0.1, 0.1), E_iso=(1e52, 3e52))
    lines = afterglow.compare(fit, power_law_fit).latex().splitlines()
    head, jet, other = ([cell.strip() for cell in lines[i].split(" & ")] for i in (3, 5, 6))
    assert len(head) == len(jet) == len(other) == lines[1].count("c") + 2
    assert jet[head.index("$p$")] == "$2.20^{+0.19}_{-0.19}$"
    assert jet[head.index(r"$\log_{10}$ $E_\mathrm{iso}$")] == "$52.30^{+0.17}_{-0.28}$"
    assert jet[head.index(r"$\theta_0$")] == "0.1 (fixed)"
    assert other[head.index("$p$")] == "--"
    assert jet[0] == r"{[}A{]} \& B"
    assert other[0] == r"\textless{}b\textgreater{}50\% \$x\$\_1"


def test_an_inadequate_fit_is_marked_everywhere(jet_fit):
    """The same posterior is set against X-rays that are 30 times brighter."""
    table = jet_fit.data.table.copy()
    table.loc[table["nu"] > 1e17, ["flux", "flux_err"]] *= 30
    bad = replace(jet_fit, name="B", data=replace(jet_fit.data, table=table), at_hand={})
    comparison = afterglow.compare(jet_fit, bad)
    assert list(comparison.evidences()["adequate"]) == [True, False]
    assert [r"\dagger" in line for line in comparison.latex().splitlines()[5:7]] == [False, True]
    assert "inadequate model" in [t.get_text() for t in comparison.plot_energies().legends[0].texts]
    assert str(bad).startswith("The model does not describe the data.")


def test_energies_are_rescaled_on_request_and_say_so(jet_fit):
    own, at_one = (afterglow.compare(jet_fit, xi_N=xi_N) for xi_N in (None, 1))
    medians = [each.table().set_index("parameter")["median"] for each in (own, at_one)]
    assert list((medians[1] / medians[0])[["E_K", "eps_B", "p"]]) == pytest.approx([0.1, 10, 1])
    assert r"\xi_N = 0.1$" in own.latex()
    assert r"\xi_N = 1$" in at_one.latex()


def test_fits_of_one_burst_get_distinct_labels(jet_fit):
    model = jet_fit.settings["model"] | {"medium": "wind"}
    wind = replace(jet_fit, settings=jet_fit.settings | {"model": model})
    assert afterglow.compare(jet_fit, wind, wind).series == ("GP, ism", "GP, wind", "GP, wind (2)")
    with pytest.raises(InputError, match="2 fits but 1 labels"):
        afterglow.compare(jet_fit, wind, series=["one"])


def test_the_dashed_line_is_the_mean_energy(jet_fit):
    fits = [with_samples(jet_fit, name, E_K=(e, e)) for name, e in (("A", 1e50), ("B", 1e52))]
    comparison = afterglow.compare(*fits)
    assert comparison.plot_energies().axes[0].lines[-1].get_ydata()[0] == pytest.approx(1e51)
    angle, energy = comparison.plot_energy_angle().axes[0].lines[-1].get_data()
    assert energy * (1 - np.cos(angle)) == pytest.approx(1e51)


def test_fits_without_a_jet_have_violins_but_no_energies(power_law_fit, tmp_path):
    comparison = afterglow.compare(power_law_fit)
    comparison.save(tmp_path)
    assert [path.name for path in tmp_path.glob("*.pdf")] == ["violins.pdf"]
    with pytest.raises(InputError, match="no energies"):
        comparison.plot_energies()
