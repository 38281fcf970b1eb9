"""Every reader takes a header apart in the same way, and R's own matcher agrees."""

import pandas as pd
import pytest

from grbstat import population, redshift
from grbstat.tables.headers import Vocabulary, best_columns, called, parse_header


@pytest.mark.parametrize(
    ("label", "key", "unit"),
    [
        (r"$F_\nu$ ($\mu$Jy)", "fnu", "μJy"),
        ("Time (10³ s)", "time", "10^3 s"),
        ("log10(L / erg s-1)", "log10l", "erg s-1"),
        ("Flux (XRT 0.3-10 keV) [W/m2]", "flux", "W/m2"),
        ("Flux (W/m2, 15-150 keV)", "flux", "W/m2"),
        ("Flux 0,3-10 keV", "flux", ""),
        ("err (1σ) [mJy] #2", "err", "mJy"),
        ("Err -ve", "errminus", ""),
        ("RA (J2000)", "ra", ""),
    ],
)
def test_keys_and_units(label, key, unit):
    assert (parse_header(label).key, parse_header(label).unit) == (key, unit)


def test_ranks_logarithms_and_bare_units():
    names = {"t": [["time"], ["epoch"]], "flux": [["flux"]]}
    understand = Vocabulary(names, logs=["flux"], measured=["t"]).understand
    labels = ["epoch", "time in days", "log time", "lg flux", "flux_mJy", "Flux"]
    found = best_columns((label, understand(label)) for label in labels)
    assert found == {"t": ["time in days"], "flux": ["lg flux", "Flux"]}
    assert called(["S_peak [mJy]", "S"], "s peak") == ["S_peak [mJy]"]


@pytest.mark.filterwarnings("ignore:The catalogue has no")
@pytest.mark.parametrize(
    ("header", "cell", "role", "feature", "expected"),
    [
        ("BAT Fluence (15-150 keV) [10^-7 erg/cm^2]", 20, "fluence", "log10_fluence", 2e-6),
        ("FLUENCE [1E-6 ERGS/CM2]", 2, "fluence", "log10_fluence", 2e-6),
        ("Fluence ($10^{-6}$ erg cm$^{-2}$)", 2, "fluence", "log10_fluence", 2e-6),
        ("fluence [10-6erg/cm2]", 2, "fluence", "log10_fluence", 2e-6),
        ("Fluence (1e-6 erg/cm2, 15-150 keV)", 2, "fluence", "log10_fluence", 2e-6),
        ("Fluence [15–150 keV; 10^-6 erg/cm2]", 2, "fluence", "log10_fluence", 2e-6),
        ("Fluence (10⁻⁶ erg cm⁻²)", 2, "fluence", "log10_fluence", 2e-6),
        ("log10(fluence / erg cm-2)", -6, "fluence", "log10_fluence", 1e-6),
        ("Peak photon flux (photons cm-2 s-1)", 3, "photon_flux", "log10_peak_flux", 3),
        ("Fbest", -11, "flux", "log10_Fa", 1e-11),
        ("log Fa [erg/cm2/sec]", -11, "flux", "log10_Fa", 1e-11),
    ],
)
def test_python_and_r_agree(header, cell, role, feature, expected):
    table = pd.DataFrame({"grb": ["050315", "060101B"], "z": [1.0, 2.0], header: cell})
    assert population.read(table).table[role][0] == pytest.approx(expected, rel=1e-12, abs=0)
    assert 10 ** redshift.read(table)[feature].iloc[0] == pytest.approx(expected, rel=1e-12, abs=0)
