"""The solved shell beside spherical relativistic hydrodynamics, which also settles a difference.

That is a Lagrangian Godunov scheme with a fitted forward shock, and an equation of state that
passes from γ = 5/3 to 4/3. It shares nothing with the package but the units: c = 1, E_iso = 1, and
a density of r**-k.
"""

import math
from functools import cache

import numba
import numpy as np
import pytest

from grbstat.afterglow.models.jet.reverse import ejecta

compiled = numba.njit(error_model="numpy")


@compiled
def _recover(volume, momentum, energy, heat):
    """Return rapidity, density, pressure and heat per mass, by Newton's method on the heat."""
    for _ in range(30):
        w = 1.0 + heat
        h = (4.0 * w - 1.0 / w) / 3.0
        u = momentum / h
        lorentz = math.sqrt(1.0 + u * u)
        miss = h * lorentz - (h - w) / lorentz - energy
        slope = (1.0 - (h - w) * u * u / (h * lorentz**2) * (4.0 + w**-2) / 3.0) / lorentz
        new = max(heat - miss / slope, 0.1 * heat, 1e-9)
        is_done, heat = abs(new - heat) < 1e-5 * heat + 1e-11, new
        if is_done:
            break
    density = 1.0 / (volume * lorentz)
    return math.asinh(u), density, density * heat * (heat + 2.0) / (3.0 * (heat + 1.0)), heat


@compiled
def _impedance(density, pressure, closing):
    enthalpy = density + 4.0 * pressure
    shock = 4.0 / 3.0 * math.sinh(closing) ** 2 / (closing + 1e-30)
    return math.sqrt(4.0 / 3.0 * pressure * enthalpy) + enthalpy * shock


@compiled
def _riemann(eta, density, pressure, i):
    """Return the rapidity and pressure at face i, and the impedance on each side."""
    closing = max(eta[i - 1] - eta[i], 0.0)
    ratio = math.sqrt((density[i - 1] + 4 * pressure[i - 1]) / (density[i] + 4 * pressure[i]))
    ahead = 0.5 * math.log((1 + ratio * math.exp(closing)) / (1 + ratio * math.exp(-closing)))
    left = _impedance(density[i - 1], pressure[i - 1], closing - ahead)
    right = _impedance(density[i], pressure[i], ahead)
    face = (left * eta[i - 1] + right * eta[i] + pressure[i - 1] - pressure[i]) / (left + right)
    return face, max(pressure[i] + right * (face - eta[i]), 0.0), left, right


@compiled
def _shock_speed(eta, pressure, impedance, outside):
    """Return the speed of the shock that this gas drives into a cold medium."""
    face = eta
    for _ in range(5):
        miss = 4 / 3 * outside * math.sinh(face) ** 2 - pressure - impedance * (eta - face)
        face -= miss / (4 / 3 * outside * math.sinh(2 * face) + impedance)
    u = math.sinh(face)
    return 4.0 * u * math.cosh(face) / (4.0 * u * u + 3.0)


@compiled
def _evolve(r, cells, n, k, times, soft):
    """`cells` has rows of mass, momentum and energy, of which n columns are in use."""
    n_shell, size, t = n - 1, len(r), r[n]
    mass, momentum, energy = cells[0], cells[1], cells[2]
    eta, density, pressure, heat = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size)
    v, force, out = np.zeros(size), np.zeros(size), np.empty((len(times), 4, n_shell))
    for snapshot in range(len(times)):
        while t < times[snapshot]:
            if mass[n - 1] > 2.0 * (r[n] ** (3 - k) + soft) / ((3 - k) * n_shell):
                r[n + 1], r[n], heat[n] = r[n], 0.5 * (r[n] + r[n - 1]), heat[n - 1]
                for row in range(3):
                    cells[row, n] = cells[row, n - 1] = 0.5 * cells[row, n - 1]
                n += 1
            for i in range(n):
                volume = (r[i + 1] - r[i]) * (r[i] ** 2 + r[i] * r[i + 1] + r[i + 1] ** 2) / 3
                eta[i], density[i], pressure[i], heat[i] = _recover(
                    volume / mass[i], momentum[i] / mass[i], energy[i] / mass[i], heat[i]
                )
            v[0], dt = math.tanh(eta[0]), min(0.01 * t, times[snapshot] - t + 1e-12 * t)
            for i in range(1, n):
                face, push, left, right = _riemann(eta, density, pressure, i)
                v[i], force[i] = math.tanh(face), push * r[i] ** 2
                for j, z in ((i - 1, left), (i, right)):
                    dt = min(dt, 0.3 * energy[j] / (z * r[i] ** 2))
            sound = _impedance(density[n - 1], pressure[n - 1], 0.0)
            v[n] = _shock_speed(eta[n - 1], pressure[n - 1], sound, r[n] ** -k)
            for i in range(n):
                dt = min(dt, 0.1 * (r[i + 1] - r[i]) / (abs(v[i] - v[i + 1]) + 1e-30))
            for i in range(n):
                sides = pressure[i] * (r[i + 1] ** 2 - r[i] ** 2)
                momentum[i] += dt * (force[i] - force[i + 1] + sides)
                energy[i] += dt * (force[i] * v[i] - force[i + 1] * v[i + 1])
            swept = dt * v[n] * r[n] ** (2 - k)
            mass[n - 1] += swept
            energy[n - 1] += swept
            for i in range(n + 1):
                r[i] += dt * v[i]
            t += dt
        for i in range(n_shell):
            out[snapshot, 0, i] = t - 0.5 * (r[i] + r[i + 1])
            out[snapshot, 1, i] = math.sinh(eta[i])
            out[snapshot, 2, i], out[snapshot, 3, i] = density[i], heat[i]
    return out


def collide(k, lorentz, duration, spread, radii, n=50):
    """Return lab times, a cell's mass, and each ejecta cell's t − r, Γβ, density and heat per mass.

    The ejecta's rapidity rises outward by `spread`, about that of `lorentz`. `radii` are where
    they start, roughly where the reverse shock crosses them, and where to stop.
    """
    (start, middle, stop), index = radii, 3 - k
    rapidity = math.acosh(lorentz) + spread * np.linspace(-0.5, 0.5, 2 * n + 1)
    faces = start * np.tanh(rapidity[::2]) - duration * np.linspace(1.0, 0.0, n + 1)
    each = 1.0 / (4.0 * np.pi * (np.cosh(rapidity[1::2]) - 1.0).sum())
    r, cells = np.zeros(40 * n), np.zeros((3, 40 * n))
    cells[:, :n] = each * np.array([np.ones(n), np.sinh(rapidity[1::2]), np.cosh(rapidity[1::2])])
    # The medium swept up so far is one cell, at the pressure of the shocked ejecta.
    ratio = math.sqrt(each / (faces[-1] - faces[-2]) / lorentz * start ** (k - 2))
    grown = math.exp(rapidity[-1])
    slowed = math.cosh(0.5 * math.log((1 + ratio * grown) / (1 + ratio / grown)))
    h, swept = (4 * slowed - 1 / slowed) / 3, start**index / index
    cells[:, n] = swept * np.array([1, h * (slowed**2 - 1) ** 0.5, h * slowed - h / slowed + 1])
    r[: n + 2] = np.r_[faces, faces[-1] + start / (4 * index * slowed**2)]
    times = np.geomspace(1.02 * start, stop, 200)
    return times, each, _evolve(r, cells, n + 1, k, times, 0.3 * middle**index)


LORENTZ, BETA = 400.0, 0.65
#: The medium's k, and the burst's duration over a thin shell's deceleration time.
#: The model's constants were measured on other shells.
SHELLS = [(0, 0.1), (0, 0.5), (0, 5.0), (0, 80.0), (2, 0.3), (2, 5.0), (2, 80.0)]
TIMES = np.array([0.2, 0.4, 0.7, 1.0, 1.5, 3.0, 10.0, 30.0, 100.0])


def brightness(mass, speed, energy, heat):
    """Return log10 of the flux between ν_m and ν_c, along the line of sight, in any one unit."""
    return np.log10(mass * (speed * energy**0.5) ** (1 + BETA) * heat ** (2 * BETA))


def at_times(t, lag, values):
    return np.interp(np.log(t), np.log(lag), values, left=-99.0, right=np.nan)


@cache
def solved(k, thickness):
    """Return the duration, the times, our history and crossing radius, and the hydrodynamics."""
    slowing = ((3 - k) / (4 * np.pi * LORENTZ**2)) ** (1 / (3 - k))
    duration = thickness * slowing / (2 * LORENTZ**2)
    knots = ejecta.knots(k, 8)
    rows = np.empty((ejecta.N_ROWS, len(knots)), np.float32)
    shell = ejecta.Shell(1.0, LORENTZ, duration, float(k))
    radius = 2.0 ** ejecta.history(shell, 0.7 if k else 2.2, knots, rows)
    radii = (
        slowing * max(thickness, 1) ** (1 / (4 - k)) * np.array([0.02, 1, 30] if k else [0.2, 1, 5])
    )
    # A thin shell spreads because its front is faster than its back.
    flow = collide(k, LORENTZ, duration, 3**-0.5 * (thickness <= 1), radii, n=30)
    return duration, TIMES * radius * rows[ejecta.LAG, 63], rows.astype(float), radius, flow


def true_brightness(k, thickness):
    _, t, _, _, (_, mass, cells) = solved(k, thickness)
    # The cell at the contact is too hot, as in every Lagrangian scheme.
    each = [
        at_times(t, lag, brightness(mass, np.abs(u), heat * density, heat))
        for lag, u, density, heat in cells.T[:-1]
    ]
    return np.log10(np.sum(10 ** np.array(each), axis=0))


def our_errors():
    errors = []
    for shell in SHELLS:
        _, t, rows, radius, _ = solved(*shell)
        mass, energy, heat = 2.0 ** rows[[ejecta.MASS, ejecta.ENERGY, ejecta.HEAT]]
        ours = brightness(mass, rows[ejecta.SPEED], energy, heat)
        errors.append(at_times(t, radius * rows[ejecta.LAG], ours) - true_brightness(*shell))
    return np.array(errors)


def test_the_light_follows_the_hydrodynamics_from_thin_shells_to_thick():
    assert (np.quantile(np.abs(our_errors()), [0.5, 0.9]) < [0.25, 0.6]).all()


@pytest.mark.parametrize(("k", "g"), [(0, 2.2), (2, 0.7)])
def test_the_ejecta_slow_with_the_default_index(k, g):
    times, _, cells = solved(k, 0.3 if k else 0.5)[4]
    speed = np.log(cells[-40:, 1]).mean(axis=1)
    assert -np.polyfit(np.log(times[-40:]), speed, 1)[0] == pytest.approx(g, abs=0.1)


@pytest.mark.parametrize("shell", SHELLS)
def test_the_shocked_ejecta_hold_less_energy_than_they_brought(shell):
    rows = solved(*shell)[2]
    mass, heat = 2.0 ** rows[[ejecta.MASS, ejecta.HEAT]]
    share = 4 * np.pi * mass * np.hypot(1, rows[ejecta.SPEED]) * (1 + 4 / 3 * heat)
    assert 4 * np.pi * mass[-1] * (LORENTZ - 1) == pytest.approx(1, rel=1e-4)
    assert 0.3 < share.max() < 1
    assert (np.diff(share[63:]) < 0).all()


def test_where_vegas_afterglow_differs_the_hydrodynamics_is_on_our_side():
    """It counts newly shocked gas as expansion, and so is too faint while the shock crosses."""
    vegas = pytest.importorskip("VegasAfterglow")
    c, proton, energy, errors = 2.998e10, 1.6726e-24, 1e52, []
    for k, thickness in SHELLS:
        duration, t, *_ = solved(k, thickness)
        medium, density = (vegas.Wind(0.1), 5e10) if k else (vegas.ISM(1.0), proton)
        length = (energy / c**2 / density) ** (1 / (3 - k))
        jet = vegas.TophatJet(0.3, energy, LORENTZ, duration=duration * length / c)
        both = [vegas.Radiation(0.1, 1e-3, 2.3)] * 2
        model = vegas.Model(
            jet, medium, vegas.Observer(1e28, 0, 0), *both, radiative_fireball=False
        )
        shock = model.details(t[0] * length / c / 3, t[-1] * length / c * 3).rvs
        lag, number, lorentz, field, warm = (
            np.array(getattr(shock, name))[0, 0]
            for name in ("t_obs", "N_p", "Gamma", "B_comv", "Gamma_th")
        )
        thermal = field**2 / (8e-3 * np.pi) / (density * length**-k * c**2)
        theirs = brightness(number * proton * c**2 / energy, lorentz, thermal, warm - 1 + 1e-20)
        errors.append(at_times(t, lag * c / length, theirs) - true_brightness(k, thickness))
    crossing = TIMES <= 1
    assert np.median(np.array(errors)[:, crossing]) < -0.4
    assert abs(np.median(our_errors()[:, crossing])) < 0.2
    assert np.median(np.abs(our_errors())) < 0.5 * np.median(np.abs(errors))
