"""Time whole fits beside an earlier grbstat, each with its own defaults and every core.

    git worktree add ../release 356b2e0
    python benchmarks/release.py ../release

Then both fit the same model, and their posteriors are compared.
"""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(os.environ["GRBSTAT_DATA"])
RADIO, XRT = (str(next(DATA.glob(f"bursts/130427A/*{end}*"))) for end in ("Radio", "xrtlc"))
BURSTS = {
    "990510": (f"{str(DATA / 'afterglow' / 'grb990510data.txt')!r}", 1.619),
    "130427A": (f"{RADIO!r}, dict(file={XRT!r}, xrt_ratio=1.2)", 0.34),
}
FIT = """
import resource, time
from grbstat import afterglow

data, jet = afterglow.read({sources}), afterglow.Jet({z}, {options})
afterglow.fit(data.select(t_min=8e4, t_max=1.1e5), jet, progress=False, seed=1,
              sampler=afterglow.Sampler(live_points=50, samples=200))  # loads the compiled code
started = time.perf_counter()
fit = afterglow.fit(data, jet, seed=1, progress=False)
seconds = time.perf_counter() - started
memory = max(resource.getrusage(who).ru_maxrss for who in (0, -1)) / 1e3
print(seconds, memory, fit.diagnostics["calls"], fit.diagnostics["effective_samples"])
print(fit.samples[list(fit.names)].to_csv(index=False))
"""


def fitted(tree: Path, burst: str, options: str = "") -> tuple[float, pd.DataFrame]:
    sources, z = BURSTS[burst]
    command = [sys.executable, "-c", FIT.format(sources=sources, z=z, options=options)]
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    environment["PYTHONPATH"] = str(tree.resolve())
    output = subprocess.check_output(command, cwd=tree, env=environment, text=True)
    first, _, table = output.partition("\n")
    seconds, memory, calls, effective = map(float, first.split())
    print(
        f"  {tree.name} {options}: {seconds:.1f} s, {calls:,.0f} calls, {effective:.0f} effective "
        f"samples, {memory:.0f} MB",
        flush=True,
    )
    samples = pd.read_csv(io.StringIO(table))
    linear = samples.columns.isin(["p", "theta_obs_ratio"])
    return seconds, samples.where(np.tile(linear, (len(samples), 1)), np.log10(samples))


if __name__ == "__main__":
    here = Path(__file__).resolve().parents[1]
    for burst in sys.argv[2:] or BURSTS:
        print(burst)
        before, old = fitted(Path(sys.argv[1]), burst)
        now, _ = fitted(here, burst)
        same, new = fitted(here, burst, 'physics="boxfit"')
        moved = ((new.median() - old.median()) / old.std()).abs()
        widths = [each.quantile(0.975) - each.quantile(0.025) for each in (new, old)]
        change = (widths[0] / widths[1] - 1).abs()
        print(
            f"  {before / now:.1f} times faster, or {before / same:.1f} with the same physics. "
            f"Medians within {moved.max():.2f} σ ({moved.idxmax()}), widths within "
            f"{change.max():.0%} ({change.idxmax()})."
        )
