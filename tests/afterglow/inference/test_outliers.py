import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow
from grbstat.afterglow.inference.gp.points import Points
from grbstat.afterglow.inference.outliers import screened

RADIO, RED, BLUE, XRAY = 5e9, 4.5e14, 6.5e14, 2.4e17


def light_curves(bands, epochs=12, seed=0, error=0.03):
    """A decay that breaks from t^-0.8 to t^-2.3, over two decades."""
    t, nu = np.tile(np.geomspace(1e4, 1e6, epochs), len(bands)), np.repeat(bands, epochs)
    flux = (t / 1e5) ** -0.8 / np.sqrt(1 + (t / 1e5) ** 3) * (nu / RED) ** -0.7
    flux *= 1 + error * np.random.default_rng(seed).normal(size=len(t))
    return pd.DataFrame({"t": t, "nu": nu, "flux": flux, "flux_err": error * flux})


def scaled(table, rows, factor):
    table = table.copy()
    table.loc[rows, ["flux", "flux_err"]] = table.loc[rows, ["flux", "flux_err"]].mul(
        factor, axis=0
    )
    return table


def found(table):
    excess = screened(Points.of(afterglow.Photometry(table).table))[1]
    return {int(row): 10 ** excess[row] for row in np.flatnonzero(excess)}


@pytest.mark.parametrize(
    ("bands", "epochs", "row", "factor"),
    [
        ([RED, BLUE], 12, 5, 10),  # the other band was normal that night
        ([RED, BLUE], 12, 11, 0.1),
        ([RED], 12, 5, 0.1),  # nothing makes a dip
        ([RED], 40, 20, 5),  # no flare fades so fast
        ([XRAY], 200, 77, 3),
        ([XRAY], 12, 11, 1000),
        ([RADIO], 12, 4, 1000),
    ],
)
def test_a_lone_row_is_found_with_its_factor(bands, epochs, row, factor):
    table = scaled(light_curves(bands, epochs), [row], factor).sample(frac=1, random_state=0)
    assert found(table) == {table.index.get_loc(row): pytest.approx(factor, rel=0.35)}


@pytest.mark.parametrize(
    ("bands", "epochs", "rows", "factor"),
    [
        ([RED, BLUE], 12, [5, 17], 10),  # a flare in both bands
        ([RED], 12, [5], 10),  # it may be a flare, caught once
        ([XRAY], 20, [9], 30),
        ([XRAY], 200, [76, 77, 78], 5),
        ([XRAY], 200, [0], 1000),  # the prompt emission's tail
        ([RED], 4, [2], 0.1),  # too few to tell
        ([RADIO], 12, [4], 0.25),
    ],
)
def test_what_may_be_real_is_left_alone(bands, epochs, rows, factor):
    assert not found(scaled(light_curves(bands, epochs), rows, factor))


@pytest.mark.parametrize("seed", range(10))
def test_noise_and_strong_scintillation_give_no_outlier(seed):
    table = light_curves([RADIO, RED, BLUE, XRAY], 30, seed, error=0.1)
    twinkling = np.exp(0.7 * np.random.default_rng(seed).normal(size=30))
    assert not found(scaled(table, range(30), twinkling))


def test_an_outlier_keeps_its_row_and_loses_its_pull():
    def flux(t, nu, norm):
        return norm * (t / 1e5) ** -0.8 / np.sqrt(1 + (t / 1e5) ** 3) * (nu / RED) ** -0.7

    def profile(table, **options):
        problem = afterglow.Problem(afterglow.Photometry(table), model, "chi2", **options)
        values = np.array([problem.log_likelihood([norm]) for norm in (0.98, 1.0, 1.02)])
        return problem, values - values[1]

    model = afterglow.Model(flux, {"norm": afterglow.LogUniform(0.1, 10)})
    clean = light_curves([RED, BLUE])
    spoiled = scaled(clean, [5], 10)
    problem, values = profile(spoiled)
    assert values == pytest.approx(profile(clean.drop(index=5))[1], abs=0.02)
    assert problem.data.table["flux_err"].tolist() == spoiled["flux_err"].tolist()
    assert problem.data.notes == ("Lone outliers, whose errors were widened: 1.",)
    assert abs(profile(spoiled, screen_outliers=False)[1] - values).max() > 20
    assert profile(clean)[1].tolist() == profile(clean, screen_outliers=False)[1].tolist()

    again = afterglow.Problem.from_settings(problem.data, problem.settings(), [flux])
    assert again.fingerprint() == problem.fingerprint()
    assert again.data.notes == problem.data.notes
