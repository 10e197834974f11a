"""What one Macao seat sees. Seats are counted from the observer, who is 0, in the order of play.

There are two layouts: the standard one, and a large one for a table with jokers or more than four players.
"""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from cardpit.core.cards import DECK_SIZE, FIVE, NONE, RANKS, SUITS, suit_and_rank
from cardpit.core.engine.layout import Feature, Layout
from cardpit.core.macao.actions import is_joker
from cardpit.core.macao.knowledge import know
from cardpit.core.macao.options import MAX_JOKERS
from cardpit.core.macao.table import (
    ACTIONS,
    JOKER_RANK,
    KNOWLEDGE,
    MAX_CARDS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    OVER,
    PHASE_NAMES,
    PLAIN_RANKS,
    REQUEST_SUIT,
    STANDARD_SEATS,
    Knowledge,
    Table,
)
from cardpit.core.macao.tells import MAX_HELD_BACK
from cardpit.support.compiled.fields import cap_row, scale_row, spread_bits
from cardpit.support.compiled.intrinsics import as_record, count_bits, local_record
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import Floats, Observations

# Counts are stored over a power of two, so that they are near 1 and decode exactly.
CARD_UNIT, STOCK_UNIT, SMALL_UNIT, RANK_UNIT = 8, 32, 4, 16
MAX_WAITS = 16
REVERSED = 2  # added to `backwards`, so that reverse cards need no entry of their own
_CARDS = (DECK_SIZE,)
_CARD_SETS = 3  # the fields with which an observation begins; they are written whole, and need no clearing
_REQUESTS = ACTIONS - REQUEST_SUIT
# For NONE and then each card: its rank as it is stored, its suit, and whether it is a card.
_RANK_OF = np.array([0, *list(range(1, RANKS + 1)) * SUITS], np.float32) / RANK_UNIT
_SUIT_OF = np.array([0, *np.arange(SUITS).repeat(RANKS)], np.uint8)
_IS_CARD = np.sign(_RANK_OF)
_PHASES = ", ".join(f"{number} {name}" for number, name in enumerate(PHASE_NAMES))


def _one_hot(meaning: str, *shape: int, first: int = 0) -> Feature:
    return Feature(meaning, shape, one_hot_from=first)


def _joker(meaning: str) -> Feature:
    return _one_hot(meaning, MAX_JOKERS, first=DECK_SIZE)


class _BySeat(Feature):
    """A field whose first axis has an entry for each seat."""


def _by_seat(meaning: str, most: float, unit: float, *row: int) -> Feature:
    return _BySeat(meaning, (STANDARD_SEATS, *row), most, unit)


def _one_hot_by_seat(meaning: str, *row: int, first: int = 0) -> Feature:
    return _BySeat(meaning, (STANDARD_SEATS, *row), one_hot_from=first)


class Features:
    hand: Annotated[Floats, Feature("the observer's cards", _CARDS)]
    pile: Annotated[Floats, Feature("the cards in the pile, including the top card", _CARDS)]
    known_held: Annotated[
        Floats, Feature("the cards that a reshuffle has shown to be in other hands", _CARDS)
    ]
    top_rank: Annotated[Floats, _one_hot("the top card's rank, with 0 for a two", RANKS)]
    top_suit: Annotated[Floats, _one_hot("the top card's suit: 0 C, 1 D, 2 H, 3 S", SUITS)]
    drawn_rank: Annotated[
        Floats, _one_hot("the rank of the card just drawn, under `first_card_saves`", RANKS)
    ]
    drawn_suit: Annotated[Floats, _one_hot("the suit of that card", SUITS)]
    war: Annotated[float, Feature("the cards in the pending war, up to 52", most=DECK_SIZE, unit=CARD_UNIT)]
    fours: Annotated[
        float, Feature("the turns that the pending skip cards cost", most=SUITS, unit=SMALL_UNIT)
    ]
    requested_rank: Annotated[Floats, _one_hot("the rank requested", PLAIN_RANKS, first=FIVE)]
    requested_suit: Annotated[Floats, _one_hot("the suit requested", SUITS)]
    maker: Annotated[Floats, _one_hot_by_seat("the seat that last added to the pending effect")]
    backwards: Annotated[
        float,
        Feature("1 if the war was last sent backwards, plus 2 while the order of play is reversed"),
    ]
    king_player: Annotated[Floats, _one_hot_by_seat("the seat after which play goes on once the war ends")]
    phase: Annotated[Floats, _one_hot(_PHASES, len(PHASE_NAMES))]
    turn: Annotated[Floats, _one_hot_by_seat("the seat to move")]
    stock: Annotated[float, Feature("the number of cards in the stock", most=DECK_SIZE, unit=STOCK_UNIT)]
    players: Annotated[
        Floats, _one_hot("the number of players", STANDARD_SEATS - MIN_PLAYERS + 1, first=MIN_PLAYERS)
    ]
    steps_left: Annotated[float, Feature("the steps until truncation, divided by `max_steps`")]
    cards: Annotated[Floats, _by_seat("each seat's number of cards", DECK_SIZE, CARD_UNIT)]
    waits: Annotated[
        Floats, _by_seat("the turns that each seat must still lose, up to 16", MAX_WAITS, SMALL_UNIT)
    ]
    places: Annotated[Floats, _by_seat("each seat's finishing place, or 0", STANDARD_SEATS, SMALL_UNIT)]
    played_rank: Annotated[Floats, _by_seat("1 + the rank that each seat last played", RANKS, RANK_UNIT)]
    played_suit: Annotated[Floats, _one_hot_by_seat("the suit that each seat last played", SUITS)]
    drew_on_rank: Annotated[
        Floats, _by_seat("1 + the top card's rank when each seat last drew", RANKS, RANK_UNIT)
    ]
    drew_on_suit: Annotated[Floats, _one_hot_by_seat("the top card's suit when each seat last drew", SUITS)]
    last_request: Annotated[
        Floats, _one_hot_by_seat("each seat's last request, as an action", _REQUESTS, first=REQUEST_SUIT)
    ]
    suit_limits: Annotated[
        Floats,
        _by_seat(
            "each seat's limit for each suit, which is the most such cards that it can hold",
            RANKS,
            CARD_UNIT,
            SUITS,
        ),
    ]
    rank_limits: Annotated[Floats, _by_seat("each seat's limit for each rank", SUITS, SMALL_UNIT, RANKS)]
    held_back: Annotated[
        Floats,
        _by_seat("the cards that each seat has played beyond its limits, up to 4", MAX_HELD_BACK, SMALL_UNIT),
    ]


class JokerFeatures:
    """The fields with which the large layout ends."""

    top_joker: Annotated[Floats, _joker("the joker on top of the pile")]
    joker_to_name: Annotated[Floats, _joker("the joker whose card the player must now name")]
    drawn_joker: Annotated[Floats, _joker("the joker just drawn, under `first_card_saves`")]
    under_stock: Annotated[Floats, Feature("the turned-up jokers that lie under the stock", (MAX_JOKERS,))]


def _enlarged(name: str, field: Feature) -> Feature:
    if isinstance(field, _BySeat):
        field = replace(field, shape=(MAX_PLAYERS, *field.shape[1:]))
    changes: dict[str, dict[str, Any]] = {
        **{of_cards: {"shape": (MAX_CARDS,)} for of_cards in ("hand", "pile", "known_held")},
        **{count: {"most": MAX_CARDS} for count in ("stock", "cards")},
        "players": {"shape": (MAX_PLAYERS - MIN_PLAYERS + 1,)},
        "places": {"most": MAX_PLAYERS},
        "rank_limits": {"shape": (MAX_PLAYERS, JOKER_RANK + 1)},
    }
    return replace(field, **changes.get(name, {}))


FEATURES, JOKER_FEATURES = Layout.of(Features), Layout.of(JokerFeatures)
LARGE_FEATURES = Layout(
    {name: _enlarged(name, field) for name, field in FEATURES.fields.items()} | JOKER_FEATURES.fields
)
RECORD, LARGE_RECORD = FEATURES.record_dtype(), LARGE_FEATURES.record_dtype()
_SIZE, _LARGE_SIZE = FEATURES.size, LARGE_FEATURES.size


@kernel
def observe(table: Table, seat: int, row: Observations) -> None:
    known: Knowledge = local_record(KNOWLEDGE)
    know(table, seat, known)
    _write(known, row, _SIZE, as_record(row, RECORD))


@kernel
def observe_large(table: Table, seat: int, row: Observations) -> None:
    known: Knowledge = local_record(KNOWLEDGE)
    know(table, seat, known)
    _write(known, row, _LARGE_SIZE, as_record(row, LARGE_RECORD))
    _write_jokers(known, as_record(row, LARGE_RECORD))


@kernel
def _write(known: Knowledge, row: Observations, size: int, seen: Features) -> None:
    for entry in range(_CARD_SETS * len(seen.hand), size):
        row[entry] = 0
    _write_table(known, seen)
    for other in range(known.players):
        _write_seat(known, other, _slot(known, other), seen)


@kernel
def as_observed(known: Knowledge) -> None:
    """Cut knowledge down to what an observation holds of it, so that a bot moves the same from either."""
    known.known_held &= ~known.hand
    known.war = min(known.war, DECK_SIZE)
    known.steps = steps_made(known, np.float32(_steps_left(known)))
    for seat in range(known.players):
        known.waits[seat] = min(known.waits[seat], MAX_WAITS)
        cap_row(known.suit_limits, seat, RANKS)
        cap_row(known.rank_limits, seat, SUITS)


@kernel
def steps_made(known: Knowledge, steps_left: Any) -> int:
    return known.max_steps - round(np.float64(steps_left) * known.max_steps)


@kernel
def _steps_left(known: Knowledge) -> float:
    return (known.max_steps - known.steps) / known.max_steps


@kernel
def _slot(known: Knowledge, seat: int) -> int:
    """Unsigned, so that it needs no check for counting from the end when it is an index."""
    steps = (seat - known.seat) * known.direction
    return int(np.uint8(steps + known.players if steps < 0 else steps))


@kernel
def _over(count: int, unit: int) -> Any:
    return np.float32(count) / np.float32(unit)


@kernel
def _mark(field: Any, place: int, is_present: bool) -> None:
    """Fill in a blank one-hot field. It takes no branch, which the processor would often mispredict."""
    field[np.uint8(place * is_present)] = is_present


@kernel
def _write_table(known: Knowledge, seen: Features) -> None:
    spread_bits(known.hand, seen.hand)
    spread_bits(known.pile, seen.pile)
    spread_bits(known.known_held & ~known.hand, seen.known_held)
    suit, rank = suit_and_rank(known.top)
    seen.top_rank[rank] = seen.top_suit[suit] = 1
    if known.own_drawn != NONE and not is_joker(known.own_drawn):
        suit, rank = suit_and_rank(known.own_drawn)
        seen.drawn_rank[rank] = seen.drawn_suit[suit] = 1
    seen.war = min(known.war, DECK_SIZE) / CARD_UNIT
    seen.fours = known.fours / SMALL_UNIT
    _mark(seen.requested_rank, known.requested_rank - FIVE, known.requested_rank != NONE)
    _mark(seen.requested_suit, known.requested_suit, known.requested_suit != NONE)
    _mark(seen.maker, _slot(known, known.maker), known.maker != NONE)
    seen.backwards = known.backwards + REVERSED * (known.direction < 0)
    if known.king_player != NONE:
        seen.king_player[_slot(known, known.king_player)] = 1
    seen.phase[known.phase] = 1
    if known.phase != OVER:
        seen.turn[_slot(known, known.turn)] = 1
    seen.stock = (known.stock + count_bits(known.under_stock)) / STOCK_UNIT
    seen.players[known.players - MIN_PLAYERS] = 1
    seen.steps_left = _steps_left(known)


@kernel
def _write_jokers(known: Knowledge, seen: JokerFeatures) -> None:
    for joker in range(MAX_JOKERS):
        seen.top_joker[joker] = known.top_joker == DECK_SIZE + joker
        seen.joker_to_name[joker] = known.joker_to_name == DECK_SIZE + joker
        seen.drawn_joker[joker] = known.own_drawn == DECK_SIZE + joker
    spread_bits(known.under_stock >> DECK_SIZE, seen.under_stock)


@kernel
def _write_seat(known: Knowledge, seat: int, slot: int, seen: Features) -> None:
    seen.cards[slot] = _over(known.hand_sizes[seat], CARD_UNIT)
    seen.waits[slot] = _over(min(known.waits[seat], MAX_WAITS), SMALL_UNIT)
    seen.places[slot] = _over(known.places[seat], SMALL_UNIT)
    played, drew_on = np.uint8(known.last_played[seat] - NONE), np.uint8(known.drew_on[seat] - NONE)
    seen.played_rank[slot], seen.drew_on_rank[slot] = _RANK_OF[played], _RANK_OF[drew_on]
    seen.played_suit[slot, _SUIT_OF[played]] = _IS_CARD[played]
    seen.drew_on_suit[slot, _SUIT_OF[drew_on]] = _IS_CARD[drew_on]
    _mark(seen.last_request[slot], known.last_request[seat] - REQUEST_SUIT, known.last_request[seat] != NONE)
    cap_row(known.suit_limits, seat, RANKS)
    cap_row(known.rank_limits, seat, SUITS)
    scale_row(known.suit_limits, seat, CARD_UNIT, seen.suit_limits, slot)
    scale_row(known.rank_limits, seat, SMALL_UNIT, seen.rank_limits, slot)
    seen.held_back[slot] = _over(known.held_back[seat], SMALL_UNIT)
