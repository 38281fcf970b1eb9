"""The shocked ejecta in one direction, at a list of radii that are called knots.

The units are the jet's: c = 1, an isotropic energy of 1 on the axis, and a density of r**-k.

While the reverse shock crosses the shell, both shocks obey their jump conditions, whose pressures
are 4/3 ρ (Γβ)² in the upstream density and the relative speed. Afterwards Γβ ∝ R**-g, and the gas
expands adiabatically (Kobayashi & Sari 2000).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.compiled.fastmath import (
    compiled,
    exp2,
    exp2_single,
    fused,
    inlined,
    log2,
    log2_single,
)
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, Pointer, at, load, sqrt, store

Singles = NDArray[np.float32]

#: Rows of a history: R and t − R over the crossing radius, and Γβ. The others are log2 of: the
#: shocked mass per steradian, the energy density, the heat per mass, and 1/γ of an electron that
#: has cooled for as long as the shell has lived, and of one that has cooled since the crossing.
RADIUS, LAG, SPEED, MASS, ENERGY, HEAT, COOLED, CUT = range(8)
#: Two more rows are for working.
_WIDTH, _SPARE, N_ROWS = 8, 9, 10

#: From a hydrodynamic solution, which the tests hold: the pressure behind the reverse shock over
#: that behind the forward shock, in a uniform medium and in a wind; and a factor on the mean heat.
_UNIFORM, _WIND, _HEATING = 0.38, 0.33, 0.75
#: A cold shell spreads at this share of its speed, in its own frame.
_SPREADING = 1.0 / math.sqrt(3.0)

#: log2(R / R_cross) up to the crossing, in a uniform medium; and then log2(Γβ_cross / Γβ).
_BEFORE = (-10.0, -6.5, -4.2, -2.6, -1.5, -0.75, -0.28, 0.0)
_AFTER = (0.0, 0.05, 0.2, 0.45, 0.8, 1.25, 1.8, 2.5, 3.3, 4.2, 5.2, 6.3, 7.5, 9.0, 10.5, 12.5, 15.0)


class Shell(NamedTuple):
    """Unshocked ejecta: their isotropic energy, Γβ and duration, and the medium's k."""

    energy: float
    speed: float
    duration: float
    k: float


def knots(k: float, fineness: int) -> Singles:
    """Return the knots. The first third are up to the crossing, and each third fills its lanes."""
    before = np.interp(np.linspace(0, 7, 8 * fineness), np.arange(8), _BEFORE)
    after = np.interp(np.linspace(0, 16, 16 * fineness + 1), np.arange(17), _AFTER)
    return np.r_[before * (1.0 + 0.3 * k), after[1:]].astype(np.float32)


@inlined
def _mass(shell: Shell) -> float:
    return shell.energy * (math.sqrt(1.0 + shell.speed**2) + 1.0) / (4.0 * np.pi * shell.speed**2)


@inlined
def _pressure_ratio(k: float) -> float:
    return _WIND if k else _UNIFORM


@fused
def _steps(rate: Pointer, logs: Pointer, places: Pointer, i: int) -> Lanes:
    """Return the integrals over ln R of a power law, between each knot and the next."""
    gained = (load(rate, i + 1) - load(rate, i)) * (load(places, i + 1) - load(places, i))
    return gained / (load(logs, i + 1) - load(logs, i))


@fused
def _integrate(rate: Pointer, places: Pointer, n: int, logs: Pointer) -> None:
    """Replace d/d ln R at n knots by its integral from R = 0."""
    for i in range(0, n, WIDTH):
        store(logs, i, log2_single(load(rate, i)))
    total = rate[0] * (places[1] - places[0]) / (logs[1] - logs[0])
    for i in range(0, n, WIDTH):
        store(logs, i, _steps(rate, logs, places, i))
    for i in range(n):
        rate[i], total = total, total + logs[i]


@fused
def _jump(shell: Shell, crossing: float, places: Singles, out: Singles) -> None:
    """Fill in the gas just behind the shock, and the rates at which the other rows grow.

    `crossing` is log2 of that radius. The row `CUT` gets the fourth root of the pressure, in
    proportion to which the older gas cools.
    """
    n, lorentz_0, balance = len(places), math.sqrt(1.0 + shell.speed**2), _pressure_ratio(shell.k)
    column = _mass(shell) / balance * exp2((shell.k - 3.0) * crossing)
    first_width = shell.speed * shell.duration * exp2(-crossing)
    for i in range(0, n // 3, WIDTH):
        radius = exp2_single(load(places, i))
        width = first_width + radius * (_SPREADING / lorentz_0)
        thinning = 1.0 / radius if shell.k else radius * 0.0 + 1.0
        # The two shocks' Γβ are in this ratio, and their rapidities add up to the shell's.
        ratio = sqrt(column / width) / (radius * thinning)
        scale = 1.0 / sqrt(1.0 + ratio * (2.0 * lorentz_0 + ratio))
        u, lorentz = ratio * shell.speed * scale, (1.0 + ratio * lorentz_0) * scale
        relative, compression = shell.speed * scale, 4.0 * (lorentz_0 + ratio) * scale
        warmth = 1.0 / (1.0 + 0.25 * compression)
        # The shock falls back through the gas at a third of the relative speed.
        crossed = radius / (ratio * width * (0.75 - u * relative / (lorentz * compression)))
        root, here = sqrt(u * thinning), at(out, i)
        store(here, RADIUS * n, radius)
        store(here, SPEED * n, u)
        store(here, ENERGY * n, balance * compression * warmth * (u * thinning) * (u * thinning))
        store(here, CUT * n, root)
        store(here, MASS * n, crossed)
        store(here, HEAT * n, _HEATING * crossed * relative * relative * warmth / root)
        store(here, LAG * n, radius / (u * (lorentz + u)))
        store(here, COOLED * n, radius / u)
        store(here, _WIDTH * n, width / (compression * lorentz))


@fused
def _crossing(shell: Shell, places: Singles, out: Singles) -> float:
    """Return log2 of the crossing radius, by Newton's method from a thin or thick shell's limit."""
    k, n = shell.k, len(places) // 3
    inertia = 9.0 / 64.0 * _mass(shell) / _pressure_ratio(k)
    thin = log2(inertia * (3.0 - k) ** 2 * _SPREADING / math.sqrt(1.0 + shell.speed**2)) / (3.0 - k)
    thick = log2(inertia * (4.0 - k) ** 2 * 0.5 * shell.speed * shell.duration) / (4.0 - k)
    crossing = max(thin, thick)
    for _ in range(1 if n == len(_BEFORE) else 3):
        _jump(shell, crossing, places, out)
        rate = out[MASS, n - 1]
        _integrate(at(out, MASS * len(places)), at(places, 0), n, at(out, _SPARE * len(places)))
        crossing -= log2(np.float64(out[MASS, n - 1])) * out[MASS, n - 1] / rate
    return crossing


@compiled
def history(shell: Shell, g: float, places: Singles, out: Singles) -> float:
    """Fill `out` (N_ROWS, n_knots) at these `knots`, and return log2 of the crossing radius."""
    n, last, crossing = len(places), len(places) // 3 - 1, _crossing(shell, places, out)
    _jump(shell, crossing, places, out)
    for row in (MASS, HEAT, LAG, COOLED):
        _integrate(at(out, row * n), at(places, 0), last + 1, at(out, _SPARE * n))
    whole, mass = out[MASS, last], log2(_mass(shell))
    for i in range(0, last, WIDTH):
        here = at(out, i)
        crossed, energy = load(here, MASS * n), log2_single(load(here, ENERGY * n))
        energy = energy - shell.k * crossing
        # The middle of the shocked gas trails its front by half its width.
        store(here, LAG * n, load(here, LAG * n) + crossed * (0.5 / whole) * load(here, _WIDTH * n))
        store(here, HEAT * n, log2_single(load(here, HEAT * n) * load(here, CUT * n) / crossed))
        store(here, MASS * n, mass + log2_single(crossed / whole))
        store(here, ENERGY * n, energy)
        store(here, COOLED * n, energy + crossing + log2_single(load(here, COOLED * n)))
        store(here, CUT * n, -1e3)
    _expand(g, crossing, places, out)
    return crossing


@fused
def _expand(g: float, crossing: float, places: Singles, out: Singles) -> None:
    """Continue from the crossing."""
    n, last = len(places), len(places) // 3 - 1
    speed, energy, heat = out[SPEED, last], out[ENERGY, last], out[HEAT, last]
    # The volume grows as R**(3 + g) in hot gas, as Blandford and McKee have it, and with 6/7 of
    # that index in cold gas, which spreads more slowly.
    growth = (3.0 + g) * (1.0 - 1.0 / (7.0 * (1.0 + exp2(np.float64(heat)))))
    fading = 5.0 / 3.0 * growth - 1.0 - g
    losses = energy + crossing - log2(speed * fading)
    earlier = exp2(out[COOLED, last] - losses)
    rate, logs = at(out, _WIDTH * n), at(out, _SPARE * n)
    rate[last] = 1.0 / (speed * (math.sqrt(1.0 + speed * speed) + speed))
    logs[last] = log2(np.float64(rate[last]))
    for i in range(last + 1, n, WIDTH):
        x, here = load(places, i) * (1.0 / g), at(out, i)
        radius, u = exp2_single(x), speed * exp2_single(0.0 - load(places, i))
        expansion, since = x * (growth / 3.0), 1.0 - exp2_single(x * -fading)
        store(here, RADIUS * n, radius)
        store(here, SPEED * n, u)
        store(here, MASS * n, out[MASS, last])
        store(here, ENERGY * n, energy - 4.0 * expansion)
        store(here, HEAT * n, heat - expansion)
        store(here, COOLED * n, losses + expansion + log2_single(earlier + since))
        store(here, CUT * n, losses + expansion + log2_single(since))
        store(rate, i, radius / (u * (sqrt(1.0 + u * u) + u)))
        store(logs, i, log2_single(load(rate, i)))
    for i in range(last, n - 1, WIDTH):
        store(out, LAG * n + i + 1, _steps(rate, logs, at(places, 0), i) * (1.0 / g))
    for i in range(last + 1, n):
        out[LAG, i] += out[LAG, i - 1]
