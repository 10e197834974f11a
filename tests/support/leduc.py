"""Leduc poker as OpenSpiel plays it, written with the kit and what its page of the manual says.

Two players ante 1 and get a card each from two suits of J, Q, K. After a round of betting a public card is
turned up, and a second round follows. A raise is 2, and then 4, with at most two in a round.
"""

from cardpit.game import NONE, Field, Game, Ints, draw, register

FOLD, CALL, RAISE = range(3)


class Table:
    hands: Ints[2]
    stakes: Ints[2]
    board: int
    round: int
    turn: int
    raises: int
    moves_in_round: int
    folded: int


def deal(table):
    for seat in range(2):
        table.hands[seat], table.stakes[seat] = draw(table), 1
    table.board = table.folded = NONE


def mover(table):
    return NONE if table.folded != NONE or table.round == 2 else table.turn


def is_legal(table, action):
    if action == FOLD:
        return table.stakes[table.turn] < max(table.stakes)
    return action == CALL or table.raises < 2


def apply(table, action):
    seat = table.turn
    table.turn = 1 - seat
    table.moves_in_round += 1
    if action == FOLD:
        table.folded = seat
        return
    table.stakes[seat] = table.stakes[1 - seat]
    if action == RAISE:
        table.stakes[seat] += 2 * (table.round + 1)
        table.raises += 1
    elif table.moves_in_round > 1:
        table.round += 1
        table.turn = table.raises = table.moves_in_round = 0
        if table.round == 1:
            table.board = draw(table)


def strength(table, seat):
    return table.hands[seat] + 10 * (table.hands[seat] == table.board)


def payoff(table, seat):
    other = 1 - seat
    if table.folded != NONE:
        return -table.stakes[seat] if table.folded == seat else table.stakes[other]
    if strength(table, seat) == strength(table, other):
        return 0
    return table.stakes[other] if strength(table, seat) > strength(table, other) else -table.stakes[seat]


def observe(table, seat, seen):
    seen.card[table.hands[seat]] = 1
    if table.board != NONE:
        seen.board[table.board] = 1
    seen.stakes[0], seen.stakes[1] = table.stakes[seat] / 13, table.stakes[1 - seat] / 13
    seen.seat = seat


LEDUC = register(
    Game(
        name="leduc",
        players=2,
        deck=["J", "J", "Q", "Q", "K", "K"],
        actions=["fold", "call", "raise"],
        table=Table,
        observation={"card": Field(3), "board": Field(3), "stakes": Field(2), "seat": Field()},
        max_payoff=13,
        deal=deal,
        mover=mover,
        is_legal=is_legal,
        apply=apply,
        payoff=payoff,
        observe=observe,
    )
)
