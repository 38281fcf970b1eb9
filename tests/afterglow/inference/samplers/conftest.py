import math
import sys
import time

import cloudpickle
import pytest

from grbstat.afterglow.inference.samplers import checkpoint, sampling
from grbstat.afterglow.inference.samplers.multinest import multinest_missing
from grbstat.afterglow.inference.samplers.target import Watched

# pytest imports this file under a name that a child process cannot.
cloudpickle.register_pickle_by_value(sys.modules[__name__])


class Gaussian:
    """A narrow Gaussian in a box from -10 to 10, scaled so that ln Z = 0."""

    def __init__(self, dimensions=2, sd=0.1, change=None, delay=0.0):
        self.names = [f"x{i}" for i in range(dimensions)]
        self.sd, self.change, self.delay = sd, change, delay

    def prior_transform(self, u):
        return 20 * u - 10

    def log_likelihood(self, x):
        if self.delay:
            time.sleep(self.delay)
        value = -0.5 * (x @ x) / self.sd**2 - len(x) * math.log(self.sd * math.sqrt(math.tau) / 20)
        return value if self.change is None else self.change(x, value)

    def fingerprint(self):
        return f"{self.names} {self.sd}"


@pytest.fixture
def gaussian():
    return Gaussian


@pytest.fixture
def multinest(require):
    require(multinest_missing())
    return "multinest"


@pytest.fixture(params=["multinest", "dynesty"])
def name(request):
    return request.getfixturevalue("multinest") if request.param == "multinest" else "dynesty"


@pytest.fixture
def interrupted(monkeypatch):
    """Return a function that stops a run at its first checkpoint after some calls."""

    def run(target, sampler, path, calls=500):
        write, watched = checkpoint.Checkpoint.write, []

        def watch(*arguments):
            watched.append(Watched(*arguments))
            return watched[0]

        def write_and_stop(self, files):
            write(self, files)
            if watched[0].calls > calls:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(sampling, "Watched", watch)
            patch.setattr(checkpoint.Checkpoint, "write", write_and_stop)
            patch.setattr(checkpoint, "FIRST_SECONDS", 0.01)
            with pytest.raises(KeyboardInterrupt):
                sampling.sample(target, sampler, seed=1, checkpoint=path, progress=False)

    return run
