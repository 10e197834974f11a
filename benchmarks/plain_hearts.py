"""Hearts without passing, as a user might first write it: hands are lists, and each card is asked about.

It uses nothing that the last release lacks. Importing this file registers "plain-hearts".
"""

from cardpit.game import NONE, Field, Game, Ints, draw, register

DECK = [rank + suit for suit in "CDHS" for rank in "23456789TJQKA"]
HEARTS, TWO_OF_CLUBS, QUEEN = 2, DECK.index("2C"), DECK.index("QS")


class Table:
    hands: Ints[4, 13]
    trick: Ints[4]  # in the order of play
    played: Ints[52]
    points: Ints[4]
    leader: int
    hearts_broken: bool


def points_of(card):
    return 13 if card == QUEEN else int(card // 13 == HEARTS)


def deal(table):
    for seat in range(4):
        for place in range(13):
            table.hands[seat, place] = draw(table)
            if table.hands[seat, place] == TWO_OF_CLUBS:
                table.leader = seat


def mover(table):
    return NONE if table.steps == 52 else (table.leader + table.steps) % 4


def is_legal(table, action):
    seat, led = mover(table), table.trick[0] // 13
    holds, can_follow, has_only_hearts, has_only_points = False, False, True, True
    for place in range(13):
        card = table.hands[seat, place]
        if card != NONE:
            holds = holds or card == action
            can_follow = can_follow or card // 13 == led
            has_only_hearts = has_only_hearts and card // 13 == HEARTS
            has_only_points = has_only_points and points_of(card) > 0
    if not holds:
        return False
    if table.steps == 0:
        return action == TWO_OF_CLUBS
    if table.steps % 4 == 0:
        return action // 13 != HEARTS or table.hearts_broken or has_only_hearts
    if can_follow:
        return action // 13 == led
    return table.steps > 3 or points_of(action) == 0 or has_only_points


def apply(table, action):
    seat = mover(table)
    for place in range(13):
        if table.hands[seat, place] == action:
            table.hands[seat, place] = NONE
    table.trick[table.steps % 4], table.played[action] = action, 1
    table.hearts_broken = table.hearts_broken or points_of(action) > 0
    if table.steps % 4 == 3:
        best, points = 0, 0
        for place in range(4):
            points += points_of(table.trick[place])
            if table.trick[place] // 13 == table.trick[0] // 13 and table.trick[place] > table.trick[best]:
                best = place
        table.leader = (table.leader + best) % 4
        table.points[table.leader] += points


def payoff(table, seat):
    for shooter in range(4):
        if table.points[shooter] == 26:
            return 26 if seat == shooter else 0
    return 26 - table.points[seat]


def observe(table, seat, seen):
    for place in range(13):
        if table.hands[seat, place] != NONE:
            seen.hand[table.hands[seat, place]] = 1
    for card in range(52):
        seen.played[card] = table.played[card]
    for place in range(table.steps % 4):
        seen.trick[place, table.trick[place]] = 1
    for place in range(4):
        seen.points[place] = table.points[(seat + place) % 4] / 26
    seen.hearts_broken = table.hearts_broken


register(
    Game(
        name="plain-hearts",
        players=4,
        deck=DECK,
        actions=DECK,
        table=Table,
        observation={
            "hand": Field(52),
            "played": Field(52),
            "trick": Field((3, 52)),
            "points": Field(4),
            "hearts_broken": Field(),
        },
        max_payoff=26,
        zero_sum=False,
        max_steps=52,
        deal=deal,
        mover=mover,
        is_legal=is_legal,
        apply=apply,
        payoff=payoff,
        observe=observe,
    )
)
