"""The accuracy of the radiation in ``physics="full"``, as docs/validation/jet.md gives it.

    python benchmarks/radiation.py [granot vegas zone losses direct]

Errors are |Δlog10 F|, as median / 90th percentile.
"""

import runpy
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from swift_bursts import cooling_break, draw, log_uniform, missing_light, peer, slow_cooling

from grbstat import afterglow
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY
from grbstat.afterglow.models.jet.state import FIELD, GAMMA_M
from grbstat.afterglow.models.nodes import Nodes
from grbstat.errors import InputError

MEDIA = ("ism", "wind")


def summary(errors: Any) -> str:
    errors = np.concatenate([np.ravel(each) for each in errors])
    middle, high = np.percentile(np.abs(errors), [50, 90])
    return f"{middle:.3f} / {high:.3f} (bias {np.median(errors):+.2f}, {len(errors)} points)"


def granot_sari(medium: str, t: float, burst: dict[str, float]) -> tuple[float, Any]:
    """Return ν_c, and the flux [mJy at 1e28 cm] well above ν_m, from their Table 2."""
    p, field, energy, days = burst["p"], burst["eps_B"], burst["E_iso"] / 1e52, t / 86400
    nu_m = 1e15 * (energy * field / days**3) ** 0.5 * burst["eps_e_bar"] ** 2
    if medium == "ism":
        n, sharpness = burst["n_0"], 1.15 - 0.06 * p
        nu_m *= 3.73 * (p - 0.67)
        nu_c = 6.37e13 * (p - 0.46) * np.exp(-1.16 * p) / n / (field**3 * energy * days) ** 0.5
        peak = 9.93 * (p + 0.14) * energy * (field * n) ** 0.5
    else:
        wind, sharpness = burst["n_0"] * A_STAR_PER_DENSITY, 0.8 - 0.03 * p
        nu_m *= 4.02 * (p - 0.69)
        nu_c = 4.4e10 * (3.45 - p) * np.exp(0.45 * p) * (energy * days / field**3) ** 0.5 / wind**2
        peak = 76.9 * (p + 0.12) * wind * (field * energy / days) ** 0.5
    return (
        nu_c,
        lambda nu: (
            peak
            * (nu / nu_m) ** ((1 - p) / 2)
            * (1 + (nu / nu_c) ** (sharpness / 2)) ** (-1 / sharpness)
        ),
    )


def granot() -> None:
    print("log10 of ν_c, and of the flux below, at and above it, over Granot & Sari's")
    for medium, p in ((medium, p) for medium in MEDIA for p in (2.2, 2.5, 2.8)):
        t, burst = slow_cooling(medium, p)
        nu_c, wanted = granot_sari(medium, t, burst)
        jet = afterglow.Jet(0.0, distance=1e28, medium=medium, physics="boxfit")
        full = replace(jet, physics="full", compton=False)
        model = peer(jet, burst, shift=0.0)
        codes = {
            "boxfit": lambda nu: jet.flux(t, nu, **burst),  # noqa: B023
            "full": lambda nu: full.flux(t, nu, **burst),  # noqa: B023
            "Vegas": lambda nu: 1e26 * model.flux_density_grid(np.array([t]), nu).total[:, 0],  # noqa: B023
        }
        nu = nu_c * np.array([1e-3, 1.0, 1e3])
        for name, flux in codes.items():
            moved = cooling_break(flux, p) - cooling_break(wanted, p)
            print(
                f"  {medium} p={p} {name:7}{moved:+.2f}", np.log10(flux(nu) / wanted(nu)).round(2)
            )


def vegas(count: int = 40) -> None:
    print("With / without, beside VegasAfterglow: before the jet break, where it exceeds 0.1 dex")
    rng, errors = np.random.default_rng(1), defaultdict(list)
    nu = np.geomspace(1e9, 2.4e26, 36)
    # Past burn-off there is no flux without scattering, so that at 1e22 Hz stands for it.
    below = np.minimum(np.arange(len(nu)), np.searchsorted(nu, 1e22))
    for medium in MEDIA * count:
        jet, burst, _ = draw(rng, medium)
        t = np.geomspace(100, max(jet.jet_break(**burst | {"theta_obs": 0.0}) / 3, 200), 6)
        plain = peer(jet, burst).flux_density_grid(t, nu).total[below]
        found = peer(jet, burst, compton=True).flux_density_grid(t, nu).fwd
        ours = intrinsic(replace(jet, compton=True), t, nu, burst)
        ours -= intrinsic(jet, t, nu, burst)[below]
        mended = found.ssc * missing_light(medium)
        for name, scattered, chosen in (
            ("cooling", found.ssc, (mended < 0.1 * found.sync) & (nu < 1e19)[:, None]),
            ("self-Compton", found.ssc, found.ssc > found.sync),
            ("self-Compton, energy restored", mended, mended > found.sync),
        ):
            theirs = np.log10((found.sync + scattered) / plain)
            errors[name, medium].append((ours - theirs)[chosen & (np.abs(theirs) > 0.1)])
    for key in sorted(errors):
        print(f"  {', '.join(key):38}{summary(errors[key])}")
    print("  Its Y over its scattered share:", *(f"{missing_light(m):.1f}" for m in MEDIA))


def intrinsic(jet: afterglow.Jet, t: Any, nu: Any, burst: dict[str, float]) -> Any:
    """Return log10 of the flux (n_nu, n_t) without the EBL, which VegasAfterglow does not have."""
    times, bands = (x.ravel() for x in np.meshgrid(t, nu))
    program, out = jet.program(times, bands, {"ebl_corrected": np.ones(len(times), bool)})
    program(jet.vector(burst))
    return out.reshape(len(nu), len(t))


def zone(count: int = 40) -> None:
    print("Compton cooling of the same bursts' gas on the axis, against a numerical solution")
    solver = runpy.run_path(
        str(Path(__file__).parents[1] / "tests/afterglow/models/jet/one_zone.py")
    )
    rng, errors = np.random.default_rng(1), defaultdict(list)
    for medium in MEDIA * count:
        jet, burst, _ = draw(rng, medium)
        burst["theta_obs"], nu = 0.0, np.geomspace(1e13, 1e19, 13)
        t = float(np.sqrt(100 * jet.jet_break(**burst)))

        def exact(gamma_m: float, gamma_c: float, field: float, x: Any) -> Any:
            ratio = burst["eps_e_bar"] / burst["eps_B"]  # noqa: B023
            gas = solver["Zone"](gamma_m, gamma_c, field, burst["p"], ratio)  # noqa: B023
            light = (solver["Solution"](gas, on).synchrotron(x * gas.energy_m) for on in (1, 0))
            return np.log10(np.divide(*light))

        plain, cooled = (
            peer(jet, burst, compton=on).details(t / 9, t * 9).fwd for on in (False, True)
        )
        i, j = ((0, 0, np.searchsorted(each.t_obs[0, 0], t / 2)) for each in (plain, cooled))
        comoving = nu * (1 + jet.z) / plain.Doppler[i]
        state = plain.gamma_m[i], plain.gamma_c[i], plain.B_comv[i]
        wanted = exact(*state, comoving / (4.2e6 * state[2] * state[0] ** 2))
        theirs = np.log10(cooled.sync_spectrum[j](comoving) / plain.sync_spectrum[i](comoving))
        errors["VegasAfterglow", medium].append((theirs - wanted)[np.abs(wanted) > 0.1])

        nodes = Nodes(np.array([t]), nu[:1], jet.frame, jet.frame.state())
        field, gamma_m = 2 ** jet._rows(nodes, jet.vector(burst))[0][[FIELD, GAMMA_M], 0]
        breaks = jet.breaks(t, **burst)
        gamma_c = gamma_m * np.sqrt(breaks.nu_c / breaks.nu_m)
        wanted = exact(gamma_m, gamma_c, field, nu / breaks.nu_m)
        ours = np.log10(replace(jet, compton=True).flux(t, nu, **burst) / jet.flux(t, nu, **burst))
        errors["grbstat", medium].append((ours - wanted)[np.abs(wanted) > 0.1])
    for key in sorted(errors):
        print(f"  {', '.join(key):38}{summary(errors[key])}")


def losses(count: int = 60) -> None:
    print("What radiative losses do in VegasAfterglow: median and 10th percentile of Δlog10 F")
    rng, changes = np.random.default_rng(2), []
    t, nu = np.geomspace(100, 1e6, 5), np.array([4.5e14, 2.4e17])
    for medium in MEDIA * count:
        jet, burst, lorentz = draw(rng, medium)
        models = (peer(jet, burst, lorentz, compton=True, losses=flag) for flag in (False, True))
        without, with_losses = (model.flux_density_grid(t, nu).total for model in models)
        changes.append(np.log10(with_losses / without))
    print("  at", t, "s:", *np.percentile(changes, [50, 10], axis=(0, 1)).round(3), sep="\n  ")


def direct(count: int = 40) -> None:
    print("Table against direct, over the default priors, from any direction or near the cone")
    rng = np.random.default_rng(3)
    for structure, medium in ((s, m) for s in ("tophat", "gaussian") for m in MEDIA):
        jet, errors = afterglow.Jet(1.0, medium=medium, structure=structure), defaultdict(list)
        while len(errors["default"]) < count:
            burst = {k: v.prior for k, v in jet.parameters.items() if k != "theta_obs"}
            burst = {k: v if k == "xi_N" else drawn(v, rng) for k, v in burst.items()}
            widest = np.pi / 2 if len(errors["default"]) % 2 else 2 * burst["theta_0"]
            burst["theta_obs"] = rng.uniform(0, min(widest, np.pi / 2))
            (budget,) = jet.constraints
            if budget.function(jet.vector(burst), np.array(budget.constants)) < 0:
                continue
            t = np.repeat(log_uniform(rng, 100, 1e9, 8), 6)
            nu = np.where(np.arange(48) % 6, log_uniform(rng, 1e8, 1e19, 48), 0)
            nu[::6] = log_uniform(rng, 1e19, 1e26, 8)
            impulsive = {k: v for k, v in burst.items() if k != "Gamma_0"}
            try:
                whole = table_error(jet, t, nu, burst)
                alone = table_error(replace(jet, coasting=False), t, nu, impulsive)
            except InputError:  # outside the direct method's times
                continue
            errors["default"].append(whole[nu < 1e19])
            errors["no coasting"].append(alone[nu < 1e19])
            side = "inside" if burst["theta_obs"] < burst["theta_0"] else "outside"
            errors[f"gamma rays, {side}"].append(whole[nu > 1e19])
        for name, each in errors.items():
            print(f"  {f'{structure}, {medium}, {name}':38}{summary(each)}")


def drawn(prior: Any, rng: np.random.Generator) -> float:
    return (
        log_uniform(rng, prior.low, prior.high)
        if prior.is_log
        else rng.uniform(prior.low, prior.high)
    )


def table_error(jet: afterglow.Jet, t: Any, nu: Any, burst: dict[str, float]) -> Any:
    table, exact = (
        replace(jet, method=m).at(t, nu)(jet.vector(burst)) for m in ("table", "direct")
    )
    return table - exact


if __name__ == "__main__":
    for part in sys.argv[1:] or ("granot", "vegas", "zone", "losses", "direct"):
        globals()[part]()
