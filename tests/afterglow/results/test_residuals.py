"""Leave-one-out scores, against deleting each point from george's dense covariance."""

import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow
from grbstat.afterglow.results.residuals import residuals

MODEL = afterglow.Model(
    lambda t, nu, norm: norm * (t / 1e5) ** -1.0, {"norm": afterglow.LogUniform(0.1, 10)}
)


def photometry(counts, seed=0):
    rng = np.random.default_rng(seed)
    nu = rng.permutation(np.repeat([8e9, 4.5e14, 2.4e17, 2e14][: len(counts)], counts))
    t, error = 10 ** rng.uniform(3, 7, len(nu)), rng.uniform(0.05, 0.2, len(nu))
    flux = 1e5 / t * np.exp(error * rng.normal(size=len(t)))
    return pd.DataFrame({"t": t, "nu": nu, "flux": flux, "flux_err": error * flux})


def covariance(problem, x):
    points, order = problem.points, np.argsort(problem.points.rows)
    values = dict(zip(problem.names, x, strict=True))
    inputs = problem.kernel.coordinates(points.position, points.span)[order]
    noise = values["error_scale"] ** 2 * points.noise[order]
    return problem.kernel.george(values).get_value(inputs) + np.diag(noise)


@pytest.mark.parametrize(
    ("kernel", "counts", "length"),
    [
        ("regimes", (5, 20, 60), 0.5),
        ("regimes", (1, 10, 700), 0.02),  # in several stretches
        ("common", (5, 20, 30, 25), 0.5),
        ("paper", (5, 20, 60), 0.05),
        ("frequency", (5, 10, 10), 0.5),
    ],
)
def test_scores_equal_those_of_deleting_each_point(kernel, counts, length):
    problem = afterglow.Problem(afterglow.Photometry(photometry(counts)), MODEL, kernel=kernel)
    given = {"norm": 1.2, "error_scale": 1.3}
    x = [given.get(name, length if "length" in name else 0.04) for name in problem.names]
    found, matrix = residuals(problem, x), covariance(problem, x)
    r = np.log10(found["flux"] * found["t"] / 1.2e5).to_numpy()
    assert found["residual"].to_numpy() == pytest.approx(r)
    for i in range(0, len(r), 1 + len(r) // 15):
        rest = np.arange(len(r)) != i
        weights = np.linalg.solve(matrix[rest][:, rest], matrix[rest, i])
        sd = np.sqrt(matrix[i, i] - weights @ matrix[rest, i])
        assert found["loo_score"][i] == pytest.approx((r[i] - weights @ r[rest]) / sd, abs=1e-3)


def test_the_parameters_are_left_out_too():
    # The posterior of a mean is known, and so is the mean of the other points.
    table = photometry((0, 4, 0))
    problem = afterglow.Problem(afterglow.Photometry(table), MODEL, "chi2")
    r = np.log10(table["flux"] * table["t"] / 1e5)
    weight = (table["flux"] * np.log(10) / table["flux_err"]) ** 2
    spread = np.array([[-1.0], [1.0]]) / np.sqrt(weight.sum())
    found = residuals(problem, 10 ** (np.average(r, weights=weight) + spread))
    others = weight.sum() - weight
    mean = ((weight * r).sum() - weight * r) / others
    assert found["loo_score"].tolist() == pytest.approx(
        list((r - mean) / np.sqrt(1 / weight + 1 / others))
    )


@pytest.mark.parametrize("likelihood", ["gp", "chi2"])
def test_limits_negative_fluxes_and_outliers_each_have_a_row(likelihood):
    table = photometry((0, 150, 0)).sort_values("t", ignore_index=True).assign(is_limit=False)
    true = 1e5 / table["t"]
    table.loc[10, ["flux", "flux_err", "is_limit"]] = 30 * true[10], 10 * true[10], True
    table.loc[20, ["flux", "flux_err", "is_limit"]] = true[20] / 30, true[20] / 90, True
    table.loc[30, ["flux", "flux_err"]] = -9 * true[30], 10 * true[30]
    table.loc[40, ["flux", "flux_err"]] *= 20
    problem = afterglow.Problem(afterglow.Photometry(table), MODEL, likelihood)
    x = [
        1.0 if name in ("norm", "error_scale") or "length" in name else 0.01
        for name in problem.names
    ]
    found = residuals(problem, x)
    assert found["loo_flux"].to_numpy() == pytest.approx(true, rel=0.15)
    assert found["loo_score"][10] == 0
    assert found["loo_score"][20] < -10
    assert found["loo_score"][30] == pytest.approx(-1, abs=0.05)
    assert found["loo_score"][40] > 10
    assert found.index[found["is_outlier"]].tolist() == [40]
    assert found.index[found["residual"].isna()].tolist() == [30]
