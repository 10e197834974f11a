"""A round robin: each entrant alone against a table of each other one, and ratings from that.

Ratings follow the Bradley–Terry model (Luce's, beyond two seats): a seat wins in proportion to its
strength. They are on Elo's scale, 400 points for ten times the strength, and average 0.
"""

import itertools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardpit.agents.loading import AgentSource, load_agent
from cardpit.core.setup import Setup
from cardpit.evaluate.intervals import Interval
from cardpit.evaluate.job import Job
from cardpit.evaluate.matches import by_deal, play_games
from cardpit.support.errors import InputError, a_list, quoted, whole_number
from cardpit.support.records import FloatArray

MAX_ENTRANTS = 64
_ELO = 400 / np.log(10)
_RESAMPLES, _NEWTON_STEPS = 1000, 50
_DEAL_GROUPS = 200  # resampled in place of single deals, which keeps the bootstrap's cost fixed


class Standing(NamedTuple):
    name: str
    rating: float
    ci95: Interval
    illegal_moves: int


@dataclass(frozen=True)
class Tournament:
    standings: tuple[Standing, ...]
    """Best first."""
    win_rates: dict[str, dict[str, float]]
    """`win_rates[a][b]` is how often a wins at a table where b has every other seat."""
    games: int
    """In each pairing."""
    unfinished: int
    """In all. They count as lost in `win_rates`, and are left out of the ratings."""
    even_share: float


def named_entrants(entrants: Sequence[AgentSource] | Mapping[str, AgentSource]) -> dict[str, AgentSource]:
    if not isinstance(entrants, Mapping):
        listed = a_list("entrants", entrants, "['greedy', 'champion']")
        names = [
            os.fspath(each)
            if isinstance(each, str | os.PathLike)
            else getattr(each, "__name__", type(each).__name__)
            for each in listed
        ]
        if len(set(names)) < len(names):
            raise InputError(f"Two entrants have the same name in {quoted(names)}.")
        entrants = dict(zip(names, listed, strict=True))
    whole_number("The number of entrants", len(entrants), 2, MAX_ENTRANTS)
    return dict(entrants)


def round_robin(entrants: Mapping[str, AgentSource], setup: Setup, games: int, job: Job) -> Tournament:
    names, rivals, size = list(entrants), setup.num_players - 1, len(entrants)
    # An agent for each seat, as in a match, so that a pairing repeats that match game for game.
    agents = [[load_agent(entrant, setup) for _ in range(rivals)] for entrant in entrants.values()]
    groups = min(whole_number("games", games, 2 * setup.num_players) // setup.num_players, _DEAL_GROUPS)
    wins, finished = np.zeros((2, groups, size, size))
    illegal, unfinished = [0] * size, 0
    with job.workers.kept_ready():
        for alone, others in itertools.permutations(range(size), 2):
            played = play_games([agents[alone][0], *agents[others]], setup, games, job)
            for totals, results in ((wins, played.won), (finished, ~played.unfinished)):
                sums = by_deal(results, setup)[0]
                totals[:, alone, others] = np.bincount(np.arange(len(sums)) % groups, sums)
            illegal[alone] += played.illegal_moves
            unfinished += int(played.unfinished.sum())

    # All pairings play the same deals, so a resample takes the same ones from each.
    resamples = np.random.default_rng(job.seed).multinomial(groups, np.full(groups, 1 / groups), _RESAMPLES)
    ratings = _ratings(wins.sum(axis=0), finished.sum(axis=0), rivals)
    spread = [
        _ratings(np.tensordot(taken, wins, 1), np.tensordot(taken, finished, 1), rivals)
        for taken in resamples
    ]
    lows, highs = np.percentile(spread, [2.5, 97.5], axis=0).tolist()
    order = np.argsort(-ratings, kind="stable").tolist()
    return Tournament(
        standings=tuple(
            Standing(names[each], float(ratings[each]), (lows[each], highs[each]), illegal[each])
            for each in order
        ),
        win_rates={
            names[alone]: {
                names[others]: float(wins[:, alone, others].sum() / games)
                for others in order
                if others != alone
            }
            for alone in order
        },
        games=games,
        unfinished=unfinished,
        even_share=1 / setup.num_players,
    )


def _ratings(wins: FloatArray, finished: FloatArray, rivals: int) -> FloatArray:
    """The most likely ratings, by Newton's method. One evenly shared game a pairing keeps them finite."""
    pairings = 1 - np.eye(len(wins))
    wins, finished = wins + pairings / (rivals + 1), finished + pairings
    strengths = np.zeros(len(wins))
    for _ in range(_NEWTON_STEPS):
        probabilities = 1 / (1 + rivals * np.exp(strengths - strengths[:, None]))
        surplus, weights = wins - finished * probabilities, finished * probabilities * (1 - probabilities)
        weights = weights + weights.T
        # Adding 1 everywhere pins the mean, which the games leave open.
        step = np.linalg.solve(
            np.diag(weights.sum(axis=1)) - weights + 1, surplus.sum(axis=1) - surplus.sum(axis=0)
        )
        strengths += step.clip(-1, 1)
        if np.abs(step).max() < 1e-9:
            break
    return np.asarray(_ELO * (strengths - strengths.mean()))
