"""Time one likelihood call beside VegasAfterglow plus george, on one core.

    pip install --no-binary VegasAfterglow VegasAfterglow   # from source: built for this processor
    python benchmarks/likelihood.py

Every figure is CPU time a call, averaged over the same prior draws, and the best of a few passes.
Each peer has the same physics. It is timed in every way we know to call it, and its
fastest way is the one compared.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import math
from collections.abc import Callable, Sequence
from itertools import islice, product
from typing import Any

import george
import numpy as np
import pandas as pd
import VegasAfterglow as vegas
from timing import seconds_a_call

from grbstat import afterglow
from grbstat.datasets import fetch

Z, DISTANCE = 1.619, 3.75e28
#: The jets that are timed, as options of `Jet`.
PHYSICS: dict[str, dict[str, Any]] = {
    "boxfit": {"physics": "boxfit"},
    "default": {},
    "reverse shock, injection": {"reverse_shock": True, "injection": True},
}


def prior_draws(problem: afterglow.Problem, count: int) -> list[np.ndarray]:
    """Return draws that the priors' conditions allow: the others would end the call at once."""
    cube = np.random.default_rng(1).uniform(size=(10 * count, len(problem.names)))
    draws = map(problem.prior_transform, cube)
    return list(islice((x for x in draws if problem.log_likelihood(x) > -math.inf), count))


def vegas_model(jet: afterglow.Jet, draw: dict[str, float]) -> Any:
    # VegasAfterglow takes ε_e, at most 1, and angles up to π/2.
    p, angle = draw["p"], min(draw["theta_0"], math.pi / 2)
    eps_e = min(draw["eps_e"] if jet.compton else draw["eps_e_bar"] * (p - 1) / abs(p - 2), 1.0)
    shocks = [vegas.Radiation(eps_e, draw["eps_B"], p, draw["xi_N"], jet.compton, jet.compton)]
    if jet.reverse_shock:
        share = min(eps_e * draw["R_e"], 1.0)
        shocks.append(vegas.Radiation(share, draw["eps_B_reverse"], p, draw["xi_N"]))
    energy, engine = draw["E_iso"], None
    if jet.injection:  # Its one compiled law, a magnetar's, is quicker than a function of ours.
        stop = draw["t_injection_stop"] / (1 + Z)
        energy *= (draw["t_injection_start"] / draw["t_injection_stop"]) ** draw["injection_index"]
        engine = vegas.Magnetar((draw["E_iso"] - energy) / stop, stop, 2.0)
    duration = draw.get("duration", 1.0) / (1 + Z)
    return vegas.Model(
        vegas.TophatJet(angle, energy, draw.get("Gamma_0", 300), False, duration, engine),
        vegas.ISM(draw["n_0"]),
        vegas.Observer(DISTANCE, Z, min(draw["theta_obs"], math.pi / 2)),
        *shocks,
        radiative_fireball=False,
    )


def vegas_ways(jet: afterglow.Jet, table: pd.DataFrame) -> dict[str, Callable[[Any], Any]]:
    """Both ways leave out the spreading that grbstat always has, since it would slow the peer."""
    t, nu = table.sort_values("t")[["t", "nu"]].to_numpy().T.copy()
    bands, grid = np.unique(nu), np.geomspace(t[0], t[-1], 25)
    log_grid, log_times = np.log(grid), [np.log(t[nu == band]) for band in bands]

    def on_grid(draw: dict[str, float]) -> Any:
        curves = np.log(vegas_model(jet, draw).flux_density_grid(grid, bands).total + 1e-300)
        return [np.interp(x, log_grid, y) for x, y in zip(log_times, curves, strict=True)]

    return {
        "on a grid": on_grid,
        "at each point": lambda draw: vegas_model(jet, draw).flux_density(t, nu),
    }


def george_ways(table: pd.DataFrame) -> dict[str, Callable[[dict[str, float]], float]]:
    x = np.log10(table[["t", "nu"]].to_numpy())
    sigma = (table["flux_err"] / table["flux"]).to_numpy() / math.log(10)
    residual = np.random.default_rng(1).normal(size=len(x)) * sigma
    bands = [(x[i, 0], sigma[i], residual[i]) for i in table.groupby("band").indices.values()]
    whole = george.GP(1.0 * george.kernels.ExpSquaredKernel([1.0, 1e-8], ndim=2))
    single = george.GP(1.0 * george.kernels.ExpSquaredKernel(1.0))

    def together(draw: dict[str, float]) -> float:
        whole.set_parameter_vector(np.log([draw["gp_amplitude"] / 2, draw["gp_length"] ** 2, 1e-8]))
        whole.compute(x, sigma * draw["error_scale"])
        return whole.log_likelihood(residual)

    def by_band(draw: dict[str, float]) -> float:
        single.set_parameter_vector(np.log([draw["gp_amplitude"], draw["gp_length"] ** 2]))
        total = 0.0
        for times, errors, residuals in bands:
            single.compute(times, errors * draw["error_scale"])
            total += single.log_likelihood(residuals)
        return total

    return {"all bands together": together, "band by band": by_band}


def fastest(peer: str, ways: dict[str, Any], draws: Sequence[Any], passes: int) -> float:
    times = {way: seconds_a_call(function, draws, passes) for way, function in ways.items()}
    for way, seconds in times.items():
        print(f"  {peer + ', ' + way:44}{seconds * 1e6:10.0f} µs")
    return min(times.values())


def compare(data: Any, peer_draws: int, *, with_vegas: bool) -> None:
    paper = afterglow.Problem(data, afterglow.Jet(z=Z, distance=DISTANCE), kernel="paper")
    draws = paper.describe(prior_draws(paper, peer_draws)).to_dict("records")
    gp = fastest("george", george_ways(paper.data.table), draws, 3 if with_vegas else 1)
    views = {"": {}, ", on the axis": {"theta_obs": 0.0}} if with_vegas else {"": {}}
    for (name, options), (view, priors) in product(PHYSICS.items(), views.items()):
        jet, model = afterglow.Jet(z=Z, distance=DISTANCE, **options), 0.0
        problem = afterglow.Problem(data, jet, priors=priors)
        points = prior_draws(problem, 10 * peer_draws)
        print(f" {name}{view}")
        if with_vegas:
            draws = problem.describe(points[:peer_draws]).to_dict("records")
            draws = [problem.fixed | draw for draw in draws]
            model = fastest("VegasAfterglow", vegas_ways(jet, problem.data.table), draws, 1)
        ours = seconds_a_call(problem.log_likelihood, points, 9)
        ratios = f"{gp / ours:.0f} × george" + f", {(gp + model) / ours:.0f} × both" * with_vegas
        print(f"  {'grbstat':44}{ours * 1e6:10.1f} µs   {ratios}")
        problem = afterglow.Problem(data, jet, "chi2", priors=priors)
        alone = seconds_a_call(problem.log_likelihood, prior_draws(problem, 10 * peer_draws), 9)
        print(f"  {'grbstat, chi2':44}{alone * 1e6:10.1f} µs", flush=True)


def xray_curve(count: int) -> afterglow.Photometry:
    """A Swift-like band flux: most points come early, in windowed timing mode."""
    t = 10 ** (2 + 4.5 * np.random.default_rng(1).random(count) ** 3)
    plan = {"t": t, "nu": 4.2e17, "nu_low": 7.25e16, "nu_high": 2.42e18, "flux": 1, "flux_err": 0.1}
    return afterglow.simulate(afterglow.Jet(z=Z), like=afterglow.Photometry(pd.DataFrame(plan)))


def main() -> None:
    print("GRB 990510, all 204 rows")
    data = afterglow.read(fetch("afterglow/grb990510data.txt"), keep_repeats=True)
    compare(data, 100, with_vegas=True)
    print("The simulator's 30 points")
    compare(afterglow.simulate(afterglow.Jet(z=Z)), 60, with_vegas=True)
    print("2,000 X-ray band fluxes")
    compare(xray_curve(2000), 20, with_vegas=False)
    print("Longer X-ray curves")
    for count in (4000, 8000, 16_000, 32_000):
        problem = afterglow.Problem(xray_curve(count), afterglow.Jet(z=Z))
        ours = seconds_a_call(problem.log_likelihood, prior_draws(problem, 50), 3)
        print(f"  {f'grbstat, {count:,} points':44}{ours * 1e6:10.0f} µs")


if __name__ == "__main__":
    main()
