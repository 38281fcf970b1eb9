"""Time whole fits, and check the default sampler settings against a long dynesty run.

    python benchmarks/sampling.py speed       # 3 min; needs VegasAfterglow, as likelihood.py does
    python benchmarks/sampling.py agreement   # 5 min

Both use one core. Times are CPU times, the child process included.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from grbstat import afterglow
from grbstat.afterglow import Sampler
from grbstat.afterglow.results.typesetting import scaled
from grbstat.datasets import fetch

PLAIN = Sampler("multinest", live_points=1000, refine=False)
#: Not refined, so that it shares no code with the default but the likelihood.
LONG = Sampler("dynesty", live_points=1500, walks=100, tolerance=0.1, refine=False)


def peer_seconds(data: afterglow.Photometry, jet: afterglow.Jet) -> float:
    """Return the time of one call of VegasAfterglow plus george, each used its fastest way."""
    import likelihood as peers

    problem = afterglow.Problem(data, jet, kernel="paper")
    draws = problem.describe(peers.prior_draws(problem, 200)).to_dict("records")
    draws = [problem.fixed | draw for draw in draws]
    table = problem.data.table
    model = peers.fastest("VegasAfterglow", peers.vegas_ways(jet, table), draws, 1)
    return model + peers.fastest("george", peers.george_ways(table), draws, 1)


def cpu_seconds() -> float:
    """Return the CPU time of this process and its finished children."""
    return sum(os.times()[:4])


def timed(label: str, data: afterglow.Photometry, peer: float = 0, **options: object) -> None:
    start = cpu_seconds()
    fit = afterglow.fit(data, afterglow.Jet(z=data.z or 1.619), seed=1, progress=False, **options)
    seconds, calls = cpu_seconds() - start, fit.diagnostics["calls"]
    ratio = f", {calls * peer / seconds:.0f} × the peers on as many calls" if peer else ""
    print(f"  {label:36}{seconds:6.1f} s {calls:10,} calls, ln Z {fit.log_evidence:.1f}{ratio}")


def speed() -> None:
    path = fetch("afterglow/grb990510data.txt")
    data = afterglow.read(path, keep_repeats=True)
    print("GRB 990510, all 204 rows")
    peer = peer_seconds(data, afterglow.Jet(z=1.619))
    small = afterglow.simulate(seed=1)
    afterglow.fit(small, afterglow.Jet(z=1.0), progress=False)  # fills numba's cache
    timed("1,000 live points, plain", data, peer, sampler=PLAIN)
    timed("default", data, peer)
    # Linux counts kibibytes, and macOS bytes.
    peaks = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    total = sum(peak.ru_maxrss for peak in peaks) * (1 if sys.platform == "darwin" else 1024)
    print(f"  peak memory of both processes, at most {total / 1e6:.0f} MB")
    timed("default, chi2", data, likelihood="chi2")
    timed("dynesty", data, sampler="dynesty")
    timed("the paper's kernel", data, kernel="paper")
    timed("the paper's kernel and settings", data, kernel="paper", sampler="paper")
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("grbstat"), "afterglow", "fit", path]
        start = cpu_seconds()
        subprocess.run(
            [*command, "--z=1.619", "--seed=1", "--out", folder], check=True, capture_output=True
        )
        print(f"  {'the command, with its report':36}{cpu_seconds() - start:6.1f} s")
    print("The simulator's 30 points")
    timed("default", small)
    timed("default, chi2", small, likelihood="chi2")


def spread(fit: afterglow.Fit) -> np.ndarray:
    """Return rows of median, standard deviation and 95% width, with a column a free parameter."""
    x = np.array([scaled(fit.samples[name], fit.parameters[name].is_log) for name in fit.names])
    lower, median, upper = np.quantile(x, [0.025, 0.5, 0.975], axis=1)
    return np.array([median, x.std(axis=1), upper - lower])


def worst(fits: list[afterglow.Fit]) -> str:
    """Describe the largest difference between any two fits, in any free parameter."""
    median, sd, width = np.stack([spread(fit) for fit in fits], axis=1)
    shift = np.ptp(median, axis=0) / sd.mean(axis=0)
    excess = width.max(axis=0) / width.min(axis=0) - 1
    names, evidences = fits[0].names, [fit.log_evidence for fit in fits]
    return (
        f"medians {shift.max():.2f} σ ({names[shift.argmax()]}), "
        f"widths {excess.max():.0%} ({names[excess.argmax()]}), ln Z {np.ptp(evidences):.2f}"
    )


def agreement(bursts: list[str], seeds: list[int], keep: Path | None) -> None:
    for burst in bursts:
        data = afterglow.read(burst)
        print(data.name)
        fits = []
        for sampler, seed in [*((Sampler("multinest"), seed) for seed in seeds), (LONG, 1)]:
            out = keep and keep / f"{burst}_{sampler.name}_{seed}"
            if out and (out / "summary.json").exists():
                fit = afterglow.load(out)
            else:
                jet = afterglow.Jet(z=data.z)
                fit = afterglow.fit(data, jet, sampler=sampler, seed=seed, out=out, progress=False)
            print(f"  {sampler.name} {seed}: {fit.headline()}, {fit.diagnostics}", flush=True)
            fits.append(fit)
        print(f"  between seeds: {worst(fits[:-1])}\n  with dynesty:  {worst(fits)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "agreement"])
    parser.add_argument("--bursts", nargs="+", default=["grb990510", "grb991208"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--keep", type=Path, help="a folder for the fits; finished ones are reused")
    arguments = parser.parse_args()
    if arguments.part == "speed":
        speed()
    else:
        agreement(arguments.bursts, arguments.seeds, arguments.keep)


if __name__ == "__main__":
    main()
