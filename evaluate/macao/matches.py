"""Macao matches: every deal is played once from each seat, so luck of the cards and seats evens out."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cardpit.agents.agent import Agent
from cardpit.core.macao import steps
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import OVER
from cardpit.core.rng import table_keys
from cardpit.evaluate.intervals import Interval, mean_interval, share_interval
from cardpit.evaluate.job import Job, Progress, seed_agents
from cardpit.support.errors import whole_number
from cardpit.support.records import BoolArray, FloatArray, IntArray, Tables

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


class Games(NamedTuple):
    """Game g is deal g // players, with the first agent in seat g % players."""

    won: BoolArray
    unfinished: BoolArray
    illegal_moves: int
    steps: int


def match(agents: Sequence[Agent], setup: MacaoSetup, games: int, job: Job) -> Match:
    """How the first agent fares against the others, who sit after it in order."""
    return summary(play_games(agents, setup, games, job), setup)


def by_deal(results: ArrayLike, setup: MacaoSetup) -> tuple[FloatArray, IntArray]:
    """Games on one deal are not independent, so statistics take each deal's sum and number of games."""
    values = np.asarray(results, np.float64)
    deals = np.arange(len(values)) // setup.num_players
    return np.asarray(np.bincount(deals, values), np.float64), np.bincount(deals)


def summary(played: Games, setup: MacaoSetup) -> Match:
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


def play_games(agents: Sequence[Agent], setup: MacaoSetup, games: int, job: Job) -> Games:
    numbers = range(whole_number("games", games, 1, MAX_GAMES))
    parts = [numbers[first : first + _GAMES_A_PART] for first in numbers[::_GAMES_A_PART]]
    work = functools.partial(_play_part, agents, setup, job.seed, job.live_progress)
    won, unfinished, illegal_moves, step_counts = zip(
        *job.run(work, parts, [len(part) for part in parts]), strict=True
    )
    return Games(np.concatenate(won), np.concatenate(unfinished), sum(illegal_moves), sum(step_counts))


def _play_part(
    agents: Sequence[Agent], setup: MacaoSetup, seed: int, progress: Progress, games: range
) -> Games:
    deals, seats = np.divmod(np.array(games), setup.num_players)
    tables = setup.new_tables(len(games))
    tables["key"] = table_keys(seed, len(games), int(deals[0]))[deals - deals[0]]
    seed_agents(agents, seed, games.start)
    illegal_moves = _play_out(agents, setup, tables, seats, progress)
    won = tables["places"][np.arange(len(games)), seats] == 1
    return Games(won, tables["truncated"].copy(), illegal_moves, int(tables["steps"].sum()))


def _play_out(
    agents: Sequence[Agent], setup: MacaoSetup, tables: Tables, seats: IntArray, progress: Progress
) -> int:
    """Returns how many of the first agent's moves were illegal, and so replaced by the safe move."""
    playing, illegal_moves = np.arange(len(tables)), 0
    steps.deal_games(tables, playing, np.empty(0, np.int64))
    while len(playing):
        movers = (tables["turn"][playing] - seats[playing]) % len(agents)
        for mover, agent in enumerate(agents):
            if len(which := playing[movers == mover]):
                rows, masks = setup.empty_observations(len(which))
                steps.observe_movers(tables, which, rows, masks)
                illegal = np.empty(len(which), np.bool_)
                steps.move_many(tables, which, agent.act(rows, masks), illegal)
                illegal_moves += int(illegal.sum()) if mover == 0 else 0
        earlier, playing = playing, playing[tables["phase"][playing] != OVER]
        progress(len(earlier) - len(playing))
    return illegal_moves
