"""The engine's contract, built from a user's functions.

cardpit owns the deck and lists the moves. So it can stack a deal and replay a game, which is all that it
needs to tell what a seat knows, and to find the worlds that fit that knowledge.
"""

from typing import Any

import numpy as np

from cardpit.core import contract, shoe
from cardpit.core.bits import nth_bit
from cardpit.core.cards import NONE
from cardpit.core.engine.forms import Form
from cardpit.core.engine.information import MAX_MOVES, list_move
from cardpit.core.engine.sampler import NoWorld
from cardpit.core.kit.card_sets import count_cards, highest_card, holds, lowest_card
from cardpit.core.kit.definition import (
    BrokenGame,
    Game,
    card_names,
    has_listed_hands,
    observation_layout,
    player_counts,
    table_fields,
    table_options,
)
from cardpit.support.compiled.fields import spread_bits
from cardpit.support.compiled.intrinsics import as_record, copy_fields
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import IntArray, Masks, Observations, record_dtype

_MOST_LISTED = 4096  # moves
_DRAWS_A_MOVE = 2  # that a table has room to list, beyond the deck, if its game puts cards back
_TOO_MANY_DRAWS = "This game has drawn more cards than its table can list. Raise the Game's max_steps."


def contract_of(game: Game, puts_back: bool) -> tuple[contract.GameKernels, Form]:
    layout, names = observation_layout(game), card_names(game)
    own_type = np.dtype([(name, *kind) for name, kind in table_fields(game).items()], align=True)
    blank = np.zeros(1, own_type)
    if has_listed_hands(game):
        blank["hands"] = NONE
    blank_bytes, seen_type, size = blank.view(np.uint8), layout.record_dtype(), layout.size
    deck = np.array([names.index(name) for name in game.deck], np.int64)
    own_deal, own_mover, own_apply = game.deal, game.mover, game.apply
    own_payoff, own_observe, own_is_secret = game.payoff, game.observe, game.is_secret
    legal_field, find_legal, kernels = _legal_kernels(game)

    @kernel
    def find_mover(table: Any) -> None:
        """The engine trusts the seat and loops over the actions, so both are checked here."""
        seat = own_mover(table)
        if seat != NONE and not 0 <= seat < table.players:
            raise BrokenGame("The game's mover returns neither a seat at the table nor NONE.")
        table.truncated = seat != NONE and table.steps >= table.max_steps
        table.to_move = NONE if table.truncated else seat
        find_legal(table)

    @kernel
    def begin(table: Any, cards: IntArray, scripted: int) -> None:
        copy_fields(as_record(blank_bytes, own_type), table)
        shoe.next_stream(table)
        table.steps, table.moves_listed, table.dealt, table.shoe_size = 0, 0, 0, len(deck)
        table._draws, table._scripted, table._log_chance = 0, scripted, 0.0
        for seat in range(len(table._paid)):
            table._paid[seat] = 0.0
        is_whole = len(cards) == len(deck)  # which saves `stack` from looking for each card
        for position in range(len(deck)):
            table.cards[position] = cards[position] if is_whole else deck[position]
        shoe.stack(table, cards)
        own_deal(table)
        find_mover(table)

    @kernel
    def deal(table: Any, cards: IntArray, fresh: bool) -> None:
        begin(table, cards, 0)

    @kernel
    def deal_again(table: Any, drawn: IntArray) -> None:
        for number in range(len(drawn)):
            table._drawn[number] = drawn[number]
        begin(table, drawn[:0], len(drawn))

    @kernel
    def start_over(table: Any, again: Any) -> None:
        if table._draws > len(table._drawn):
            raise NoWorld(_TOO_MANY_DRAWS)
        deal_again(again, table._drawn[: table._draws])

    @kernel
    def apply(table: Any, action: int) -> None:
        own_apply(table, action)
        table.steps += 1
        list_move(table, action)
        find_mover(table)

    @kernel
    def result(table: Any, seat: int) -> float:
        if table.to_move == NONE and not table.truncated:
            return table._paid[seat] + own_payoff(table, seat)  # type: ignore[no-any-return]
        return table._paid[seat] if table.steps else 0.0  # a reward at the deal comes with the first move

    @kernel
    def is_secret(table: Any, action: int) -> bool:
        return bool(own_is_secret(table, action))  # type: ignore[misc, operator]

    @kernel
    def observe(table: Any, seat: int, row: Observations) -> None:
        for entry in range(size):
            row[entry] = 0
        own_observe(table, seat, as_record(row, seen_type))

    kernels |= {
        "deal": deal,
        "mover": _mover,
        "apply": apply,
        "result": result,
        "is_truncated": _is_truncated,
    }
    if own_is_secret:
        kernels |= {"is_secret": is_secret}
    if puts_back:
        kernels |= {"deal_again": deal_again, "start_over": start_over}
        kernels |= {"count_draws": _count_draws, "end_replay": _end_replay}
    table_type = _table_type(game, legal_field, puts_back)
    return contract.GameKernels(game.name, table_type, puts_back=puts_back, **kernels), Form(layout, observe)


def _table_type(game: Game, legal_field: list[Any], puts_back: bool) -> np.dtype[np.void]:
    base, moves = record_dtype(contract.AnyTable), min(max(game.max_steps, MAX_MOVES), _MOST_LISTED)
    fields: list[Any] = [(name, base[name]) for name in base.names or ()]
    fields += [("steps", np.int32), ("max_steps", np.int32), ("to_move", np.int8), ("truncated", np.bool_)]
    fields += [
        (name, np.int64 if type(default) is int else type(default))
        for name, default in table_options(game).items()
    ]
    fields += [(name, *kind) for name, kind in table_fields(game).items()]
    fields += [
        *legal_field,
        ("_paid", np.float64, (player_counts(game)[-1],)),
        ("cards", np.int16, (len(game.deck),)),
        ("moves_listed", np.int32),
        ("_draws", np.int32),
        ("_scripted", np.int32),
        ("_log_chance", np.float64),
        ("_drawn", np.int16, (len(game.deck) + _DRAWS_A_MOVE * moves if puts_back else 1,)),
        ("move_list", np.uint8 if len(game.actions) <= 256 else np.int16, (moves,)),
    ]
    return np.dtype(fields, align=True)


@kernel
def _mover(table: Any) -> int:
    return table.to_move  # type: ignore[no-any-return]


@kernel
def _is_truncated(table: Any) -> bool:
    return bool(table.truncated)


@kernel
def _count_draws(table: Any) -> int:
    return table._draws  # type: ignore[no-any-return]


@kernel
def _end_replay(table: Any, drawn: IntArray) -> float:
    for number in range(len(drawn)):
        drawn[number] = table._drawn[number]
    table._scripted = 0  # later draws are left to chance
    return table._log_chance  # type: ignore[no-any-return]


def _legal_kernels(game: Game) -> tuple[list[Any], Any, dict[str, Any]]:
    """The table's field for the legal actions, the kernel that fills it, and those that read it."""
    action_count, own_is_legal, own_legal_actions = len(game.actions), game.is_legal, game.legal_actions
    mask_type = np.dtype([("entries", np.int8, (action_count,))])

    @kernel
    def is_legal(table: Any, action: int) -> bool:
        return action >= table._legal and bool(own_is_legal(table, action))  # type: ignore[misc]

    @kernel
    def find_lowest(table: Any) -> None:
        """Keep the lowest legal action, so that those below it are not asked about again."""
        table._legal = 0
        if table.to_move != NONE:
            for action in range(action_count):
                if is_legal(table, action):
                    table._legal = action
                    return
            raise BrokenGame("The game's is_legal allows no action, though its mover names a seat.")

    @kernel
    def find_set(table: Any) -> None:
        table._legal = 0 if table.to_move == NONE else own_legal_actions(table)  # type: ignore[misc]
        if table.to_move != NONE and not 0 <= highest_card(table._legal) < action_count:
            raise BrokenGame("The game's legal_actions gives an empty set, or a number that is no action.")

    @kernel
    def find_mask(table: Any) -> None:
        for action in range(action_count):
            table._legal[action] = 0
        if table.to_move != NONE:
            own_legal_actions(table, table._legal)  # type: ignore[misc]
            for action in range(action_count):
                if table._legal[action]:
                    return
            raise BrokenGame("The game's legal_actions allows no action, though its mover names a seat.")

    @kernel
    def write_set(table: Any, mask: Masks) -> None:
        spread_bits(table._legal, as_record(mask, mask_type).entries)

    if own_legal_actions is None:
        return [("_legal", np.int64)], find_lowest, {"is_legal": is_legal}
    if own_legal_actions.__code__.co_argcount == 2:
        return [("_legal", np.int8, (action_count,))], find_mask, {"is_legal": _is_in_mask}
    readers = {"write_mask": write_set, "list_legal": _list_set, "random_action": _random_of_set}
    return [("_legal", np.int64)], find_set, {"is_legal": _is_in_set, **readers}


@kernel
def _is_in_mask(table: Any, action: int) -> bool:
    return bool(table._legal[action])


@kernel
def _is_in_set(table: Any, action: int) -> bool:
    return holds(table._legal, action)


@kernel
def _list_set(table: Any, legal: IntArray) -> int:
    left = table._legal
    for place in range(count_cards(left)):
        legal[place] = lowest_card(left)
        left &= left - 1
    return count_cards(table._legal)


@kernel
@contract.reads_constants
def _random_of_set(table: Any, constants: IntArray, actions: int, fraction: float) -> int:
    return nth_bit(table._legal, int(fraction * count_cards(table._legal)))
