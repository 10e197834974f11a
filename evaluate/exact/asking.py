"""An agent's policy at every decision of a game's tree, asked for in batches."""

import numpy as np

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.decisions import Decisions, DecisionsAtTables
from cardpit.agents.storage.tabular import TabularAgent
from cardpit.core.cards import NONE
from cardpit.core.engine import steps
from cardpit.core.engine.history import MOVE_ENTRIES
from cardpit.core.engine.information import InformationForm
from cardpit.core.engine.table_batch import TableBatch
from cardpit.evaluate.questions import questioned
from cardpit.solver.tree.best_response import Profile
from cardpit.solver.tree.game_tree import GameTree
from cardpit.support.records import FloatArray, IntArray, Observations, Tables

_REFUSAL = (
    "This policy has no exact exploitability: {}. In the place of a memory, observation='information_state' "
    "shows it all that it has seen. cardpit.train.exploit gives a learned bound for any policy."
)
_BATCH = 2048  # decisions; few enough for their arrays to stay in the processor's cache


def profile_of(agent: BatchAgent, tree: GameTree) -> tuple[Profile, float]:
    """And the mean probability of an illegal action, over the different decisions that it was asked about.

    Raises `CannotReproduce` for an agent whose answers are not fixed by what it is shown.
    """
    illegal: list[FloatArray] = [np.zeros(0)]
    with questioned(agent, _REFUSAL) as asked:
        first, second = (np.append(1.0, _policy(asked, tree, seat, illegal)) for seat in range(2))
    shares = np.concatenate(illegal)
    return (first, second), float(shares.sum() / max(len(shares), 1))


def information_rows(tree: GameTree, seat: int, decisions: Tables) -> Observations:
    """The seat's information states at these of its decisions, as its observation would show them."""
    form = tree.setup.form
    assert isinstance(form, InformationForm)
    rows, at = np.zeros((len(decisions), form.size), np.float32), form.layout.slices
    rows[:, : form.features.size] = _features(tree, seat, decisions["node"])
    rows[:, -1] = seat
    row, step, states = _past(tree, seat, decisions)
    nodes, places = np.unique(states["node"], return_inverse=True)
    entries = list(form.recollection.entries)
    columns = at["seen_then"].start + step[:, None] * len(entries) + np.arange(len(entries))
    rows[row[:, None], columns] = _features(tree, seat, nodes)[:, entries][places]
    row, step, states = row[step > 0], step[step > 0] - 1, states[step > 0]
    rows[row, at["moves_made"].start + step] = states["action"] + 1
    rows[row, at["made_by"].start + step] = states["by_other"]
    return rows


def _policy(agent: BatchAgent, tree: GameTree, seat: int, illegal: list[FloatArray]) -> FloatArray:
    own, form = tree.form.seats[seat], agent.setup.form
    decisions, counts = own.decisions, own.decisions["count"]
    if isinstance(agent, TabularAgent):
        return agent.by_key(own.states["key"][decisions["state"]], counts)
    if form.moves or isinstance(form, InformationForm):
        return _answers(agent, tree, seat, decisions, illegal)
    # Its move depends on the position alone, and many information states share each.
    representative = np.full(len(tree.graph.nodes), NONE, np.int32)
    representative[decisions["node"]] = np.arange(len(decisions))
    asked = decisions[representative[representative != NONE]]
    firsts = np.zeros(len(representative), np.int64)
    firsts[asked["node"]] = asked["count"].cumsum() - asked["count"]
    starts = firsts[decisions["node"]] - (decisions["first"] - 1)
    return np.asarray(
        _answers(agent, tree, seat, asked, illegal)[starts.repeat(counts) + np.arange(own.sequences - 1)]
    )


def _answers(
    agent: BatchAgent, tree: GameTree, seat: int, decisions: Tables, illegal: list[FloatArray]
) -> FloatArray:
    """The probabilities of the legal actions at each decision, in turn. The rest goes to `illegal`."""
    setup, batch, answers = agent.setup, TableBatch(tree.setup, tree.graph.tables), [np.zeros(0)]
    for start in range(0, len(decisions), _BATCH):
        part = decisions[start : start + _BATCH]
        nodes = part["node"].astype(np.int64)
        asked: Decisions = DecisionsAtTables(setup, batch, nodes)
        if isinstance(setup.form, InformationForm):
            asked = Decisions(setup, information_rows(tree, seat, part), asked.masks)
        elif setup.form.moves:
            rows = np.hstack([_features(tree, seat, nodes), _last_moves(tree, seat, part, setup.form.moves)])
            asked = Decisions(setup, rows, asked.masks)
        probabilities, legal = agent._probabilities(asked), asked.masks.view(np.bool_)
        answer, counts = probabilities[legal], part["count"]
        illegal.append(np.maximum(1 - np.add.reduceat(answer, counts.cumsum() - counts), 0).round(9))
        if illegal[-1].any():
            probabilities[np.arange(len(nodes)), batch.fallbacks(nodes)] += illegal[-1]
            answer = probabilities[legal]
        answers.append(answer)
    return np.concatenate(answers)


def _features(tree: GameTree, seat: int, nodes: IntArray) -> Observations:
    batch = TableBatch(tree.setup, tree.graph.tables)
    return batch.observe_seats(
        nodes.astype(np.int64), np.full(len(nodes), seat), tree.setup.form.without_history()
    )


def _past(tree: GameTree, seat: int, decisions: Tables) -> tuple[IntArray, IntArray, Tables]:
    """For each information state on the way to each decision: the decision's row, the step, the state."""
    states, lengths = tree.form.seats[seat].states, tree.graph.tables["moves_listed"][decisions["node"]]
    rows, numbers = np.arange(len(decisions)), decisions["state"]
    found: list[tuple[IntArray, IntArray, Tables]] = []
    while len(rows):
        found.append((rows, lengths[rows].astype(np.int64) - len(found), here := states[numbers]))
        rows, numbers = rows[here["parent"] > 0], here["parent"][here["parent"] > 0]
    row, step, state = map(np.concatenate, zip(*found, strict=True))
    return row, step, state


def _last_moves(tree: GameTree, seat: int, decisions: Tables, length: int) -> Observations:
    """As `history=length` shows them."""
    row, step, states = _past(tree, seat, decisions)
    place = length - 1 - (tree.graph.tables["moves_listed"][decisions["node"]][row] - step)
    row, place, states = (each[(step > 0) & (place >= 0)] for each in (row, place, states))
    taken, nodes = np.empty(len(states), np.int64), states["node"].astype(np.int64)
    tree.setup.compiled(steps.list_cards_taken)(tree.graph.tables, nodes, taken)
    moves = np.full((len(decisions), length, MOVE_ENTRIES), NONE, np.float32)
    moves[row, place] = np.stack([states["by_other"], states["action"], taken], axis=1)
    return moves.reshape(len(decisions), -1)
