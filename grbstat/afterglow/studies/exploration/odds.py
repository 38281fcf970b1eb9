"""The probability of each medium, structure and part, from models that differ in it alone.

A search fits many more models with what the best one has than without it. Summing their weights
would count that effort as evidence.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from grbstat.afterglow.studies.exploration.choices import (
    ADDITIONS,
    ALTERNATIVES,
    RIVALS,
    Choice,
    Space,
)

#: Gives a model's answer to one question, in words, and the model with that answer blanked.
Question = Callable[[Choice], tuple[str, Choice]]


class Support(NamedTuple):
    """A probability, and the gain in ln Z over the best rival; None if there was no contest."""

    weight: float
    gain: float | None


def supports(log_evidences: Mapping[Choice, float], space: Space) -> dict[str, Support]:
    """Return the support for each thing that was searched, under its name in words."""
    found: dict[str, Support] = {}
    for answers, question in _questions(space):
        contest = _contest(log_evidences, space, question)
        found |= {words: contest.get(words, Support(0.0, None)) for words in answers}
    return found


def _questions(space: Space) -> Iterator[tuple[list[str], Question]]:
    for key in space.open:
        if key in ALTERNATIVES:
            yield [words for words, _ in ALTERNATIVES[key].values()], partial(_alternative, key)
        elif key in ADDITIONS:
            yield [ADDITIONS[key][0]], partial(_addition, {key, RIVALS.get(key, key)})
        else:
            yield [key], _flare


def _alternative(key: str, choice: Choice) -> tuple[str, Choice]:
    blank: dict[str, Any] = {key: ""}
    return ALTERNATIVES[key][getattr(choice, key)][0], replace(choice, **blank)


def _addition(keys: set[str], choice: Choice) -> tuple[str, Choice]:
    words = "".join(ADDITIONS[key][0] for key in keys & choice.parts)
    return words, replace(choice, parts=choice.parts - keys)


def _flare(choice: Choice) -> tuple[str, Choice]:
    return "flare" if choice.flares else "", replace(choice, flares=())


def _contest(
    log_evidences: Mapping[Choice, float], space: Space, question: Question
) -> dict[str, Support]:
    """Compare each answer with the best model's, wherever both were fitted with all else alike."""
    scores = {choice: value + space.log_prior(choice) for choice, value in log_evidences.items()}
    fitted = defaultdict[str, dict[Choice, Choice]](dict)
    for choice in sorted(scores, key=scores.__getitem__, reverse=True):
        answer, rest = question(choice)
        fitted[answer][choice] = rest
    leader, leading = next(iter(fitted.items()))
    log_odds, gains = [], {}
    for answer, own in fitted.items():
        shared = {*own.values()} & {*leading.values()} or {*own.values(), *leading.values()}
        ours, theirs = (
            [c for c, rest in side.items() if rest in shared] for side in (own, leading)
        )
        log_odds.append(np.subtract(*(logsumexp([scores[c] for c in s]) for s in (ours, theirs))))
        gains[answer] = log_evidences[ours[0]] - log_evidences[theirs[0]]
    rivals = [gain for answer, gain in gains.items() if answer != leader]
    lead = {leader: -max(rivals) if rivals else None}
    weights = dict(zip(fitted, softmax(log_odds).tolist(), strict=True))
    return {answer: Support(weights[answer], gain) for answer, gain in (gains | lead).items()}
