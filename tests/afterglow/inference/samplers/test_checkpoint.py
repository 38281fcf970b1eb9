"""A stopped run continues, but only on the inputs that it began with."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat.afterglow.inference.samplers.checkpoint import Checkpoint
from grbstat.afterglow.inference.samplers.sampling import sample
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.errors import RunError


def test_a_stopped_run_continues_only_on_the_same_inputs(name, gaussian, interrupted, tmp_path):
    path, sampler = tmp_path / "checkpoint.zip", Sampler(name, live_points=100, refine=False)
    delay, calls = (1e-3, 800) if name == "multinest" else (1e-5, 8000)
    interrupted(gaussian(delay=delay), sampler, path, calls)
    stored = path.read_bytes()
    for problem, settings, seed in [
        (gaussian(sd=0.2), sampler, 1),
        (gaussian(), replace(sampler, live_points=101), 1),
        (gaussian(), sampler, 2),
    ]:
        with pytest.raises(RunError, match="unfinished fit of other data"):
            sample(problem, settings, seed=seed, checkpoint=path)
    assert path.read_bytes() == stored

    run = sample(gaussian(), sampler, checkpoint=path)
    assert run.diagnostics["calls"] < sample(gaussian(), sampler, seed=1).diagnostics["calls"]
    assert run.log_evidence == pytest.approx(0, abs=3 * run.log_evidence_error)
    assert run.samples.std(axis=0) == pytest.approx(0.1, rel=0.2)

    path.write_bytes(stored[: len(stored) // 2])
    with pytest.raises(RunError, match=r"is damaged.*--overwrite"):
        sample(gaussian(), sampler, seed=1, checkpoint=path)


@given(position=st.floats(0, 1, exclude_max=True), flip=st.integers(1, 255))
def test_a_changed_byte_is_noticed_or_harmless(tmp_path, position, flip):
    files = {"resume.dat": b"F\n 1 2 3\n" * 20, "ev.dat": b"0.5\n" * 50}
    checkpoint = Checkpoint(tmp_path / "checkpoint.zip", "inputs", 1)
    checkpoint.write(files)
    content = bytearray(checkpoint.path.read_bytes())
    content[int(position * len(content))] ^= flip
    checkpoint.path.write_bytes(content)
    try:
        outcome = checkpoint.read()
    except RunError as error:
        outcome = str(error)
    assert outcome == files or "is damaged" in outcome
