"""The decisions in which an agent gives most away, in words."""

from typing import NamedTuple

import numpy as np

from cardpit.core.engine.information import InformationForm
from cardpit.core.engine.table_batch import TableBatch
from cardpit.evaluate.exact.observations import information_rows
from cardpit.solver.tree.best_response import Profile, costs_of
from cardpit.solver.tree.game_tree import GameTree
from cardpit.support.records import FloatArray

MISTAKES_LISTED = 10
_ROUNDING = 1e-12
_RARE = 0.005


class CostlyDecision(NamedTuple):
    """An information state in which another move would do better.

    In a two-player zero-sum game that is against the agent's best response. In any other game it is against
    the other seats as they play.
    """

    seat: int
    """The agent's seat."""
    situation: str
    """All that it has seen since the deal or, in a game with its own `text`, that text and the moves."""
    played: str
    """Its move, or its moves with their probabilities."""
    best: str
    """The move that does best there."""
    cost: float
    """What changing this one decision would gain a game in that seat."""


def costliest_decisions(tree: GameTree, profile: Profile, responses: Profile) -> tuple[CostlyDecision, ...]:
    others = responses if tree.form.is_two_player_zero_sum else profile
    found = [
        each
        for seat, policy in enumerate(profile)
        for each in _costliest_of(tree, seat, (*others[:seat], policy, *others[seat + 1 :]))
    ]
    return tuple(sorted(found, key=lambda each: (-each.cost, each.situation))[:MISTAKES_LISTED])


def _costliest_of(tree: GameTree, seat: int, profile: Profile) -> list[CostlyDecision]:
    form, names, found = tree.setup.form, tree.setup.action_names, []
    assert isinstance(form, InformationForm)
    costs, values = costs_of(tree.form, seat, profile)
    worst = np.flatnonzero(costs > _ROUNDING)
    if not len(worst):
        return []
    if len(worst) > MISTAKES_LISTED:
        worst = worst[np.argpartition(-costs[worst], MISTAKES_LISTED)[:MISTAKES_LISTED]]
    decisions = tree.form.seats[seat].decisions[worst]
    rows = information_rows(tree, seat, decisions["state"])
    tables, in_words = tree.graph.tables[decisions["node"]], tree.setup.part("situation")
    _, masks = TableBatch(tree.setup, tables).movers(np.arange(len(tables)))
    for at, (first, row, mask) in enumerate(zip(decisions["first"], rows, masks, strict=True)):
        moves = [names[action] for action in np.flatnonzero(mask)]
        own = slice(first, first + len(moves))
        played = _played(moves, profile[seat][own], best := int(values[own].argmax()))
        seen = form.text(row, names, only_moves=bool(in_words))
        if in_words:
            seen = " ".join([*in_words(tables[at : at + 1], seat).split(), f"({seen})"])
        found.append(CostlyDecision(seat, seen, played, moves[best], float(costs[worst[at]])))
    return found


def _played(moves: list[str], shares: FloatArray, best: int) -> str:
    """List the moves with their shares. A rare one is left out, unless it is the likeliest wrong one."""
    least = min(_RARE, np.delete(shares, best).max())
    digits = ".0f" if least == _RARE else ".5g"
    return ", ".join(
        move if share == 1 else f"{move} {100 * share:{digits}}%"
        for move, share in zip(moves, shares, strict=True)
        if share >= least
    )
