"""Signs that a posterior should not be quoted as it stands."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.models.priors import Prior
from grbstat.arrays import Floats

#: With fewer, the ends of a 95% interval are uncertain by more than 0.13 σ.
FEWEST_SAMPLES = 400
#: A sound nested run is within about 1 of ln Z, or above it.
MOST_GAIN = 2.5
#: The share of the posterior with ε_e + ε_B > 1 that earns a warning.
MOST_UNPHYSICAL = 0.05


def find_warnings(
    samples: pd.DataFrame,
    priors: Mapping[str, Prior],
    parameters: Mapping[str, Parameter],
    effective_samples: float,
    evidence_gain: float = 0.0,
    wanted_samples: int = 0,
) -> tuple[str, ...]:
    """Return a sentence for each piled-up prior edge, poor sampling, or ε_e + ε_B > 1.

    `evidence_gain` is what the refinement added to the nested run's ln Z, and
    `wanted_samples` the effective samples at which it was to stop.
    """
    found = []
    if evidence_gain > MOST_GAIN:
        found.append(
            f"Nested sampling missed most of the posterior: refining it raised ln Z by "
            f"{evidence_gain:.1f}. More may be missing, so fit again with more live points."
        )
    if effective_samples < FEWEST_SAMPLES:
        found.append(
            f"The posterior rests on only {effective_samples:.0f} effective samples, so its "
            "intervals and evidence are rough. Its modes may be far apart: compare fits with "
            "other seeds and more live points."
        )
    elif effective_samples < wanted_samples:
        found.append(
            f"The chains spent their budget with {effective_samples:,.0f} of {wanted_samples:,} "
            "effective samples, and may not have settled. Fit again with a larger most_steps."
        )
    for name, prior in priors.items():
        share = prior.cdf(samples[name].to_numpy())
        for side, edge, distance in (("lower", prior.low, share), ("upper", prior.high, 1 - share)):
            # A wider prior would not move an edge at zero, such as that of no dust.
            if edge != 0 and side not in parameters[name].natural_edges and _is_piled(distance):
                found.append(
                    f"{name} is piled against its prior's {side} edge, {edge:g}, so the prior and "
                    "not the data sets that end of its interval."
                )
    if (share_above := _unphysical_share(samples)) > MOST_UNPHYSICAL:
        found.append(
            f"ε_e + ε_B exceeds 1 in {share_above:.0%} of the samples. Both scale with xi_N, "
            "so a smaller xi_N fits equally well."
        )
    return tuple(found)


def _is_piled(distance: Floats) -> bool:
    """Test samples' distances from an edge, in units of the prior's probability.

    They are piled if the density at the edge is over half the peak's and twice the prior's. An
    unconstrained parameter merely fills its prior, and a narrow peak near the edge clears it.
    """
    reach = max(float(np.quantile(distance, 0.975)), 1e-12)
    counts, _ = np.histogram(distance, bins=12, range=(0, reach))
    density = counts[0] / len(distance) / (reach / 12)
    return bool(counts[0] > counts.max() / 2 and density > 2)


def _unphysical_share(samples: pd.DataFrame) -> float:
    if not {"eps_e", "eps_B"} <= set(samples):
        return 0.0
    return float((samples["eps_e"] + samples["eps_B"] > 1).mean())
