"""Time every public feature through Python, the command line and R, at two sizes.

    python benchmarks/interfaces.py [WORD ...]   # only the features whose name holds a word

Each figure comes from a fresh process, so it includes start-up. Rows that name a Python call time
that call alone, and the others time the whole command. The larger input is ten
times the smaller, and both are drawn afresh from --seed. Peers are timed where there is one; the
comparisons that need more set-up are in likelihood.py, redshift_peers.R and population.py.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

BIN = Path(sys.executable).parent
SCRIPTS = Path(__file__).resolve().parents[1] / "r" / "inst" / "scripts"

SET_UP = """
import time
import numpy as np
from grbstat import afterglow, population, redshift
jet, values = afterglow.Jet(1.3), dict(
    theta_0=0.17, E_iso=4e52, n_0=0.3, theta_obs=0.09, p=2.17, eps_B=2e-3, eps_e_bar=0.02, xi_N=0.1
)
t = np.geomspace(1e3, 1e8, 1000 * {scale})
"""
AFTERGLOWPY = (
    "import afterglowpy as peer; z = dict(jetType=-1, specType=0, thetaObs=0.09, E0=4e52, "
    "thetaCore=0.17, n0=0.3, p=2.17, epsilon_e=0.14, epsilon_B=2e-3, xi_N=0.1, d_L=2.9e28, z=1.3)"
)
DIRECT = "jet = afterglow.Jet(1.3, method='direct'); jet.flux(1e5, 5e14, **values)"
LOADED = "fit = afterglow.load('fit')"
JUDGED = (
    f"from grbstat.afterglow.results.verdict import judge; {LOADED}; "
    "x = fit.samples[list(fit.names)].to_numpy(); judge(fit.problem, x)"
)
MODEL = "model = redshift.load('model.json')"
PROBLEM = (
    "problem = afterglow.Problem('burst.csv', {}); rng = np.random.default_rng(1); "
    "x = [problem.prior_transform(u) for u in rng.random((100, len(problem.names)))]; "
    "problem.log_likelihood(x[0])"
)
CALLS = "list(map(problem.log_likelihood, x))"
OWN = "afterglow.Model(lambda t, nu, a: t**-a, {'a': afterglow.Uniform(0, 2)})"
RICH = "afterglow.Jet(0.3, reverse_shock=True, injection=True) + afterglow.models.Supernova()"
COMPARED = (
    "from dataclasses import replace; fit = afterglow.load('fit'); fit.verdict; "
    "fits = [replace(fit, name=str(i)) for i in range(5 * {scale})]"
)
BAND = "jet.band_flux({}, 7.25e16, 2.42e18, **values)"

#: Each feature's interface, and a command or else Python's (preparation, timed call).
#: {scale} is 1 or 10. The rows run in order in one folder, so later ones read earlier results.
FEATURES: list[tuple[str, str, str | tuple[str, str]]] = [
    ("help", "CLI", "grbstat --help"),
    ("doctor", "CLI", "grbstat doctor"),
    ("first flux", "Python", "python -c 'from grbstat import afterglow; afterglow.Jet(1).flux("
     "1e5, 5e14, theta_0=.1, E_iso=1e53, n_0=1, theta_obs=0, p=2.2, eps_B=.01, eps_e_bar=.01, "
     "xi_N=1)'"),
    ("flux at 1,000 times, table", "Python",
     ("jet.flux(1e5, 5e14, **values)", "jet.flux(t, 5e14, **values)")),
    ("flux at 1,000 times, direct", "Python", (DIRECT, "jet.flux(t, 5e14, **values)")),
    ("flux at 1,000 times, afterglowpy", "peer", (AFTERGLOWPY, "peer.fluxDensity(t, 5e14, **z)")),
    ("band flux at 1,000 times", "Python", (BAND.format(1e5), BAND.format("t"))),
    ("breaks at 1,000 times", "Python", ("jet.breaks(1e5, **values)", "jet.breaks(t, **values)")),
    ("image at 1,000 times", "Python",
     ("jet.image(1e7, 5e9, **values)", "jet.image(t, 5e9, **values)")),
    ("read 100 points", "Python", ("afterglow.read", "afterglow.read('burst.csv')")),
    ("simulate 100 points", "Python", ("", "afterglow.simulate(jet, like='burst.csv')")),
    ("simulate 100 points", "CLI", "grbstat afterglow simulate --like burst.csv --out like.csv"),
    ("100 likelihoods of 100 points", "Python", (PROBLEM.format("jet"), CALLS)),
    ("100 likelihoods, Gaussian jet in a wind", "Python",
     (PROBLEM.format("afterglow.Jet(1.3, medium='wind', structure='gaussian')"), CALLS)),
    ("100 likelihoods, power-law jet", "Python",
     (PROBLEM.format("afterglow.Jet(1.3, structure='powerlaw')"), CALLS)),
    ("100 likelihoods, reverse shock, injection, supernova", "Python",
     (PROBLEM.format(RICH), CALLS)),
    ("100 likelihoods, kilonova and flare", "Python",
     (PROBLEM.format("jet + afterglow.models.Kilonova() + afterglow.models.Flare()"), CALLS)),
    ("100 likelihoods, unknown redshift", "Python",
     (PROBLEM.format("afterglow.Jet(afterglow.Uniform(0.1, 8))"), CALLS)),
    ("100 likelihoods, broken power law", "Python",
     (PROBLEM.format("afterglow.models.BrokenPowerLaw()"), CALLS)),
    ("100 likelihoods, your own power law", "Python", (PROBLEM.format(OWN), CALLS)),
    ("100 likelihoods, frequency kernel", "Python",
     (PROBLEM.format("jet, kernel='frequency'"), CALLS)),
    ("fit 100 points", "Python", ("", "afterglow.fit('burst.csv', jet, seed=1)")),
    ("fit 100 points", "CLI", "grbstat afterglow fit burst.csv --seed 1 --out fit"),
    ("fit 100 points, chi2", "Python", ("", "afterglow.fit('burst.csv', jet, 'chi2', seed=1)")),
    ("fit 100 points, dynesty", "Python",
     ("", "afterglow.fit('burst.csv', jet, sampler='dynesty', seed=1)")),
    ("load that fit", "Python", ("afterglow.load", "afterglow.load('fit')")),
    ("save that fit, with figures", "Python", (LOADED, "fit.save('saved')")),
    ("its verdict", "Python", (JUDGED, "judge(fit.problem, x)")),
    ("predict at 1,000 times", "Python", (LOADED, "fit.predict(t, 5e14)")),
    ("predict", "CLI", "grbstat afterglow predict fit --t 30d --nu 6GHz"),
    ("derive", "CLI", "grbstat afterglow derive fit --t 1d"),
    ("explore 100 points", "CLI", "grbstat afterglow explore burst.csv --out models"),
    ("distribution of p over 5 fits", "Python",
     (COMPARED, "afterglow.compare(*fits).distribution('p')")),
    ("compare 2 fits", "CLI", "grbstat afterglow compare {fits} --out compared"),
    ("batch of 1 burst", "CLI", "grbstat afterglow batch bursts --out batch"),
    ("coverage of 1 burst", "CLI", "grbstat afterglow coverage --bursts {scale} --out coverage"),
    ("redshift read, 1,000 bursts", "Python", ("", "redshift.read('unknown.csv')")),
    ("redshift train, 150 bursts", "Python", ("", "redshift.train('known.csv', seed=1)")),
    ("redshift train, 150 bursts", "CLI", "grbstat redshift train known.csv --out model.json"),
    ("redshift train, 150 bursts", "R", "Rscript {scripts}/train.R known.csv --out by_r.json"),
    ("redshift predict, 1,000 bursts", "Python", (MODEL, "model.predict('unknown.csv')")),
    ("redshift predict, 1,000 bursts", "CLI",
     "grbstat redshift predict model.json unknown.csv --out z.csv"),
    ("redshift predict, 1,000 bursts", "R",
     "Rscript {scripts}/predict.R model.json unknown.csv --out by_r.csv"),
    ("photometric redshift, 35 points", "Python",
     ("afterglow.photometric_redshift('mags.csv')", "afterglow.photometric_redshift('mags.csv')")),
    ("redshift estimate, 35 points", "CLI", "grbstat redshift estimate --photometry mags.csv"),
    ("redshift estimate, with features", "CLI",
     "grbstat redshift estimate --photometry mags.csv --set T90=45 --model model.json"),
    ("redshift read", "CLI", "grbstat redshift read unknown.csv"),
    ("redshift validate, 150 bursts", "Python", ("", "redshift.validate('known.csv', seed=1)")),
    ("redshift validate, 150 bursts", "CLI", "grbstat redshift validate known.csv --out checked"),
    ("redshift validate, 150 bursts", "R",
     "Rscript {scripts}/validate.R known.csv --out by_r --workers {cores}"),
    ("redshift paper's protocol, 1 repeat", "CLI",
     "grbstat redshift validate first.csv --protocol paper --repeats {scale} --out paper"),
    ("redshift formula search, 150 bursts", "Python",
     ("sample = redshift.paper.sample('known.csv')", "redshift.paper.search_formulas(sample)")),
    ("population of 500", "Python", ("", "population.efron_petrosian('sample.csv')")),
    ("population of 500", "CLI", "grbstat population sample.csv --out rates"),
    ("population of 500, half predicted", "CLI", "grbstat population mixed.csv --out mixed"),
]  # fmt: skip


def write_inputs(folder: Path, scale: int, seed: int) -> None:
    """Run this in another process: a child's peak memory starts from its parent's."""
    import numpy as np
    import pandas as pd

    from grbstat import afterglow, population, redshift

    rng = np.random.default_rng(seed)
    nu = rng.choice([5e9, 1.5e10, 2.4e14, 4.8e14, 6.3e14, 2.4e17], 100 * scale)
    t = 10 ** rng.uniform(3.5, 6.5, len(nu)) * np.where(nu < 1e12, 10, 1)
    plan = afterglow.Photometry(pd.DataFrame({"t": t, "nu": nu, "flux": 1.0, "flux_err": 0.08}))
    jet, truth = afterglow.Jet(1.3), {"theta_0": 0.17, "p": 2.17, "eps_B": 2e-3}
    burst = afterglow.simulate(jet, truth, like=plan, systematics=["scintillation"], seed=seed)
    burst.save(folder / "burst.csv")
    mags = pd.DataFrame({"t": np.geomspace(600, 2e4, 35 * scale), "mag_err": 0.05, "system": "AB"})
    colours = {"g": 2.0, "r": 0.6, "i": 0.3, "z": 0.15, "J": 0.0, "H": -0.2, "K": -0.4}
    mags["filter"], colour = (np.tile(list(v), 5 * scale) for v in (colours, colours.values()))
    mags["mag"] = 12 + 2.5 * np.log10(mags["t"]) + colour + rng.normal(0, 0.05, len(mags))
    mags.rename(columns={"t": "t [s]"}).to_csv(folder / "mags.csv", index=False)
    (folder / "bursts").mkdir()
    for i in range(scale):
        afterglow.simulate(seed=seed + i).save(folder / "bursts" / f"{i}.csv")
        (folder / "bursts" / f"{i}.toml").write_text(f'data = "{i}.csv"\n')
    redshift.simulate(150 * scale, seed=seed).to_csv(folder / "known.csv")
    redshift.simulate(150, seed=seed).to_csv(folder / "first.csv")
    redshift.simulate(1000 * scale, seed=seed + 1).drop(columns="z").to_csv(folder / "unknown.csv")
    sample = population.simulate(500 * scale, seed=seed).table
    sample.to_csv(folder / "sample.csv", index=False)
    unknown = sample["z"][::2]
    draws = {
        f"z_draw_{i:03d}": unknown * rng.lognormal(0, 0.3, len(unknown)).clip(max=2)
        for i in range(1, 101)
    }
    mixed = sample[["z", "flux", "flux_limit"]].assign(z=sample["z"][1::2])
    mixed.join(pd.DataFrame(draws)).to_csv(folder / "mixed.csv", index=False)
    # These fill numba's cache.
    afterglow.fit(afterglow.simulate(jet), jet, progress=False).save(folder / "warm")
    population.efron_petrosian(sample[:100], bootstraps=10)


def measure(job: str | tuple[str, str], folder: Path, scale: int) -> str:
    """Return the seconds, and the peak memory of the largest process."""
    fields = {"scale": scale, "scripts": shlex.quote(str(SCRIPTS)), "fits": "fit " * 2 * scale}
    fields["cores"] = os.cpu_count()
    if isinstance(job, str):
        program, *arguments = shlex.split(job.format(**fields))
    else:
        first = job[0].replace("{scale}", str(scale))
        timed = f"start = time.perf_counter()\n{job[1]}\nprint(time.perf_counter() - start)"
        program, arguments = "python", ["-c", "\n".join([SET_UP.format(**fields), first, timed])]
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen([BIN / program, *arguments], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        last = log.read().splitlines()[-1:]
    if status:
        return f"failed: {last}"
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{seconds if isinstance(job, str) else float(last[0]):.3g} s | {megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    print(
        "| Feature, at its smaller size | Through | Time | Memory | Time at 10× | Memory at 10× |"
    )
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as root:
        folders = {scale: Path(root, str(scale)) for scale in (1, 10)}
        for scale, folder in folders.items():
            folder.mkdir()
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_inputs, folder, scale, options.seed).result()
        for name, interface, job in FEATURES:
            if any(word in name for word in options.words or [""]):
                figures = " | ".join(measure(job, folders[scale], scale) for scale in folders)
                print(f"| {name} | {interface} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
