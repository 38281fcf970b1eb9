"""A narrow mode that nested sampling loses is found again."""

import math

import numpy as np
import pytest

from grbstat.afterglow.inference.samplers.sampling import sample
from grbstat.afterglow.inference.samplers.settings import Sampler


@pytest.mark.parametrize("rounding", [0.0, 1e-3], ids=["exact", "as rough as single precision"])
def test_a_narrow_mode_behind_a_broad_one_gets_its_share(name, gaussian, rounding):
    # A Student t of 3 degrees of freedom in 4 dimensions, with three times the Gaussian's mass.
    scale = 0.002
    log_peak = math.log(3 * 20**4 * 2.5 * 1.5 / (3 * math.pi * scale**2) ** 2)

    def with_spike(x, value):
        spike = log_peak - 3.5 * math.log1p((x - 7) @ (x - 7) / 3 / scale**2)
        return np.logaddexp(value, spike) + rounding * math.sin(1e9 * x.sum())

    problem = gaussian(4, sd=0.5, change=with_spike)
    alone = sample(problem, Sampler(name, live_points=100, refine=False), seed=1)
    assert (alone.samples[:, 0] > 5).mean() < 0.01
    run = sample(problem, Sampler(name, live_points=100), seed=1)
    assert (run.samples[:, 0] > 5).mean() == pytest.approx(0.75, abs=0.04)
    assert run.log_evidence == pytest.approx(math.log(4), abs=0.1)
