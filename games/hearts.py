"""Hearts for four players, by OpenSpiel's default rules. A game is one deal."""

from pathlib import Path
from typing import Any

from cardpit.game import (
    NONE,
    Cards,
    Field,
    Game,
    Ints,
    cards_in,
    compiled_bot,
    count_cards,
    draw,
    highest_card,
    holds,
    just,
    lowest_card,
    mark,
    marked,
    register,
    set_of,
)

RULES = [
    "Four players get 13 cards each. Aces are high, and there are no trumps.",
    "First each passes three cards face down: to the left, across or to the right. "
    "The direction is drawn at random, and in one deal of four nobody passes.",
    "Whoever holds the 2C leads it. The others must follow suit if they can.",
    "The highest card of the suit that was led takes the trick, and its player leads the next.",
    "No heart and no QS may be played to the first trick, unless a player holds nothing else.",
    "No heart may be led until a heart or the QS has been played, unless the leader holds nothing else.",
    "Each heart that a player takes counts 1 point against them, and the QS counts 13.",
    "A player who takes all 26 points shoots the moon: they get none, and each of the others gets 26.",
    "A player's result is 26 minus their points, so the highest result is the best.",
]

DECK = [rank + suit for suit in "CDHS" for rank in [*map(str, range(2, 11)), *"JQKA"]]
SUITS = CLUBS, DIAMONDS, HEARTS, SPADES = tuple(set_of(range(first, first + 13)) for first in (0, 13, 26, 39))
TWO_OF_CLUBS, QUEEN = just(DECK.index("2C")), just(DECK.index("QS"))
PENALTY_CARDS, ALL_POINTS = HEARTS | QUEEN, 26
NO_PASS, DIRECTIONS = 0, ("nowhere", "to the left", "across", "to the right")  # by how many seats cards move


class Table:
    hands: Cards[4]
    direction: int
    is_passing: bool
    passed: Cards[4]  # by each seat
    turn: int
    leader: int  # of this trick
    trick: Cards
    led: Cards  # the whole suit that was led to this trick
    best: int  # the card that takes this trick so far
    taker: int  # the seat that played that card
    played: Cards  # to any trick, this one included
    voids: Cards[4]  # the whole suits that each seat has failed to follow
    taken: Cards[4]
    latest: Ints[4]  # each seat's latest card
    last_trick: Ints[4]  # each seat's card in it


# The rules


def deal(table: Any) -> None:
    for number in range(13):
        for seat in range(4):
            card = draw(table)
            if (seat, number) == (0, 3):
                # How many of the three earlier cards are lower is a fair draw, whatever the hands are.
                table.direction = count_cards(table.hands[seat] & ~higher_than(card))
            table.hands[seat] |= just(card)
    table.is_passing = table.direction != NO_PASS
    if not table.is_passing:
        begin_play(table)


def mover(table: Any) -> int:
    return table.turn if table.hands[table.turn] else NONE


def legal_actions(table: Any) -> int:
    hand = table.hands[table.turn]
    if table.is_passing:
        return hand
    if not table.played:
        return TWO_OF_CLUBS
    if not table.trick:
        return hand if are_hearts_broken(table) else (hand & ~HEARTS or hand)
    if is_first_trick(table):
        return hand & table.led or hand & ~PENALTY_CARDS or hand
    return hand & table.led or hand


def is_secret(table: Any, card: int) -> bool:
    return table.is_passing


def apply(table: Any, card: int) -> None:
    table.hands[table.turn] &= ~just(card)
    if table.is_passing:
        pass_card(table, card)
    else:
        play_card(table, card)


def pass_card(table: Any, card: int) -> None:
    table.passed[table.turn] |= just(card)
    if count_cards(table.passed[table.turn]) == 3:
        table.turn += 1
    if table.turn == 4:
        for seat in range(4):
            table.hands[(seat + table.direction) % 4] |= table.passed[seat]
        begin_play(table)


def begin_play(table: Any) -> None:
    table.is_passing = False
    for seat in range(4):
        if table.hands[seat] & TWO_OF_CLUBS:
            table.turn = table.leader = seat


def play_card(table: Any, card: int) -> None:
    seat = table.turn
    if not table.trick:
        table.led, table.best = suit_of(card), NONE
    if not holds(table.led, card):
        table.voids[seat] |= table.led
    elif card > table.best:
        table.best, table.taker = card, seat
    table.trick |= just(card)
    table.played |= just(card)
    table.latest[seat] = card
    table.turn = (seat + 1) % 4
    if table.turn == table.leader:
        table.taken[table.taker] |= table.trick
        table.turn = table.leader = table.taker
        table.trick = table.led = 0
        for each in range(4):
            table.last_trick[each] = table.latest[each]


def payoff(table: Any, seat: int) -> int:
    for shooter in range(4):
        if points_in(table.taken[shooter]) == ALL_POINTS:
            return ALL_POINTS if seat == shooter else 0
    return ALL_POINTS - points_in(table.taken[seat])


def points_in(cards: int) -> int:
    return count_cards(cards & HEARTS) + 13 * count_cards(cards & QUEEN)


def are_hearts_broken(table: Any) -> bool:
    return table.played & PENALTY_CARDS != 0


def is_first_trick(table: Any) -> bool:
    return count_cards(table.played) < 4


def suit_of(card: int) -> int:
    """All the cards of this card's suit."""
    return SUITS[card // 13]


def higher_than(card: int) -> int:
    """All the cards with a higher number. Within a suit, those are the higher ranks."""
    return ~(2 * just(card) - 1)


# What a seat sees

OBSERVATION = {
    "hand": Field(52),
    "winners": Field(52),  # the cards in hand that beat this trick so far
    "trick": Field(52),
    "played": Field(52),  # to any trick, this one included
    "passed": Field(52),  # by this seat
    "is_passing": Field(),
    "direction": Field(4),
    "led": Field(4),  # the suit
    "place": Field(4),  # how many cards this trick has
    "trick_points": Field(),  # as a share of 26
    "hearts_broken": Field(),
    # These count the seats from the observer, in the order of play.
    "taker": Field(4),  # of this trick so far
    "points": Field(4),  # as a share of 26
    "voids": Field((4, 4)),  # the suits that each seat has failed to follow
}


def observe(table: Any, seat: int, seen: Any) -> None:
    mark(seen.hand, table.hands[seat])
    mark(seen.trick, table.trick)
    mark(seen.played, table.played)
    mark(seen.passed, table.passed[seat])
    seen.is_passing = table.is_passing
    seen.direction[table.direction] = 1
    seen.place[count_cards(table.trick)] = 1
    seen.hearts_broken = are_hearts_broken(table)
    if table.trick:
        mark(seen.winners, table.hands[seat] & table.led & higher_than(table.best))
        seen.led[table.best // 13] = 1
        seen.taker[(table.taker - seat) % 4] = 1
        seen.trick_points = points_in(table.trick) / ALL_POINTS
    for place in range(4):
        other = (seat + place) % 4
        seen.points[place] = points_in(table.taken[other]) / ALL_POINTS
        for suit in range(4):
            seen.voids[place, suit] = table.voids[other] & SUITS[suit] != 0


def text(table: Any, seat: int) -> str:
    if table.is_passing:
        receiver, passed = f"player_{(seat + table.direction) % 4}", names(table.passed[seat]).split()
        lines = [f"Pass three cards {DIRECTIONS[table.direction]}, to {receiver}.", ""]
        lines.append(f"You pass: {' '.join([*passed, '__', '__', '__'][:3])}")
    else:
        lines = [headline(table), "", f"{'':14}Points   Last trick   This trick"]
        lines += [seat_line(table, (seat + place) % 4, place == 0) for place in range(4)]
    if not table.is_passing and table.direction != NO_PASS and table.hands[seat]:
        got = table.passed[(seat - table.direction) % 4]
        lines += ["", f"You passed {names(table.passed[seat])} and got {names(got)}."]
    if hand := table.hands[seat]:
        lines += ["", "Your hand:", "  ".join(names(hand & suit) for suit in SUITS if hand & suit)]
    return "\n".join(lines)


def headline(table: Any) -> str:
    if mover(table) != NONE:
        broken = "broken" if are_hearts_broken(table) else "not broken"
        return f"Trick {count_cards(table.played) // 4 + 1} of 13. Hearts are {broken}."
    for seat in range(4):
        if points_in(table.taken[seat]) == ALL_POINTS:
            return f"player_{seat} has shot the moon."
    return "Each player scores 26 minus their points."


def seat_line(table: Any, seat: int, is_observer: bool) -> str:
    last = "" if is_first_trick(table) else DECK[table.last_trick[seat]]
    has_played = (seat - table.leader) % 4 < count_cards(table.trick)
    now = DECK[table.latest[seat]] if has_played else ""
    won, led = ("won" if last else "", "led" if now else "") if seat == table.leader else ("", "")
    name = "You" if is_observer else f"player_{seat}"
    return f"{name:14}{points_in(table.taken[seat]):6}   {last:>3} {won:9}{now:>3} {led}".rstrip()


def names(cards: int) -> str:
    return " ".join(DECK[card] for card in cards_in(cards))


# The bot `heuristic`

HIGH_SPADES = set_of(range(DECK.index("QS"), 52))


def heuristic(seen: Any, mask: Any) -> int:
    """Leads low, ducks as high as it can, and sheds dangerous cards, but never tries to shoot the moon."""
    legal, hand = marked(mask), marked(seen.hand)
    out = ~(hand | marked(seen.played))  # the cards that the others hold
    if not (seen.is_passing or marked(seen.trick)):
        return safest_lead(legal, hand, out)
    if seen.is_passing or not legal & suit_of(13 * lowest_card(marked(seen.led))):
        return most_dangerous(legal, hand, out)
    losers, is_last = legal & ~marked(seen.winners), seen.place[3] == 1
    harmless = legal & ~QUEEN or legal
    if losers & QUEEN:
        return lowest_card(QUEEN)
    is_first = count_cards(hand) == 13
    if is_first or (is_last and not seen.trick_points and not legal & HEARTS):
        return highest_card(harmless)  # the trick costs nothing, so a high card goes cheaply
    if losers:
        return highest_card(losers)
    if is_last:
        return highest_card(harmless)
    if legal & SPADES and out & QUEEN:
        return highest_card(legal & ~HIGH_SPADES or legal)
    return lowest_card(harmless)


def safest_lead(legal: int, hand: int, out: int) -> int:
    """The card that is most likely to be beaten. Low spades drive out the queen."""
    best, least = NONE, 1000.0
    for card in cards_in(legal):
        rivals = out & suit_of(card)
        risk = (count_cards(rivals & ~higher_than(card)) + 1) / (count_cards(rivals) + 1)
        if holds(HIGH_SPADES, card) and (hand | out) & QUEEN:
            risk += 1
        elif holds(SPADES, card) and (hand | out) & QUEEN:
            risk += 0.3 if hand & HIGH_SPADES else -0.5
        if risk < least:
            best, least = card, risk
    return best


def most_dangerous(legal: int, hand: int, out: int) -> int:
    """The queen and the spades above her, and then the highest card with the fewest low ones to guard it."""
    if legal & QUEEN:
        return lowest_card(QUEEN)
    if legal & HIGH_SPADES and out & QUEEN:
        return highest_card(legal)
    worst, most = NONE, -1000
    for card in cards_in(legal):
        lower = suit_of(card) & ~higher_than(card)
        danger = count_cards(out & lower) - count_cards(hand & lower) + 2 * holds(HEARTS, card)
        if holds(SPADES, card) and (hand | out) & QUEEN:
            danger -= 13  # low spades guard against the queen
        if danger > most:
            worst, most = card, danger
    return worst


# The recipe hearts-champion made this agent file. In a copy of the game, remove it from the bots below.
CHAMPION = Path(__file__).parent.parent / "agents/bundled/hearts-champion-v0.safetensors"

HEARTS_GAME = register(
    Game(
        name="hearts",
        players=4,
        deck=DECK,
        actions=DECK,
        table=Table,
        observation=OBSERVATION,
        max_payoff=ALL_POINTS,
        zero_sum=False,
        max_steps=12 + 52,
        deal=deal,
        mover=mover,
        legal_actions=legal_actions,
        is_secret=is_secret,
        apply=apply,
        payoff=payoff,
        observe=observe,
        text=text,
        rules_text=RULES,
        bots={"heuristic": compiled_bot(heuristic), "champion": CHAMPION, "champion-v0": CHAMPION},
        play_opponent="champion",
    )
)
