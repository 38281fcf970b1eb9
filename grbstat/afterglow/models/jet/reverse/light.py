"""The synchrotron light of the shocked ejecta, summed over the equal-arrival-time surface.

A patch's history gives its spectrum at each knot, and the time at which that light arrives.
Between the knots every feature of the spectrum is a power law in that time.
"""

from __future__ import annotations

from grbstat.afterglow.compiled.fastmath import compiled, exp2_single, fused, log2, log2_single
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, Pointer, at, load, sqrt, store
from grbstat.afterglow.models.jet.radiation import thinning
from grbstat.afterglow.models.jet.reverse import ejecta
from grbstat.afterglow.models.jet.reverse.ejecta import Singles
from grbstat.arrays import Floats

#: Rows of a spectrum, all log2: the peak flux, ν_m, ν_c, the cut-off, and the optical depth × ν²
#: at the lower of ν_m and ν_c. What an observer sees also has its time, the five slopes in that
#: time, and its step to the next knot.
PEAK, NU_M, NU_C, NU_CUT, DEPTH, TIME = range(6)
N_FEATURES, _SLOPES, _STEP, N_SEEN = 5, 6, 11, 12
#: Rows of the points: log2 of t and of ν, and the flux [mJy].
LOG_T, LOG_NU, FLUX = range(3)

#: The area that a patch shows edge-on, relative to face-on, since the shell has a thickness.
_EDGE_ON = 0.2

#: log2 of the units of flux, ν_m, ν_c, depth × ν² and γ_m, and of the burn-off frequency.
Units = tuple[float, float, float, float, float, float]


@compiled
def comoving(history: Singles, crossing: float, units: Units, p: float, out: Singles) -> None:
    """Fill in the spectrum per steradian in the gas's frame. `crossing` is log2 of that radius."""
    flux, nu_m, nu_c, depth, unit_gamma, burn_off = units
    n = history.shape[1]
    for i in range(0, n, WIDTH):
        here, heat = at(history, i), load(history, ejecta.HEAT * n + i)
        field = 0.5 * load(here, ejecta.ENERGY * n)
        # A shock too weak for γ_m = 1 gives the same energy to fewer electrons.
        shocked = heat if 3 * i < n else 0.0 * heat + history[ejecta.HEAT, n // 3 - 1]
        fewer = min(unit_gamma + shocked, 0.0)
        power = load(here, ejecta.MASS * n) + thinning(p) * fewer + field
        lowest = nu_m + field + 2.0 * (heat - fewer)
        cooling = nu_c + field - 2.0 * load(here, ejecta.COOLED * n)
        least = 0.5 * (min(lowest, cooling) - nu_m - field)
        area = 2.0 * (crossing + log2_single(load(here, ejecta.RADIUS * n)))
        store(out, PEAK * n + i, flux + power)
        store(out, NU_M * n + i, lowest)
        store(out, NU_C * n + i, cooling)
        store(out, NU_CUT * n + i, min(nu_c + field - 2.0 * load(here, ejecta.CUT * n), burn_off))
        store(out, DEPTH * n + i, depth + power - least - area)


@compiled
def observe(history: Singles, own: Singles, patches: Floats, time: float, seen: Singles) -> None:
    """Carry the comoving spectrum `own` to the observer, for each patch.

    `time` is log2 of the crossing radius over c, in the observer's seconds.
    """
    n = history.shape[1]
    for j in range(len(seen)):
        away, size = patches[0, j], log2(patches[1, j] + 1e-300)
        for i in range(0, n, WIDTH):
            u, out = load(history, ejecta.SPEED * n + i), at(seen, j * N_SEEN * n + i)
            lorentz = sqrt(1.0 + u * u)
            ahead = 1.0 / (lorentz + u)
            boost = 1.0 / (ahead + u * away)
            doppler, cosine = log2_single(boost), (ahead - lorentz * away) * boost
            slant = 0.5 * log2_single(cosine * cosine + _EDGE_ON**2)
            delay = away * load(history, ejecta.RADIUS * n + i)
            store(out, PEAK * n, load(own, PEAK * n + i) + size + 3.0 * doppler)
            for row in range(NU_M, NU_CUT + 1):
                store(out, row * n, load(own, row * n + i) + doppler)
            store(out, DEPTH * n, load(own, DEPTH * n + i) + 2.0 * doppler - slant)
            store(out, TIME * n, time + log2_single(load(history, ejecta.LAG * n + i) + delay))
    for j in range(len(seen)):
        for i in range(0, n, WIDTH):
            out = at(seen, j * N_SEEN * n + i)
            step = max(load(out, TIME * n + 1) - load(out, TIME * n), 1e-5)
            store(out, _STEP * n, step)
            for row in range(N_FEATURES):
                change = load(out, row * n + 1) - load(out, row * n)
                store(out, (_SLOPES + row) * n, change * (1.0 / step))
        seen[j, _STEP, n - 2] = 1e3  # the last power law goes on


@fused
def _spectrum(
    x: Lanes, peak: Lanes, nu_m: Lanes, nu_c: Lanes, cut: Lanes, depth: Lanes, steepness: float
) -> Lanes:
    """Return log2 of the flux that leaves a uniform slab."""
    above_m, above_c = x - nu_m, x - nu_c
    above = max(above_m, above_c)
    # These parabolas follow exp(−ν/ν_cut) and (1 − exp(−τ))/τ.
    beyond = max(x - cut + 2.0, 0.0)
    shape = min(above, 0.0) * (1.0 / 3.0) - 0.36 * beyond * beyond
    shape = shape - 0.5 * max(above_c, 0.0) - steepness * max(above_m, 0.0)
    depth = depth + shape - 2.0 * x - 0.5 * max(above, 0.0)
    near = min(max(depth + 2.8, 0.0), 5.6)
    return peak + shape - max(near * near * (1.0 / 11.2), depth)


@compiled
def shine(seen: Singles, p: float, points: Singles) -> None:
    """Add the patches' light to the points, which are in order of time."""
    n, size = seen.shape[2], points.shape[1]
    for j in range(len(seen)):
        _shine(at(seen, j * N_SEEN * n), n, 0.5 * (p - 1.0), at(points, 0), size)


@fused
def _shine(rows: Pointer, n: int, steepness: float, places: Pointer, size: int) -> None:
    knot = 0
    times, slopes, steps = at(rows, TIME * n), at(rows, _SLOPES * n), at(rows, _STEP * n)
    for start in range(0, size, WIDTH):
        t = load(places, LOG_T * size + start)
        while knot < n - 2 and times[knot + 1] < places[start]:
            knot += 1
        since, value, slope = min(t - times[knot], steps[knot]), at(rows, knot), at(slopes, knot)
        peak = value[PEAK * n] + since * slope[PEAK * n]
        nu_m = value[NU_M * n] + since * slope[NU_M * n]
        nu_c = value[NU_C * n] + since * slope[NU_C * n]
        cut = value[NU_CUT * n] + since * slope[NU_CUT * n]
        depth = value[DEPTH * n] + since * slope[DEPTH * n]
        while knot < n - 2 and times[knot + 1] < places[start + WIDTH - 1]:
            knot += 1
            since, slope = min(max(t - times[knot], 0.0), steps[knot]), at(slopes, knot)
            peak = peak + since * slope[PEAK * n]
            nu_m, nu_c = nu_m + since * slope[NU_M * n], nu_c + since * slope[NU_C * n]
            cut, depth = cut + since * slope[NU_CUT * n], depth + since * slope[DEPTH * n]
        x = load(places, LOG_NU * size + start)
        flux = exp2_single(_spectrum(x, peak, nu_m, nu_c, cut, depth, steepness))
        store(places, FLUX * size + start, load(places, FLUX * size + start) + flux)
