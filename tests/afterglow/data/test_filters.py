"""Filters' figures against astro-sedpy and against published tables, and their many names."""

import subprocess
import sys

import numpy as np
import pytest
from sedpy import observate

from grbstat.afterglow.data.filters import AB_ZERO_POINT, FILTERS, find_filter


def ab_minus_vega(known):
    return 2.5 * np.log10(AB_ZERO_POINT / known.vega)


@pytest.mark.parametrize("known", FILTERS.values(), ids=FILTERS)
def test_the_figures_follow_from_the_curve(known):
    measured = observate.Filter(data=known.curve())
    assert find_filter(known.name) is known
    if isinstance(known.source, str):
        assert known.wavelength == pytest.approx(measured.wave_effective, abs=0.51)
        assert ab_minus_vega(known) == pytest.approx(-measured.ab_to_vega, abs=6e-4)
    elif known.name not in ("clear", "CR", "CV", "white"):  # too wide; see the published figures
        assert known.wavelength == pytest.approx(measured.wave_effective, rel=0.025)
        # In the near ultraviolet, Vega's Balmer jump makes a curve's exact edge matter.
        slack = 0.3 if 3300 < known.wavelength < 3900 else 0.08
        assert ab_minus_vega(known) == pytest.approx(-measured.ab_to_vega, abs=slack)


# Pivot wavelength [Å], and the Sun's AB minus its Vega magnitude, from the filter table of FSPS
# (Conroy & Gunn 2010); UVOT's offsets are those of Breeveld et al. (2011).
PUBLISHED = {
    "U": (3585, 0.80), "B": (4371, -0.11), "V": (5478, 0.00), "R": (6577, 0.19),
    "I": (7891, 0.42), "J": (12388, 0.89), "H": (16489, 1.36), "Ks": (21636, 1.84),
    "K": (22084, 1.87), "u": (3557, 0.92), "g": (4703, -0.11), "r": (6176, 0.14),
    "i": (7490, 0.35), "z": (8947, 0.51), "Z": (8826, 0.51), "Y": (10314, 0.60),
    "F218W": (2227, 1.70), "F300W": (2994, 1.35), "F438W": (4327, -0.15), "F439W": (4312, -0.15),
    "F450W": (4556, -0.09), "F606W": (5887, 0.08), "F160W": (15371, 1.25), "IRAC 1": (35570, 2.78),
    "NICMOS F110W": (11249, 0.72), "NICMOS F160W": (16060, 1.31), "uvw2": (2058, 1.73),
    "uvm2": (2247, 1.69), "uvw1": (2583, 1.51), "UVOT u": (3465, 1.02), "UVOT b": (4392, -0.13),
    "UVOT v": (5468, -0.01), "white": (3850, 0.80), "clear": (6577, 0.19), "CR": (6577, 0.19),
    "CV": (5478, 0.00),
}  # fmt: skip


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_figures_agree_with_published_ones(name):
    wavelength, offset = PUBLISHED[name]
    assert FILTERS[name].wavelength == pytest.approx(wavelength, rel=0.03)
    assert ab_minus_vega(FILTERS[name]) == pytest.approx(offset, abs=0.02)


def test_each_family_has_its_own_system():
    for name, known in FILTERS.items():
        if name in "ugriz" or name.startswith(("PS1", "ZTF", "LSST", "ATLAS", "DECam", "F")):
            assert known.native == AB_ZERO_POINT, name
        elif name in "UBVRIJHKs" or name.lower().startswith(("uv", "white")):
            assert known.native == known.vega, name
    # Schneider, Gunn & Hoessel 1983
    assert [FILTERS[f"Gunn {x}"].native for x in "griz"] == [3730, 4490, 4760, 4810]


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ("r' r′ $r^\\prime$ SDSS-r sdssr rp GROND_r' r-band", "r"),
        ("Rc R_{c} bessellr R_special", "R"),
        ("K_s $K_{\\rm_s}$ 2massks K' grond::K", "Ks"),
        ("f606w HST/F606W WFC3_UVIS_F606W uvf606w", "F606W"),
        ("F444W NIRCam/F444W", "F444W"),
        ("lssty Rubin_y", "LSST y"),
        ("ztfi ZTF_i", "ZTF i"),
        ("o atlaso orange", "ATLAS o"),
        ("Unfiltered CLEAR open", "clear"),
    ],
)
def test_names(labels, name):
    assert {find_filter(label).name for label in labels.split()} == {name}


def test_context_settles_a_label(read_text):
    rows = [
        ("V", "Swift/UVOT", "UVOT v"),
        ("white", "Swift/UVOT", "white"),
        ("white", "MASTER", "clear"),
        ("P\\", "MASTER", "clear"),
        ("C", "TAROT", "clear"),
        ("CR", "x", "CR"),
        ("L", "GOTO", "GOTO L"),
        ("y", "RATIR", "Y"),
        ("R", "x", "R"),
    ]
    lines = [f"{t},{label},{camera},20,0.1" for t, (label, camera, _) in enumerate(rows, 1)]
    table = read_text("\n".join(["t [s],filter,instrument,AB mag,err", *lines])).table
    assert table["filter"].tolist() == table["band"].tolist() == [row[2] for row in rows]


def test_reading_needs_no_curves():
    code = "import sys, grbstat.afterglow.data.filters as f; f.find_filter('r').vega"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'sedpy' not in sys.modules"], check=True)
