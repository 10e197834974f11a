"""A game's text and pictures, which are drawn from a table that holds nothing that the seat cannot know.

Late in a long game, a text that has shown nothing unknown in a trial is given the true table instead.
"""

import contextlib
import functools
from typing import Any

import numpy as np

from cardpit.core.cards import NONE
from cardpit.core.contract import game
from cardpit.core.engine.rollouts import rollout_keys
from cardpit.core.engine.sampler import NoWorld, worlds_by_replay
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.kit.definition import Game, has_listed_hands
from cardpit.core.kit.random_play import random_play
from cardpit.core.registry import Entry
from cardpit.core.rng import table_keys
from cardpit.core.setup import Setup
from cardpit.support.compiled.generics import generic
from cardpit.support.records import Tables, snapshot

_FACE_DOWN = -2
_KEYS = np.zeros((1, 1), np.uint64)
_ATTEMPTS = 4  # few, since a person may be waiting
_LONG_GAME = 64  # moves, after which finding a world can take seconds
_TRIAL_GAMES, _TRIAL_MOVES, _TRIAL_WORLDS = 6, (0, 1, 2, 3, 5, 8, 13, 21, 34), 4


def entry_parts(definition: Game) -> dict[str, Any]:
    """The parts of a game's entry that say how it is shown."""
    parts: dict[str, Any] = {"play_opponent": definition.play_opponent}
    shown: dict[str, Any] = {"text": _text, "picture": _picture, "rules_text": _rules_text}
    for name, part in shown.items():
        if getattr(definition, name):
            parts[name] = functools.partial(part, definition)
    if definition.text:
        parts["situation"] = functools.partial(_situation, definition)
    return parts | ({"is_secret": _ask_if_secret} if definition.is_secret else {})


def shown_table(definition: Game, tables: Tables, seat: int) -> Any:
    """A world as plain Python, with the cards in the others' `hands` face down if those are `Ints`."""
    table = snapshot(tables, 0)
    if has_listed_hands(definition):
        hidden = table.hands >= 0
        hidden[seat : seat + 1] = False
        table.hands[hidden] = _FACE_DOWN
    return table


def _situation(definition: Game, tables: Tables, seat: int) -> str:
    assert definition.text
    return str(definition.text(shown_table(definition, tables, seat), seat))


def differing_texts(definition: Game, real: Tables, worlds: Tables, seat: int) -> tuple[str, str] | None:
    """The seat's text at the real table and in a world that looks the same to it, if any two differ."""
    true_text, *texts = (_situation(definition, each, seat) for each in [real, *worlds.reshape(-1, 1)])
    # The order of a hand may be unknown, and so may differ.
    return next(((true_text, each) for each in texts if sorted(each) != sorted(true_text)), None)


@functools.lru_cache(maxsize=32)
def _text_shows_only_the_known(definition: Game, setup: Setup) -> bool:
    """Try the text early in a few seeded random games, where worlds are quickly found."""
    for move, (batch, playing) in enumerate(random_play(setup, _TRIAL_GAMES, _TRIAL_MOVES[-1] + 1)):
        keys = rollout_keys(table_keys(move, 1), _TRIAL_WORLDS)
        for index in playing.tolist() if move in _TRIAL_MOVES else ():
            real, seat = batch.tables[index : index + 1], index % setup.num_players
            try:
                worlds = worlds_by_replay(setup, real, np.array([seat]), keys, False, _ATTEMPTS)
            except NoWorld:
                return False
            if differing_texts(definition, real, worlds, seat):
                return False
    return True


def _as_known(definition: Game, batch: TableBatch, index: int, seat: int) -> Any:
    """The true table once the game is over, and until then a sampled one. None if none is found."""
    tables = batch.tables[index : index + 1]
    if tables["to_move"][0] == NONE:
        return snapshot(tables, 0)
    with contextlib.suppress(NoWorld):
        world = worlds_by_replay(batch.setup, tables, np.array([seat]), _KEYS, True, _ATTEMPTS)
        return shown_table(definition, world, seat)
    return None


def _text(definition: Game, batch: TableBatch, index: int, seat: int) -> Any:
    assert definition.text
    tables = batch.tables[index : index + 1]
    is_long = tables["steps"][0] > _LONG_GAME and tables["to_move"][0] != NONE
    if is_long and _text_shows_only_the_known(definition, batch.setup):
        return _situation(definition, tables, seat)
    if table := _as_known(definition, batch, index, seat):
        return definition.text(table, seat)
    return Entry(definition.name, None).part("text")(batch, index, seat)


def _picture(definition: Game, canvas: Any, batch: TableBatch, index: int, seat: int) -> None:
    assert definition.picture
    if table := _as_known(definition, batch, index, seat):
        definition.picture(canvas.image, table, seat)
    else:
        Entry(definition.name, None).part("picture")(canvas, batch, index, seat)


def _rules_text(definition: Game, options: Any) -> list[str]:
    sentences = definition.rules_text
    return list(map(str, sentences(options) if callable(sentences) else sentences))


def _ask_if_secret(batch: TableBatch, index: int, action: int) -> bool:
    return bool(batch.setup.compiled(_is_secret)(batch.tables, index, int(action)))


@generic
def _is_secret(tables: Tables, index: int, action: int) -> bool:
    return game.is_secret(tables[index], action)
