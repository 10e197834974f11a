"""Matches: every deal is played once from each seat, so luck of the cards and seats evens out."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardpit.agents.agent import Agent
from cardpit.agents.players import Contestant
from cardpit.core.pit import Pit
from cardpit.core.rng import table_keys
from cardpit.core.setup import Setup
from cardpit.core.steps import NO_CARDS
from cardpit.core.turns import new_seatings, play_turns
from cardpit.evaluate.intervals import Interval, mean_interval, share_interval
from cardpit.evaluate.job import Job, Progress, seed_agents
from cardpit.support.errors import whole_number
from cardpit.support.records import BoolArray, FloatArray, IntArray

MAX_GAMES = 10**8
_GAMES_A_PART = 1000
_ROUNDING = 1e-12
_FEWEST_DEALS = 100  # for the spread between deals to be worth estimating


@dataclass(frozen=True)
class Match:
    games: int
    mean: float
    """The share of games won. An unfinished game is not won."""
    ci95: Interval
    even_share: float
    unfinished: int
    illegal_moves: int
    mean_steps: float


class Played(NamedTuple):
    """Game g is deal g // players, with the first agent in seat g % players."""

    won: BoolArray
    unfinished: BoolArray
    illegal_moves: int
    steps: int


def match(agents: Sequence[Agent], setup: Setup, games: int, job: Job) -> Match:
    """How the first agent fares against the others, who sit after it in order."""
    return summary(play_games(agents, setup, games, job), setup)


def by_deal(results: ArrayLike, setup: Setup) -> tuple[FloatArray, IntArray]:
    """Played on one deal are not independent, so statistics take each deal's sum and number of games."""
    values = np.asarray(results, np.float64)
    deals = np.arange(len(values)) // setup.num_players
    return np.asarray(np.bincount(deals, values), np.float64), np.bincount(deals)


def summary(played: Played, setup: Setup) -> Match:
    games, wins = len(played.won), int(played.won.sum())
    ci95 = share_interval(wins, games)
    if games >= _FEWEST_DEALS * setup.num_players:
        low, high = mean_interval(*by_deal(played.won, setup))[1]
        if high - low > _ROUNDING:  # where every deal ends alike, the plain interval stands
            ci95 = max(low, 0.0), min(high, 1.0)
    return Match(
        games,
        wins / games,
        ci95,
        1 / setup.num_players,
        int(played.unfinished.sum()),
        played.illegal_moves,
        played.steps / games,
    )


def play_games(agents: Sequence[Agent], setup: Setup, games: int, job: Job) -> Played:
    numbers = range(whole_number("games", games, 1, MAX_GAMES))
    parts = [numbers[first : first + _GAMES_A_PART] for first in numbers[::_GAMES_A_PART]]
    work = functools.partial(_play_part, agents, setup, job.seed, job.live_progress)
    won, unfinished, illegal_moves, step_counts = zip(
        *job.run(work, parts, [len(part) for part in parts]), strict=True
    )
    return Played(np.concatenate(won), np.concatenate(unfinished), sum(illegal_moves), sum(step_counts))


def _play_part(agents: Sequence[Agent], setup: Setup, seed: int, progress: Progress, games: range) -> Played:
    deals, seats = np.divmod(np.array(games), setup.num_players)
    pit, seatings = Pit(setup, setup.new_tables(len(games))), new_seatings(len(games), range(len(agents)))
    seatings["first"] = seats
    pit.seed(pit.every_table, table_keys(seed, len(games), int(deals[0]))[deals - deals[0]])
    pit.deal(pit.every_table, NO_CARDS)
    seed_agents(agents, seed, games.start)
    players = [Contestant(agent) for agent in agents]
    play_turns(pit, pit.every_table, seatings, players, progress=progress)
    results, moves = pit.results(), sum(player.moves for player in players)
    return Played(results.won[pit.every_table, seats], results.truncated, players[0].illegal_moves, moves)
