"""`check_game`: random games that test a game against the whole contract."""

import contextlib
from typing import Any

import numpy as np

from cardpit.core.engine.rollouts import rollout_keys, sampled_worlds
from cardpit.core.engine.sampler import NoWorld, worlds_by_replay
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.kit.definition import BrokenGame
from cardpit.core.kit.setups import KitSetup
from cardpit.core.kit.views import differing_texts
from cardpit.core.rng import table_keys
from cardpit.core.setup import Setup
from cardpit.envs.pettingzoo_env import GameEnv
from cardpit.support.errors import InputError, whole_number
from cardpit.support.records import FloatArray, IntArray, Tables

_AT_ONCE = 256  # games
_MOST_MOVES = 200  # after which the observations and hidden information are checked only at the end
_WORLDS = 6  # with which a position is compared
_SHARE_COMPARED = 0.3  # of the deals; later positions are compared ever more seldom, since they cost more


class _Fault(Exception):
    """Its arguments are the part of the contract, and what is wrong."""


def check_game(game: str, games: int = 200, **options: Any) -> None:
    """Play seeded random games, and raise at the first thing that breaks the contract.

    It checks that the functions compile and stay within their arrays, determinism, the masks, cloning, that
    the masks and the text show no hidden information, the observations' bounds, the payoffs, and that games
    end. It also asks about a move that may be made face down, if the game has no `is_secret`.

    Args:
        game: A registered game's name.
        games: How many to play.
        **options: The environment's keywords.

    Raises:
        InputError: It names the broken part, and the seed and moves that lead there.

    Examples:
        >>> cardpit.game.check_game("kuhn")
    """
    setup, seeds = GameEnv(game, **options).setup, range(whole_number("games", games, 1))
    finished = sum(_check(setup, seeds[first : first + _AT_ONCE]) for first in seeds[::_AT_ONCE])
    if not finished and "max_steps" in setup.options():
        raise InputError(f"The game {game!r} never ends: each of {games} random games reached max_steps.")
    setup.check_secrets()


def _check(setup: Setup, seeds: range) -> int:
    """Returns how many of these games ended by the rules. After a fault, it finds a game that has one."""
    moves: list[int] = []
    try:
        return _play(setup, seeds, moves)
    except _Fault as error:
        part, fault = error.args
    except BrokenGame as error:
        part, fault = "masks" if "legal" in str(error) else "the rules", str(error).rstrip(".")
    except (IndexError, ZeroDivisionError, TypeError) as error:
        part, fault = "the rules", f"a function raises {error!r}"
    where = ""
    if len(seeds) == 1:
        names = ", ".join(setup.action_names[move] for move in moves)
        where = f" This is with seed {seeds[0]}, {f'after the moves {names}' if moves else 'at the deal'}."
    elif part != "determinism":  # such a game would play differently now, and might show a misleading fault
        for seed in seeds:
            _check(setup, range(seed, seed + 1))
    raise BrokenGame(f"The game {setup.game.name!r} breaks the contract on {part}: {fault}.{where}")


def _play(setup: Setup, seeds: range, moves: list[int]) -> int:
    """Play the games side by side, each twice. `moves` gets those of the first that is still in play."""
    batch, twin = (TableBatch(setup, setup.new_tables(len(seeds))) for _ in range(2))
    for each in batch, twin:
        each.seed(each.every_table, np.concatenate([table_keys(seed, 1) for seed in seeds]))
        each.deal(each.every_table, np.empty(0, np.int64))
    playing = batch.every_table
    while True:
        if name := _difference(batch.tables, twin.tables):
            raise _Fault(
                "determinism",
                f"the same seed and moves give different games. Take all chance from draw (the field {name} "
                "differs)",
            )
        seats, masks = batch.movers(playing)
        playing, seats, masks = playing[seats >= 0], seats[seats >= 0], masks[seats >= 0]
        if not np.array_equal(masks, batch.movers(playing)[1]):
            raise _Fault("masks", "the legal actions change when they are asked for again")
        if len(moves) < _MOST_MOVES or not len(playing):
            _check_observations(batch, twin, playing if len(playing) else batch.every_table)
        if not len(playing):
            return _check_payoffs(batch, twin)
        if len(moves) < _MOST_MOVES:
            is_compared = _fractions(seeds, 2 * len(moves))[playing] < _SHARE_COMPARED / (1 + len(moves))
            for index, seat in zip(playing[is_compared], seats[is_compared], strict=True):
                with contextlib.suppress(NoWorld):  # the rules may be right though the search gives up
                    _check_worlds(batch, index, seat, seeds[index])
        ranks = _fractions(seeds, 2 * len(moves) + 1)[playing] * masks.sum(axis=1)
        actions = (masks.cumsum(axis=1) > ranks[:, None]).argmax(axis=1)
        moves.append(int(actions[0]))
        batch.move(playing, actions)
        twin.move(playing, actions)


def _fractions(seeds: range, number: int) -> FloatArray:
    """A random number for each game, which does not depend on the games beside it."""
    return (table_keys(number, len(seeds), seeds[0]) >> 11) / 2**53


def _difference(first: Tables, second: Tables) -> str | None:
    names = first.dtype.names or ()
    return next((name for name in names if not np.array_equal(first[name], second[name], True)), None)


def _check_unchanged(batch: TableBatch, twin: TableBatch) -> None:
    if name := _difference(batch.tables, twin.tables):
        raise _Fault(
            "cloning",
            f"is_legal, observe or payoff changes the table's field {name}, so a clone would differ",
        )


def _check_observations(batch: TableBatch, twin: TableBatch, which: IntArray) -> None:
    form = batch.setup.form.without_history()
    rows, layout = batch.observe_every_seat(which, form).reshape(-1, form.size), form.layout
    _check_unchanged(batch, twin)
    for row, entry in zip(*np.nonzero(~((rows >= layout.low) & (rows <= layout.bounds))), strict=True):
        name, entries = next(each for each in layout.slices.items() if entry < each[1].stop)
        bounds = f"{layout.low[entry]:g} to {layout.bounds[entry]:g}"
        raise _Fault("observations", f"{name} is {rows[row, entries].tolist()}, outside {bounds}")
    if not np.array_equal(rows.ravel(), batch.observe_every_seat(which, form).ravel()):
        raise _Fault("determinism", "an observation changes when it is asked for again")


def _check_worlds(batch: TableBatch, index: int, seat: int, seed: int) -> None:
    """Compare the mover's mask and text with those of positions that it cannot tell from this one."""
    setup, real = batch.setup, batch.tables[index : index + 1]
    arguments = setup, real, np.array([seat]), rollout_keys(table_keys(seed, 1), _WORLDS)
    is_kit = isinstance(setup, KitSetup)
    worlds = TableBatch(
        setup, worlds_by_replay(*arguments, False, 2) if is_kit else sampled_worlds(*arguments)
    )
    if (worlds.movers(worlds.every_table)[1] != batch.movers(np.array([index]))[1]).any():
        raise _Fault(
            "hidden information", f"seat {seat}'s action mask depends on what its observations have not shown"
        )
    if isinstance(setup, KitSetup) and setup.built.definition.text:
        texts = differing_texts(setup.built.definition, real, worlds.tables, int(seat))
        if texts:
            raise _Fault(
                "hidden information",
                f"seat {seat}'s text shows what its observations have not. It is {texts[0]!r}, and "
                f"{texts[1]!r} in a game that looks the same",
            )


def _check_payoffs(batch: TableBatch, twin: TableBatch) -> int:
    setup, results = batch.setup, batch.results()
    _check_unchanged(batch, twin)
    if not np.array_equal(results.rewards, batch.results().rewards, equal_nan=True):
        raise _Fault("determinism", "the payoffs change when they are asked for again")
    for payoffs in results.rewards:
        if not (np.abs(payoffs) <= setup.max_payoff).all():
            raise _Fault("payoffs", f"they are {payoffs.tolist()}, beyond max_payoff={setup.max_payoff:g}")
        if setup.is_zero_sum and abs(payoffs.sum()) > 1e-9 * setup.max_payoff:
            raise _Fault(
                "payoffs",
                f"they are {payoffs.tolist()}, which is not zero-sum. If that is meant, set zero_sum=False",
            )
    return int(np.count_nonzero(~results.truncated))
