"""Macao matches: every deal is played once from each seat, so luck of the cards and seats evens out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardpit.agents.agent import Agent
from cardpit.core.errors import whole_number
from cardpit.core.macao import steps
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import OVER
from cardpit.core.records import BoolArray, IntArray, Tables
from cardpit.core.rng import table_keys
from cardpit.evaluate.intervals import Interval, Progress, mean_interval, share_interval

MAX_GAMES = 10**8
_TABLES_AT_ONCE = 2048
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


@dataclass(frozen=True)
class Games:
    """Game g is deal g // players, with the first agent in seat g % players."""

    won: BoolArray
    unfinished: int
    illegal_moves: int
    steps: int


def match(
    agents: Sequence[Agent], setup: MacaoSetup, games: int, seed: int, progress: Progress | None = None
) -> Match:
    """How the first agent fares against the others, who sit after it in order."""
    played = play_games(agents, setup, games, seed, progress or (lambda _: None))
    wins, deals = int(played.won.sum()), np.arange(games) // setup.num_players
    ci95 = share_interval(wins, games)
    if deals[-1] >= _FEWEST_DEALS:
        # Games on one deal are not independent. Where every deal ends alike, the plain interval stands.
        low, high = mean_interval(np.bincount(deals, played.won), np.bincount(deals))[1]
        ci95 = (max(low, 0.0), min(high, 1.0)) if high > low else ci95
    return Match(
        games,
        wins / games,
        ci95,
        1 / setup.num_players,
        played.unfinished,
        played.illegal_moves,
        played.steps / games,
    )


def play_games(
    agents: Sequence[Agent], setup: MacaoSetup, games: int, seed: int, progress: Progress
) -> Games:
    players = setup.num_players
    won = np.zeros(whole_number("games", games, 1, MAX_GAMES), np.bool_)
    unfinished = illegal = step_count = 0
    for first in range(0, games, _TABLES_AT_ONCE):
        numbers = np.arange(first, min(first + _TABLES_AT_ONCE, games))
        tables, seats = setup.new_tables(len(numbers)), numbers % players
        tables["key"] = table_keys(seed, len(numbers), first // players)[
            numbers // players - first // players
        ]
        illegal += _play_out(agents, setup, tables, seats, progress)
        won[numbers] = tables["places"][np.arange(len(numbers)), seats] == 1
        unfinished += int(tables["truncated"].sum())
        step_count += int(tables["steps"].sum())
    return Games(won, unfinished, illegal, step_count)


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
