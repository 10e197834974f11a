"""The course of a blackjack round: which moves are legal, and what each one does."""

from cardpit.core.blackjack.dealing import (
    UP_CARD,
    add_card,
    clear_hand,
    count_unseen,
    deal_face_up,
    next_card,
    open_hand,
    reshuffle,
    reshuffle_is_due,
    show_hole_card,
)
from cardpit.core.blackjack.hands import (
    dealer_draws,
    hand_winnings,
    insurance_payout,
    is_charlie,
    is_natural,
    is_pair,
    value_at,
)
from cardpit.core.blackjack.rules import MAX_HANDS
from cardpit.core.blackjack.table import (
    ACE_VALUE,
    BETTING,
    DEALER,
    DECIDED,
    DOUBLE,
    FULLEST_PURSE,
    HIT,
    INSURE,
    INSURING,
    NATURAL_PLAIN,
    OVER,
    PLAYING,
    SPLIT,
    STAND,
    SURRENDER,
    TEN_VALUE,
    TWENTY_ONE,
    Knowledge,
    Table,
)
from cardpit.support.compiled.jit import kernel


@kernel
def covers_bet(table: Knowledge, chips: int) -> bool:
    return chips * table.chip_parts <= table.purse


@kernel
def is_broke(table: Knowledge) -> bool:
    return table.betting and not covers_bet(table, table.smallest_bet)


@kernel
def can_add(table: Knowledge, half_bets: int) -> bool:
    """Whether the player's chips cover this much on top of what is staked."""
    if not table.betting:
        return True
    half_bets += table.insured
    for hand in range(MAX_HANDS):  # a fixed count, so that the loop is unrolled
        half_bets += 2 * table.stakes[hand] * (hand < table.hands)
    return half_bets * table.bet * (table.chip_parts // 2) <= table.purse


@kernel
def may_draw(table: Knowledge, hand: int) -> bool:
    return (table.totals[hand] + table.stands_at_21 <= TWENTY_ONE) & (
        table.card_counts[hand] < table.most_cards
    )


@kernel
def surrenders_early(table: Knowledge, up_card: int) -> bool:
    return up_card >= table.surrenders_early_from


@kernel
def surrenders_before_play(table: Knowledge, up_card: int) -> bool:
    """Early surrender is a step of its own against an ace, and against a ten that the dealer peeks under."""
    return surrenders_early(table, up_card) and (
        up_card == ACE_VALUE or (up_card == TEN_VALUE and table.peek)
    )


@kernel
def surrenders_early_in_play(table: Knowledge, up_card: int) -> bool:
    return surrenders_early(table, up_card) and not surrenders_before_play(table, up_card)


@kernel
def opening_moves(table: Knowledge) -> int:
    """The set of moves in the insurance step, where to stand is to play on. With no other it is skipped."""
    up_card = value_at(table, DEALER, UP_CARD)
    insures = table.insurance and up_card == ACE_VALUE and can_add(table, 1)
    surrenders = surrenders_before_play(table, up_card) and table.totals[0] < TWENTY_ONE
    return 1 << STAND | insures << INSURE | surrenders << SURRENDER


@kernel
def hand_moves(table: Knowledge) -> int:
    """The set of moves open to the hand being played, a bit for each."""
    hand = table.hand
    if table.moves <= DOUBLE or table.card_counts[hand] > 2:
        return 1 << STAND | may_draw(table, hand) << HIT
    moves = 1 << STAND
    was_split = table.hands > 1
    split_ace = was_split and value_at(table, hand, 0) == ACE_VALUE
    plays_on = table.hit_split_aces or not split_ace
    if table.totals[hand] >= TWENTY_ONE:
        return moves | (plays_on and may_draw(table, hand)) << HIT
    if plays_on:
        moves |= 1 << HIT
        doubles = (
            table.double_soft if table.soft[hand] else (table.double_totals >> table.totals[hand]) & 1 != 0
        )
        if doubles and (table.double_after_split or not was_split) and can_add(table, 2):
            moves |= 1 << DOUBLE
    splits = table.hands < table.max_hands and is_pair(table, hand)
    if splits and (table.resplit_aces or not split_ace) and can_add(table, 2):
        moves |= 1 << SPLIT
    if not was_split and (
        table.late_surrender or surrenders_early_in_play(table, value_at(table, DEALER, UP_CARD))
    ):
        moves |= 1 << SURRENDER
    return moves


@kernel
def legal_moves(table: Knowledge) -> int:
    """The set of legal moves. Bets are not moves: see `covers_bet`."""
    if table.phase == PLAYING:
        return hand_moves(table)
    if table.phase == INSURING:
        return opening_moves(table)
    return 0 if table.phase == BETTING else 1 << STAND


@kernel
def begin_episode(table: Table) -> None:
    """Begin a sitting or, without betting, a round. The cards of an unfinished round go face up."""
    if table.phase != BETTING and table.phase != OVER:
        show_hole_card(table)
    if reshuffle_is_due(table):
        reshuffle(table)
    table.winnings = 0
    if table.betting:
        table.purse = table.starting_chips * table.chip_parts
        table.rounds = 0
        table.hands = 0
        table.phase = BETTING
    else:
        deal_round(table, 1)


@kernel
def clear_round(table: Table, bet: int) -> None:
    table.bet = bet
    table.hand = 0
    table.hands = 1
    table.stakes[0] = 1
    table.insured = False
    table.surrendered = False
    table.hole_shown = False
    table.round_start = table.dealt


@kernel
def deal_round(table: Table, bet: int) -> None:
    clear_round(table, bet)
    first, up_card, second, hole_card = next_card(table), next_card(table), next_card(table), next_card(table)
    open_hand(table, 0, first, second)
    open_hand(table, DEALER, up_card, hole_card)
    for card in (first, up_card, second):
        count_unseen(table, card, -1)
    if table.dealer_cards_shown == 2:
        show_hole_card(table)
    table.phase = INSURING if opening_moves(table) != 1 << STAND else phase_after_peek(table)


@kernel
def phase_after_peek(table: Table) -> int:
    if table.peek and is_natural(table, DEALER):
        show_hole_card(table)
        return DECIDED
    return PLAYING if may_draw(table, 0) else DECIDED


@kernel
def make_move(table: Table, move: int) -> bool:
    """Make a legal move. True if that settled the round, whose result is then in `winnings`."""
    if table.phase == INSURING:
        table.insured = move == INSURE
        table.surrendered = table.surrendered_early = move == SURRENDER
        table.phase = DECIDED if table.surrendered else phase_after_peek(table)
        goes_on = table.phase == PLAYING
    else:
        goes_on = play_hand(table, move) or next_hand(table)
    if not goes_on:
        settle(table)
    return not goes_on


@kernel
def play_hand(table: Table, move: int) -> bool:
    """Apply a move to the hand being played. True if the hand has another decision to make."""
    if move == STAND:
        return False
    if move == SURRENDER:
        table.surrendered = True
        table.surrendered_early = surrenders_early_in_play(table, value_at(table, DEALER, UP_CARD))
        return False
    if move == SPLIT:
        split_hand(table)
    deal_face_up(table, table.hand)
    if move == DOUBLE:
        table.stakes[table.hand] = 2
        return False
    return hand_moves(table) != 1 << STAND


@kernel
def split_hand(table: Table) -> None:
    """Move the pair's second card to a new hand, which is played next."""
    for hand in range(table.hands, table.hand - 1, -1):
        if hand > table.hand + 1:
            card = table.hand_cards[hand - 1, 0]
        else:
            card = table.hand_cards[table.hand, hand - table.hand]
        clear_hand(table, hand)
        add_card(table, hand, card)
        table.stakes[hand] = 1
    table.hands += 1


@kernel
def next_hand(table: Table) -> bool:
    """Go on to the next split hand that has a decision to make. False if there is none."""
    while table.hand + 1 < table.hands:
        table.hand += 1
        deal_face_up(table, table.hand)
        if hand_moves(table) != 1 << STAND:
            return True
    return False


@kernel
def in_contest(table: Table) -> bool:
    """Whether the dealer's total still matters to any hand."""
    if table.surrendered or (table.natural != NATURAL_PLAIN and is_natural(table, table.hand)):
        return False
    for hand in range(table.hands):
        if table.totals[hand] <= TWENTY_ONE and not is_charlie(table, hand):
            return True
    return False


@kernel
def settle(table: Table) -> None:
    show_hole_card(table)
    if in_contest(table):
        while dealer_draws(table, table.totals[DEALER], table.soft[DEALER] != 0):
            deal_face_up(table, DEALER)
    table.winnings = table.bet * insurance_payout(table, is_natural(table, DEALER)) if table.insured else 0
    for hand in range(table.hands):
        table.winnings += hand_winnings(table, hand)
    table.phase = OVER
    if table.betting:
        table.purse += table.winnings
        table.rounds += 1
        if table.rounds < table.max_rounds and not is_broke(table) and table.purse < FULLEST_PURSE:
            table.phase = BETTING
            if reshuffle_is_due(table):  # before the bet, so that the bet sees the shoe it is for
                reshuffle(table)
