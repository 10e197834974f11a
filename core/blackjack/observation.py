"""What the blackjack player sees, as features or as a tuple."""

from typing import Annotated

from cardpit.core.blackjack.dealing import HOLE_CARD, UP_CARD, dealer_cards_seen, dealer_total_seen
from cardpit.core.blackjack.game import covers_bet, legal_moves
from cardpit.core.blackjack.hands import is_charlie, is_natural, is_pair, value_at
from cardpit.core.blackjack.rules import MAX_HANDS
from cardpit.core.blackjack.table import (
    BETTING,
    DEALER,
    DOUBLE,
    HIT,
    MAX_HAND_CARDS,
    MAX_SHOE_SIZE,
    PHASE_NAMES,
    SPLIT,
    SURRENDER,
    TWENTY_ONE,
    VALUES,
    Knowledge,
)
from cardpit.core.contract import reads_constants
from cardpit.core.engine.layout import Feature, Layout
from cardpit.support.compiled.fields import scale_field
from cardpit.support.compiled.intrinsics import as_record
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import Floats, IntArray, Observations

BUST = TWENTY_ONE + 1  # stands for every total over 21
LOWEST_TOTAL, LOWEST_DEALER_TOTAL = 4, 2
HIGHEST_TOTAL = 31
CHARLIE = 1  # in the place of a finished split hand's total
_LARGEST_CHARLIE = 7
CARD_UNIT = 4  # keeps a hand's counts of cards small beside the one-hot fields
_PHASES = ", ".join(f"{number} {name}" for number, name in enumerate(PHASE_NAMES))


class Features:
    phase: Annotated[Floats, Feature(_PHASES, (len(PHASE_NAMES),), one_hot_from=0)]
    total: Annotated[
        Floats,
        Feature("the hand's total, or 22 for a bust", (BUST - LOWEST_TOTAL + 1,), one_hot_from=LOWEST_TOTAL),
    ]
    soft: Annotated[float, Feature("whether the hand is soft")]
    natural: Annotated[float, Feature("whether the hand is a natural")]
    cards: Annotated[
        Floats,
        Feature("the hand's count of each card value, ace first", (VALUES,), MAX_HAND_CARDS, CARD_UNIT),
    ]
    moves: Annotated[Floats, Feature("whether hit, double, split and surrender are legal", (SURRENDER,))]
    stake: Annotated[float, Feature("the hand's stake, in opening bets", most=2, unit=2)]
    splits: Annotated[float, Feature("the splits made in this round", most=MAX_HANDS - 1, unit=MAX_HANDS)]
    hands_waiting: Annotated[
        float, Feature("the split hands still to be played", most=MAX_HANDS - 1, unit=MAX_HANDS)
    ]
    split_value: Annotated[
        float, Feature("the card value that was split (ace is 1), or 0", most=VALUES, unit=VALUES)
    ]
    finished_totals: Annotated[
        Floats,
        Feature("the totals of finished split hands, or 1 for a Charlie", (MAX_HANDS - 1,), BUST, BUST),
    ]
    finished_stakes: Annotated[Floats, Feature("the stakes of finished split hands", (MAX_HANDS - 1,), 2, 2)]
    dealer_total: Annotated[
        Floats,
        Feature(
            "the total of the dealer's visible cards, or 22 for a bust",
            (BUST - LOWEST_DEALER_TOTAL + 1,),
            one_hot_from=LOWEST_DEALER_TOTAL,
        ),
    ]
    dealer_soft: Annotated[float, Feature("whether the dealer's total is soft")]
    dealer_cards: Annotated[
        Floats, Feature("the dealer's visible count of each card value", (VALUES,), MAX_HAND_CARDS)
    ]
    insured: Annotated[float, Feature("whether insurance was taken")]
    unseen: Annotated[
        Floats,
        Feature("the count of each value in the shoe and the hole card", (VALUES,), share_of="unseen_count"),
    ]
    unseen_count: Annotated[
        float, Feature("how many cards are unseen", most=MAX_SHOE_SIZE, unit=MAX_SHOE_SIZE)
    ]
    # A setup with betting gives these three their units and bounds.
    chips: Annotated[float, Feature("the chips held or staked, divided by the starting chips", whole=False)]
    bet: Annotated[float, Feature("the opening bet, divided by `max_bet`")]
    rounds_left: Annotated[float, Feature("the rounds left in the session, divided by `max_rounds`")]


FEATURES = Layout.of(Features)
_FEATURES_RECORD, _FEATURE_COUNT = FEATURES.record_dtype(), FEATURES.size

# Every tuple has the first three entries; a setup picks those of the rest that its rules need.
TUPLE = Layout(
    {
        "total": Feature("the hand's total", most=HIGHEST_TOTAL),
        "up_card": Feature("the dealer's up card, with 1 for an ace", most=VALUES),
        "soft": Feature("whether the hand is soft"),
        "hole_card": Feature("the dealer's second card (with `dealer_cards_shown=2`)", most=VALUES),
        "phase": Feature(
            "the phase, as in the features (with `peek`, an insurance step or betting)",
            most=len(PHASE_NAMES) - 1,
        ),
        "can_hit": Feature("whether hitting is legal (with `resplit_aces` but not `hit_split_aces`)"),
        "can_double": Feature("whether doubling is legal (with doubling)"),
        "can_split": Feature("whether splitting is legal (with splitting)"),
        "can_surrender": Feature("whether surrender is legal (with either surrender)"),
        "splits": Feature("the splits made in this round (with splitting)", most=MAX_HANDS - 1),
        "insured": Feature("whether insurance was taken (with `insurance`)"),
        "bet": Feature("the number of the bet placed, from 1, or 0 before the bet (with betting)"),
        "bets_covered": Feature("how many bet sizes the chips cover (with betting)"),
        "card_count": Feature("the hand's number of cards (with `charlie`)", most=_LARGEST_CHARLIE),
        "pair": Feature("whether the hand is a pair (with `early_surrender` and splitting)"),
    }
)
BASE_ENTRIES = 3
_BASE_ENTRY_SET = (1 << BASE_ENTRIES) - 1


@kernel
def write_features(table: Knowledge, seat: int, row: Observations) -> None:
    moves = legal_moves(table)
    for entry in range(_FEATURE_COUNT):
        row[entry] = 0
    seen: Features = as_record(row, _FEATURES_RECORD)
    seen.phase[table.phase] = 1
    scale_field(table.unseen, 1 / max(table.unseen_count, 1), seen.unseen)
    seen.unseen_count = table.unseen_count / MAX_SHOE_SIZE
    if table.betting:
        seen.chips = table.purse / table.chip_parts / table.starting_chips
        seen.rounds_left = (table.max_rounds - table.rounds) / table.max_rounds
        if table.phase == BETTING:
            return
        seen.bet = table.bet / table.max_bet

    hand = table.hand
    seen.total[min(table.totals[hand], BUST) - LOWEST_TOTAL] = 1
    seen.soft = table.soft[hand]
    seen.natural = is_natural(table, hand)
    for position in range(table.card_counts[hand]):
        seen.cards[value_at(table, hand, position) - 1] += 1 / CARD_UNIT
    for move in range(HIT, SURRENDER + 1):
        seen.moves[move - HIT] = (moves >> move) & 1
    seen.stake = table.stakes[hand] / 2
    seen.insured = table.insured
    if table.hands > 1:
        seen.splits = (table.hands - 1) / MAX_HANDS
        seen.hands_waiting = (table.hands - 1 - hand) / MAX_HANDS
        seen.split_value = value_at(table, hand, 0) / VALUES
        for finished in range(hand):
            total = CHARLIE if is_charlie(table, finished) else min(table.totals[finished], BUST)
            seen.finished_totals[finished] = total / BUST
            seen.finished_stakes[finished] = table.stakes[finished] / 2

    for position in range(dealer_cards_seen(table)):
        seen.dealer_cards[value_at(table, DEALER, position) - 1] += 1
    total, soft = dealer_total_seen(table)
    seen.dealer_total[min(total, BUST) - LOWEST_DEALER_TOTAL] = 1
    seen.dealer_soft = soft


@kernel
@reads_constants
def write_tuple(table: Knowledge, seat: int, bet_sizes: IntArray, row: Observations) -> None:
    dealt = table.phase != BETTING
    row[0] = min(table.totals[table.hand], HIGHEST_TOTAL) if dealt else 0
    row[1] = value_at(table, DEALER, UP_CARD) if dealt else 0
    row[2] = table.soft[table.hand] if dealt else 0
    if table.tuple_entries == _BASE_ENTRY_SET:
        return
    moves = legal_moves(table)
    bet = covered = 0
    for size in range(len(bet_sizes)):
        covered += covers_bet(table, bet_sizes[size])
        if dealt and bet_sizes[size] == table.bet:
            bet = size + 1
    extras = (  # in the order of TUPLE
        value_at(table, DEALER, HOLE_CARD) if dealt and table.hole_shown else 0,
        table.phase + 0,  # widened: a tuple that is indexed must be of one type
        (moves >> HIT) & 1,
        (moves >> DOUBLE) & 1,
        (moves >> SPLIT) & 1,
        (moves >> SURRENDER) & 1,
        table.hands - 1 if dealt else 0,
        1 if dealt and table.insured else 0,
        bet,
        covered,
        table.card_counts[table.hand] + 0 if dealt else 0,
        1 if dealt and is_pair(table, table.hand) else 0,
    )
    column = BASE_ENTRIES
    for extra in range(len(extras)):
        if (table.tuple_entries >> (BASE_ENTRIES + extra)) & 1:
            row[column] = extras[extra]
            column += 1
