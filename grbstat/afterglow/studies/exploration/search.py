"""The stepwise search over models."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grbstat import storage
from grbstat.afterglow.data import Photometry, read
from grbstat.afterglow.inference.gp.kernels import REGIMES, find_kernel
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.inference.samplers.settings import Sampler, as_sampler
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.galaxy import HOST_DUST, HostLight
from grbstat.afterglow.models.host import Host
from grbstat.afterglow.results import saving
from grbstat.afterglow.results.fit import Fit, load
from grbstat.afterglow.results.fitting import fit
from grbstat.afterglow.studies import items
from grbstat.afterglow.studies.assembly import MODEL_KEYS, known_model, make_model
from grbstat.afterglow.studies.exploration import result
from grbstat.afterglow.studies.exploration.choices import ADDITIONS, ALTERNATIVES, Choice, Space
from grbstat.afterglow.studies.exploration.result import Exploration
from grbstat.errors import InputError, RunError
from grbstat.parallel import Workers, checked_workers
from grbstat.seeds import require_seed
from grbstat.storage import StrPath

#: Gains in ln(evidence × prior): one that the search moves on for, and one that is no mere noise.
_GAIN, _SLIGHT_GAIN = 2.5, 1.0
#: A change that lost this much beside one best model is not tried beside the next.
_HOPELESS = 20.0
_NOISE = 0.3  # in ln Z: a model that loses less stays in the average, whatever its prior
_SUGGESTED = 4  # models in one step
#: The search needs only evidences. The models with this much weight are then sampled in full.
_BRIEF: dict[str, Any] = {"samples": 200, "most_steps": 400, "live_points": 60}
_WORTH_SAMPLING, _MOST_SAMPLED = 0.25, 2


def explore(
    data: Any,
    z: Any = None,
    *,
    without: Iterable[str] = (),
    priors: Mapping[str, Any] | None = None,
    host: Host | None = None,
    sampler: Sampler | str | None = None,
    most_fits: int = 40,
    seed: int = 0,
    workers: Workers = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: bool = True,
    name: str | None = None,
    **options: Any,
) -> Exploration:
    """Fit the models that a burst's data could need, and weigh them by their evidence.

    It searches the medium, the jet's structure, a reverse shock, injection, a supernova or a
    kilonova, the steep decay, flares, and the host's dust and light.

    Parameters
    ----------
    data
        Photometry, or anything that `read` takes.
    z
        The redshift, or a prior. A named data set has its own.
    without
        Parts never to add, such as ``"kilonova"`` or ``"flare"``.
    priors, host
        As for `fit`. A prior applies to the models that have its parameter, and the host's dust or
        light is not searched if it is given.
    sampler
        As for `fit`, for the likeliest models.
    most_fits
        The search stops after this many models.
    seed, workers, out, overwrite, progress
        As for `batch`. The same call continues a search that was stopped in `out`.
    name
        The burst's name in figures and tables.
    **options
        A `Jet`'s settings, such as ``distance``, ``duration`` or ``medium="wind"``, and a list of
        ``components``: every model has these, and they are not searched. Also `Problem`'s options.

    Returns
    -------
    Exploration
        With ``table``, ``best``, ``samples`` and ``summary()``.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> data = afterglow.simulate(seed=1)  # a top hat in a uniform medium
    >>> known = {"theta_obs_ratio": 0.3, "p": 2.4, "Gamma_0": 300}  # these keep the example short
    >>> found = afterglow.explore(
    ...     data, z=1.0, priors=known, most_fits=2, workers=1, progress=False
    ... )
    >>> found.table["model"].tolist()
    ['top hat in a uniform medium', 'top hat in a wind']
    >>> found.best.verdict.adequate
    True
    """
    require_seed(seed)
    if not (isinstance(most_fits, int) and most_fits >= 2):
        raise InputError(f"most_fits must be a whole number, at least 2, not {most_fits!r}.")
    data = data if isinstance(data, Photometry) else read(data)
    settings = {key: options.pop(key) for key in MODEL_KEYS if key in options}
    settings |= {} if (z := data.z if z is None else z) is None else {"z": z}
    if not settings.pop("jet", True):
        raise InputError("explore searches among jets, so it cannot leave the jet out.")
    settings, priors = known_model(data, settings) | settings, dict(priors or {})
    plain = Problem(data, make_model(settings, None), host=host, **options)
    settled = ["host_dust"] * (HOST_DUST.name in priors)
    without = [without] if isinstance(without, str) else without
    space = Space.of(plain.data, settings, plain.host, settled, without)
    full = as_sampler(sampler).suited_to(plain.likelihood)

    with ExitStack() as stack:
        where = out or stack.enter_context(tempfile.TemporaryDirectory(prefix="grbstat"))
        folder = stack.enter_context(
            items.claim_study(where, result.KIND, result.FILES, overwrite=overwrite)
        )
        running = {"seed": seed, "workers": checked_workers(workers), "overwrite": overwrite}
        search = _Search(
            space, {"data": data, **options}, priors, name, folder, running | {"progress": progress}
        )
        search.check_priors()
        brief = _BRIEF | ({} if plain.kernel else {"live_points": full.n_live})
        is_complete = search.run(replace(full, **brief), most_fits)
        search.sample_the_best(full)
        found = Exploration(search.found, space, search.failures, is_complete)
        if out:
            result.write(found, folder, seed)
    items.warn_of(found.failures)
    return found


@dataclass
class _Search:
    space: Space
    options: dict[str, Any]
    priors: dict[str, Any]
    name: str | None
    folder: Path
    running: dict[str, Any]
    found: dict[Choice, Fit] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    refitted: set[Choice] = field(default_factory=set)
    ruled_out: set[frozenset[Any]] = field(default_factory=set)

    def score(self, choice: Choice) -> float:
        return self.found[choice].log_evidence + self.space.log_prior(choice)

    @property
    def best(self) -> Choice:
        return max(self.found, key=self.score)

    def run(self, sampler: Sampler, most_fits: int) -> bool:
        """Step from the best model so far until no change helps. Say whether it got that far."""
        self.fit(self.space.first(), sampler)
        if not self.found:
            raise RunError(" ".join(items.failure_lines(self.failures)))
        followed: set[frozenset[Any]] = set()
        surrounded = -math.inf  # the score of the last model whose every neighbour was fitted
        while self.score(best := self.best) > surrounded + _GAIN:
            ideas = self._new(self.space.suggested(best, self.found[best].verdict))
            ideas = [each for each in ideas if each.changes(best) not in followed][:_SUGGESTED]
            followed |= {each.changes(best) for each in ideas}
            if is_survey := not ideas:
                ideas = self._new(self._neighbours(best))
            room = most_fits - len(self.found) - len(self.failures)
            self.fit(ideas[:room], sampler, best)
            if len(ideas) > room:
                return False
            if is_survey:
                surrounded = self.score(best)
                self._fit_again(best, ideas, sampler)
                self._rule_out(best)
            # Changes that each help are tried together, with the most helpful having the last word.
            together, fitted = best, (each for each in ideas if each in self.found)
            for choice in sorted(fitted, key=self.score):
                if self.score(choice) > self.score(best) + _SLIGHT_GAIN:
                    together = together.joined(choice, best)
            self.fit(self._new([together])[: room - len(ideas)], sampler, self.best)
        return True

    def _neighbours(self, best: Choice) -> list[Choice]:
        return [c for c in self.space.neighbours(best) if c.difference(best) not in self.ruled_out]

    def _rule_out(self, best: Choice) -> None:
        """Note the hopeless changes, and structures that clearly lost: those are dear to fit."""
        for each in self.found.keys() & self._neighbours(best):
            allowed = _HOPELESS if each.structure == best.structure else _SLIGHT_GAIN
            fits_worse = self.found[each].log_evidence < self.found[best].log_evidence - _NOISE
            if fits_worse and self.score(each) < self.score(best) - allowed:
                self.ruled_out.add(each.difference(best))

    def _fit_again(self, best: Choice, fresh: list[Choice], sampler: Sampler) -> None:
        """Refit the best model's older neighbours from its posterior, if they did far worse.

        They may only have missed its mode, and a part would then be credited with that.
        """
        earlier = {
            each: self.found[each]
            for each in self._neighbours(best)
            if each in self.found and each not in fresh and each not in self.refitted
            if self.score(each) < self.score(best) - _GAIN
        }
        self.refitted |= earlier.keys()
        self.fit(list(earlier), sampler, best, " again")
        for each, fitted in earlier.items():
            self.found[each] = max(fitted, self.found[each], key=lambda one: one.log_evidence)

    def sample_the_best(self, sampler: Sampler) -> None:
        """Sample the likeliest models in full, until the likeliest is one of them."""
        done: list[Choice] = []
        while self.best not in done:
            table = Exploration(self.found, self.space, {}, True).table[:_MOST_SAMPLED]
            likely = set(table.loc[table["weight"] > _WORTH_SAMPLING, "model"])
            waiting = [c for c in self.found if c.label in likely or c == self.best]
            waiting = [choice for choice in waiting if choice not in done]
            self.fit(waiting, sampler, suffix=" in full")
            done += waiting

    def _new(self, choices: Iterable[Choice]) -> list[Choice]:
        untried = (c for c in choices if c not in self.found and c.label not in self.failures)
        return list(dict.fromkeys(untried))

    def fit(
        self, choices: list[Choice], sampler: Sampler, near: Choice | None = None, suffix: str = ""
    ) -> None:
        """Fit these models side by side, starting also from the posterior of the one `near`."""
        prepared = {}
        for choice in choices:
            arguments, known = self._arguments(choice), self.found.get(near or choice)
            try:
                problem = Problem(**arguments)
            except InputError as error:
                self.failures[choice.label] = str(error)
                continue
            own = replace(sampler, live_points=max(sampler.n_live, 2 * len(problem.names) + 10))
            stamp = items.fingerprint(problem, own, self.name)
            start = None if known is None else known.samples[:600]
            job = arguments | {"sampler": own, "name": self.name, "start": start}
            prepared[choice.label + suffix] = items.Item(job, stamp)
        fits, failed = items.run_items(
            _fit_model, prepared, load, self.folder / "fits", **self.running
        )
        self.found |= {c: fits[c.label + suffix] for c in choices if c.label + suffix in fits}
        self.failures |= failed

    def _arguments(self, choice: Choice) -> dict[str, Any]:
        model, host, own = self.space.model(choice)
        names = self._names(model, host)
        priors = {name: prior for name, prior in self.priors.items() if name in names}
        for change in model.reparametrisations:  # the user's form of a parameter takes precedence
            if priors.keys() & (forms := {change.parameter.name, change.replaces}):
                own = {name: prior for name, prior in own.items() if name not in forms}
        return self.options | {"model": model, "host": host, "priors": own | priors}

    def _names(self, model: Component, host: Host) -> set[str]:
        kernel = find_kernel(self.options.get("kernel") or "common")
        names = {*model.parameters, *kernel.parameters(REGIMES), *HostLight(host.flux).parameters}
        return names | {HOST_DUST.name, *(each.parameter.name for each in model.reparametrisations)}

    def check_priors(self) -> None:
        """Refuse a prior on a parameter that none of the models has."""
        plain, parts = self.space.first()[-1], frozenset(self.space.open) & ADDITIONS.keys()
        structures = (
            ALTERNATIVES["structure"] if "structure" in self.space.open else [plain.structure]
        )
        fullest = (replace(plain, structure=each, parts=parts) for each in structures)
        names = set().union(*(self._names(*self.space.model(each)[:2]) for each in fullest))
        if unknown := [name for name in self.priors if name not in names]:
            raise InputError(
                f"None of the models has a parameter {unknown[0]!r}. They have: "
                f"{', '.join(sorted(names))}."
            )


def _fit_model(arguments: dict[str, Any], seed: int) -> items.Files:
    """Fit one model, and return its files. Only the best model needs figures."""
    fitted = fit(**arguments, seed=seed, progress=False)
    with tempfile.TemporaryDirectory(prefix="grbstat") as folder:
        saving.write_data(fitted, storage.as_path(folder))
        return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}
