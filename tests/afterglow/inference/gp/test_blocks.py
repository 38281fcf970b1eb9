"""The compiled likelihood against george, and against Eqs. 2 and 4 written out densely."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from grbstat.afterglow.inference.gp import blocks
from grbstat.afterglow.inference.gp.faint import faint_term
from grbstat.afterglow.inference.gp.general import GeorgeProcess
from grbstat.afterglow.inference.gp.kernels import KERNELS, suited
from grbstat.afterglow.inference.gp.points import Points

PAPER, DEFAULT = KERNELS["paper"], KERNELS["regimes"]
FREQUENCIES = (5e9, 9e9, 4e14, 6e14, 1e18, 2e14, 9e14)


def photometry(rng, counts, faint_share=0.0, decades=3.0):
    nu = np.repeat(FREQUENCIES[: len(counts)], counts)
    flux = 10 ** rng.normal(0, 0.1, len(nu))
    faint = rng.random(len(nu)) < faint_share
    error = flux * np.where(faint, rng.uniform(0.34, 1, len(nu)), rng.uniform(0.01, 0.3, len(nu)))
    t = 10 ** (3 + decades * rng.random(len(nu)) ** 2)
    t[1::7] = t[::7][: len(t[1::7])]  # repeated epochs
    table = pd.DataFrame({"t": t, "nu": nu, "flux": flux, "flux_err": error})
    return table.assign(band=nu.astype(str), is_limit=faint & (rng.random(len(nu)) < 0.5))


def hyperparameters(rng, kernel, points):
    priors = {k: v.prior for k, v in kernel.parameters(dict.fromkeys(points.regimes)).items()}
    return {name: p.low * (p.high / p.low) ** rng.random() for name, p in priors.items()}


def compiled(points, kernel, values):
    arrays = points.pack(kernel, list(values))
    model = np.zeros(len(points.rows))
    return blocks.gp_log_likelihood(model, np.array(list(values.values())), *arrays)


def by_george(points, kernel, values):
    process = GeorgeProcess(points, kernel, list(values))
    return process.log_likelihood(np.zeros(len(points.rows)), list(values.values()))


def overlap(x, first, last, count):
    half = max(last - first, 2.5) / 2
    centres, spacing = np.linspace(-half, half, count, retstep=True)
    bumps = np.exp(
        -(np.subtract.outer(x, (first + last) / 2 + centres) ** 2) / (1.3 * spacing) ** 2
    )
    products = bumps @ bumps.T
    return products / np.sqrt(np.outer(*[np.diag(products)] * 2))


def dense(table, error_scale, gp_shared_amplitude=0.0, gp_common_amplitude=0.0, **others):
    """Eqs. 2 and 4, and the shared terms as the docs define them, from the table alone."""
    x, band = np.log10(table["t"].to_numpy()), table["band"].to_numpy(str)
    residual = np.log10(table["flux"].to_numpy())
    sigma = error_scale * (table["flux_err"] / table["flux"]).to_numpy() / np.log(10)
    regime = np.select([table["nu"] < 1e12, table["nu"] < 1e16], ["radio", "optical"], "xray")
    amplitude, length = (
        np.array([others.get(f"{name}_{each}") or others[name] for each in regime])
        for name in ("gp_amplitude", "gp_length")
    )
    covariance = amplitude * np.exp(-0.5 * np.subtract.outer(x, x) ** 2 / length**2)
    covariance = covariance * (band[:, None] == band) + np.diag(sigma**2)
    covariance += gp_shared_amplitude * overlap(x, x.min(), x.max(), 7)
    if gp_common_amplitude:
        is_optical = regime == "optical"
        ends = pd.Series(x[is_optical]).groupby(band[is_optical]).agg(["min", "max"])
        first, last = ends["min"].nsmallest(2).max(), ends["max"].nlargest(2).min()
        common = overlap(x, first, last, 16) * np.outer(is_optical, is_optical)
        covariance += gp_common_amplitude * common
    root = linalg.cholesky(covariance, lower=True)
    whitened = linalg.solve_triangular(root, residual, lower=True)
    return -0.5 * (whitened @ whitened + len(x) * np.log(2 * np.pi)) - np.log(np.diag(root)).sum()


seeds = st.integers(0, 2**32 - 1)
band_sizes = st.lists(st.integers(1, 70), min_size=1, max_size=5)


@pytest.mark.parametrize("kernel", [PAPER, DEFAULT], ids=["paper", "regimes"])
@given(seeds, band_sizes)
def test_equals_george_and_the_dense_equations(kernel, seed, counts):
    rng = np.random.default_rng(seed)
    table = photometry(rng, counts)
    points = Points.of(table)
    values = hyperparameters(rng, kernel, points)
    ours = compiled(points, kernel, values)
    assert ours == pytest.approx(dense(table, **values), rel=1e-8)
    assert ours == pytest.approx(by_george(points, kernel, values), rel=1e-8)


@given(seeds, st.lists(st.integers(1, 90), min_size=4, max_size=7), st.sampled_from([0.0, 0.3]))
def test_so_does_the_term_common_to_optical_bands(seed, counts, faint_share):
    rng = np.random.default_rng(seed)
    table = photometry(rng, counts, faint_share)
    points = Points.of(table)
    kernel = suited("common", points.position)
    values = hyperparameters(rng, kernel, points)
    ours = compiled(points, kernel, values)
    assert ours == pytest.approx(by_george(points, kernel, values), rel=1e-7)
    if not faint_share:
        assert ours == pytest.approx(dense(table, **values), rel=1e-8)


def test_a_wrong_length_would_be_noticed():
    table = photometry(np.random.default_rng(1), [40])
    values = {"gp_amplitude": 0.01, "gp_length": 0.1, "error_scale": 1.0}
    squared = dense(table, **values | {"gp_length": 0.1**2})
    assert compiled(Points.of(table), PAPER, values) != pytest.approx(squared, rel=1e-3)


@given(seeds, band_sizes, st.sampled_from([0.0, 0.3, 0.9, 1.0]))
def test_the_shared_term_and_faint_points_equal_george(seed, counts, faint_share):
    rng = np.random.default_rng(seed)
    points = Points.of(photometry(rng, counts, faint_share))
    values = hyperparameters(rng, DEFAULT, points)
    assert compiled(points, DEFAULT, values) == pytest.approx(
        by_george(points, DEFAULT, values), 1e-7
    )


@pytest.mark.parametrize("length", [1e-3, 0.01, 0.05, 0.3, 3.0])
@pytest.mark.parametrize(
    ("name", "faint_share"), [("regimes", 0), ("regimes", 0.2), ("common", 0.2)]
)
def test_long_bands_are_as_exact_as_short_ones(length, name, faint_share):
    """These lengths pass from the form over points to the form over bumps."""
    rng = np.random.default_rng(2)
    points = Points.of(photometry(rng, [400, 30, 600, 20], faint_share))
    kernel = suited(name, points.position)
    values = hyperparameters(rng, kernel, points)
    values |= {"gp_length_radio": length, "gp_length_optical": length, "gp_amplitude_radio": 0.05}
    assert compiled(points, kernel, values) == pytest.approx(
        by_george(points, kernel, values), 1e-8
    )


@given(seeds, band_sizes)
def test_chi2_is_the_process_with_no_amplitude(seed, counts):
    points = Points.of(photometry(np.random.default_rng(seed), counts, faint_share=0.2))
    values = {"gp_amplitude": 0.0, "gp_length": 1.0, "error_scale": 1.0}
    chi2 = blocks.chi2_log_likelihood(np.zeros(sum(counts)), np.empty(0), *points.pack(None, []))
    assert chi2 == pytest.approx(compiled(points, PAPER, values), rel=1e-10)


def test_a_faint_point_is_judged_by_its_bands_detections():
    """One detection at the same epoch: the prediction is the textbook conditional Gaussian."""
    table = pd.DataFrame({"t": 1e4, "nu": 5e9, "band": "C", "flux": [2.0, 1.5], "flux_err": 0.5})
    table["is_limit"] = [False, True]
    values = {"gp_amplitude": 0.04, "gp_length": 0.3, "error_scale": 1.0}
    gain = 0.04 / (0.04 + (0.25 / np.log(10)) ** 2)
    limit = faint_term(3.0, np.log10(0.5), True, gain * np.log10(2), 0.04 * (1 - gain))
    expected = dense(table[:1], **values) + limit
    assert compiled(Points.of(table), PAPER, values) == pytest.approx(expected, rel=1e-10)
