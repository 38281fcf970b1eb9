"""An independent answer for Compton scattering: one zone's electrons and photons, solved on grids.

A power law of electrons is injected. They cool by synchrotron light and by scattering it, with the
exact Klein-Nishina kernel (Jones 1968; Blumenthal & Gould 1970, Eq. 2.48). Electrons and photons
both leave after the time t in which synchrotron light alone cools γ_c. Photon energies are in
m c², and energy densities in B²/8π.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.special import kv

CRITICAL_FIELD = 4.414e13  # G


class Zone(NamedTuple):
    gamma_m: float
    gamma_c: float
    field: float
    p: float
    #: ε̄_e / ε_B
    ratio: float

    @property
    def energy_m(self):
        return 1.5 * self.gamma_m**2 * self.field / CRITICAL_FIELD


def _jones(q, b):
    """The scattered spectrum, for b = 4 γ × the seed's energy."""
    q = np.clip(q, 1e-300, 1.0)
    return 2 * q * np.log(q) + (1 + 2 * q) * (1 - q) + 0.5 * (b * q) ** 2 / (1 + b * q) * (1 - q)


@cache
def _losses():
    """ln b, and ln of the rate of cooling over its Thomson value."""
    b, q = np.geomspace(1e-6, 1e20, 300)[:, None], np.geomspace(1e-26, 1, 3000)
    rate = 9 * np.trapezoid(q * q * _jones(q, b) / (1 + b * q) ** 3, np.log(q))
    return np.log(b[:, 0]), np.log(rate)


@cache
def _synchrotron():
    """ln x, and ln of one electron's power per ln x, averaged over pitch angles and normalised."""
    x = np.geomspace(1e-30, 300, 3000)
    k43, k13 = kv(4 / 3, x / 2), kv(1 / 3, x / 2)
    power = x**3 * (k43 * k13 - 0.3 * x * (k43**2 - k13**2))  # Crusius & Schlickeiser (1986)
    return np.log(x), np.log(power / np.trapezoid(power, np.log(x)))


def _look_up(table, x):
    return np.exp(np.interp(np.log(x), *table, right=-700))


class Solution:
    """The steady state of a `Zone`, with or without the scattering."""

    def __init__(self, zone, scatters=True):
        self.zone, self.step = zone, np.log(2) / 8
        self.gamma_max = np.sqrt(1.36e16 / zone.field)
        lowest = min(zone.gamma_m, zone.gamma_c / (1 + 10 * np.sqrt(zone.ratio))) / 8
        span = np.log(np.array([lowest, 3 * self.gamma_max]) / zone.gamma_m) // self.step
        self.gamma = zone.gamma_m * np.exp(self.step * (np.arange(*span) + 0.5))
        self.seeds = zone.energy_m * np.exp(
            4 * self.step * np.arange(span[0] / 2 - 30, span[1] / 2)
        )
        emission = self._emission(self.seeds)
        losses = 4 * self.step * _look_up(_losses(), 4 * np.outer(self.gamma, self.seeds))
        self.y = np.zeros_like(self.gamma)
        for _ in range(60 if scatters else 1):
            self.electrons = self._electrons()
            self.photons = emission @ self.electrons
            self.y = scatters * (np.sqrt((1 + self.y) * (1 + losses @ self.photons)) - 1)

    def _electrons(self):
        """The share of the electrons in each cell, as they flow down from one cell to the next."""
        x = self.gamma / self.zone.gamma_m
        injected = (x > 1) * x ** (1 - self.zone.p) * np.exp(-((self.gamma / self.gamma_max) ** 2))
        injected *= (self.zone.p - 1) * self.step
        stay = self.step * self.zone.gamma_c / (self.gamma * (1 + self.y))
        leave, out, flow = -np.expm1(-stay), np.empty_like(x), 0.0
        own = 1 - leave / stay
        for i in range(len(x) - 1, -1, -1):
            out[i] = flow * leave[i] + injected[i] * own[i]
            flow += injected[i] - out[i]
        return out

    def _emission(self, energies):
        zone = self.zone
        x = np.outer(energies / zone.energy_m, (zone.gamma_m / self.gamma) ** 2)
        power = zone.ratio * self.gamma**2 / (zone.gamma_m * zone.gamma_c)
        return power * _look_up(_synchrotron(), x)

    def synchrotron(self, energies):
        """The energy density per ln of the photons' energy."""
        return self._emission(energies) @ self.electrons

    def scattered(self, energies):
        """The same for the photons that were scattered once, before any make pairs."""
        zone, out = self.zone, []
        below = cumulative_trapezoid(self.electrons[::-1], initial=0)[::-1] + 1e-300
        for energy in energies:
            edges = energy + np.geomspace(max(self.gamma[0] - energy, 1e-6 * energy), 1e11, 160)
            number = -np.diff(np.exp(np.interp(np.log(edges), np.log(self.gamma), np.log(below))))
            gamma = np.sqrt(edges[1:] * edges[:-1])[:, None]
            b = 4 * gamma * self.seeds
            q = energy / (b * (gamma - energy))
            kernel = 9 * (energy / b) ** 2 * _jones(q, b) * (q > 0.25 / gamma**2)
            out.append(number @ kernel @ self.photons)
        return np.array(out) * 4 * self.step * zone.ratio / (zone.gamma_m * zone.gamma_c)

    def pair_depth(self, energies):
        """The optical depth to pairs over the path c t (Aharonian 2004, Eq. 3.23)."""
        s = np.maximum(np.outer(energies, self.seeds), 1 + 1e-12)
        root = np.sqrt(1 - 1 / s)
        cross = (s + 0.5 * np.log(s) - 1 / 6 + 0.5 / s) * np.log(np.sqrt(s) * (1 + root))
        cross = 1.5 / s**2 * (cross - (s + 4 / 9 - 1 / (9 * s)) * root)
        number = 0.75 / self.zone.gamma_c * self.photons / self.seeds * 4 * self.step
        return np.maximum(cross, 0) @ number


def random_zone(rng):
    """A shock as in afterglows, from their first minutes to their first years."""
    lorentz, density = 10 ** rng.uniform(0.2, 2.4), 10 ** rng.uniform(-3, 2)
    eps_b, eps_e_bar = 10 ** rng.uniform(-6, -1), 10 ** rng.uniform(-2.5, -0.8)
    p = rng.uniform(2, 2.7) if rng.random() < 0.6 else rng.uniform(1.3, 3.2)
    eps_e_bar *= 10 ** min(3 * (p - 2), 0)
    field = 0.389 * lorentz * np.sqrt(density * eps_b)
    radius = (10 ** rng.uniform(51.5, 54.5) / (4.4e-3 * density * lorentz**2)) ** (1 / 3)
    gamma_m = max(1836 * eps_e_bar * lorentz / 10 ** rng.uniform(-1, 0), 2)
    gamma_c = 7.74e8 / (field**2 * radius / (3e10 * 2.5 * lorentz))
    return Zone(gamma_m, gamma_c, field, p, eps_e_bar / eps_b)
