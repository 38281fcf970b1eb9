import numpy as np

from grbstat.afterglow.inference.samplers import checkpoint
from grbstat.afterglow.inference.samplers.journal import Journal
from grbstat.afterglow.inference.samplers.sampling import sample
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.afterglow.inference.samplers.target import Draws


def test_a_resumed_refinement_equals_an_unbroken_one(multinest, gaussian, interrupted, tmp_path):
    sampler, path = Sampler(multinest, live_points=50, samples=800), tmp_path / "checkpoint.zip"
    unbroken = sample(gaussian(), sampler, seed=1)
    interrupted(gaussian(delay=1e-5), sampler, path, calls=5000)
    calls = []
    counted = gaussian(change=lambda x, value: calls.append(x) or value)
    np.testing.assert_array_equal(
        sample(counted, sampler, checkpoint=path).samples, unbroken.samples
    )
    assert len(calls) < unbroken.diagnostics["calls"] - 4000


def test_a_recorded_value_is_given_only_for_its_own_point(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "FIRST_SECONDS", 0.0)
    store = checkpoint.Checkpoint(tmp_path / "checkpoint.zip", "inputs", 1)
    nested = Draws(np.zeros((1, 1)), np.zeros(1), np.ones(1), 0.0, 0.1, 1.0)
    first, batches = Journal(nested, store), np.array([[1.0, 7], [2, 7], [3, 7]])[..., None]
    assert [first(x, np.ravel)[0] for x in batches] == [1, 2, 3]
    first.save_if_due()
    second, batches[1, 0] = Journal(nested, store), 2.5
    assert [second(x, lambda u: -u.ravel())[0] for x in batches] == [1, -2.5, -3]
