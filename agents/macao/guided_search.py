"""Search guided by a scorer: play its likeliest moves out, and overrule it where another does better.

The moves race on the same deals of the hidden cards, and one drops out once it trails the leader.
In a rollout the scorer plays its own seat and the heuristic plays the others.
"""

import numpy as np

from cardpit.agents.batch_agent import DeterministicAgent
from cardpit.agents.decisions import Decisions
from cardpit.agents.macao.heuristic import HeuristicAgent
from cardpit.agents.macao.positions import positions_of
from cardpit.agents.macao.scorer import SAMPLES, ScorerAgent
from cardpit.agents.macao.search import MAX_ROLLOUTS, ROLLOUT_STEPS
from cardpit.agents.players import seated
from cardpit.core.cards import DECK_SIZE
from cardpit.core.engine.rollouts import played_out, worlds
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.rng import table_keys
from cardpit.support.errors import whole_number
from cardpit.support.records import BoolArray, FloatArray, IntArray, Tables

DEFAULT_DEALS = 2048
_CANDIDATES, _LEAST_PRIOR = 4, 0.0005  # the moves that race: the likeliest, if they are this likely
_PRIOR_WEIGHT = 0.004  # the reward that a move gives up for being e times less likely
_PATIENCE = 0.75  # the standard errors by which a move may trail
_DEALS_A_LAP, _POSITIONS_AT_ONCE = 128, 16
_UNFINISHED = -1  # no better than a lost game, so that stalling is no way out
_STEP_BITS = 32


class GuidedSearchAgent(DeterministicAgent):
    """Its move follows from the seed, which is 0 unless one is given, and the position."""

    def __init__(self, scorer: ScorerAgent, deals: int = DEFAULT_DEALS) -> None:
        super().__init__(scorer.setup)
        self.deals = whole_number("the search's deals", deals, 1, MAX_ROLLOUTS)
        self._prior = ScorerAgent(scorer.setup, scorer.weights, frozenset([SAMPLES]))
        self._players = [
            seated(scorer),
            *[seated(HeuristicAgent(scorer.setup))] * (scorer.setup.num_players - 1),
        ]

    def seed(self, seed: int | None) -> None:
        super().seed(seed)
        self._seed = int(seed or 0)

    def _actions(self, decisions: Decisions) -> IntArray:
        priors, (known, _) = self._prior._probabilities(decisions), positions_of(decisions)
        known["max_steps"] = np.minimum(known["max_steps"], known["steps"] + ROLLOUT_STEPS)
        moves = np.argsort(-priors, axis=1, kind="stable")[:, :_CANDIDATES]
        priors, actions = np.take_along_axis(priors, moves, axis=1), moves[:, 0].copy()
        in_doubt = np.flatnonzero(priors[:, 1] >= _LEAST_PRIOR)
        for first in range(0, len(in_doubt), _POSITIONS_AT_ONCE):
            rows = in_doubt[first : first + _POSITIONS_AT_ONCE]
            actions[rows] = moves[rows, self._race(known[rows], moves[rows], priors[rows])]
        return actions

    def _race(self, known: Tables, moves: IntArray, priors: FloatArray) -> IntArray:
        """The column of each position's winning move."""
        racing, rows = priors >= _LEAST_PRIOR, np.arange(len(known))
        handicaps = _PRIOR_WEIGHT * np.log(np.maximum(priors, _LEAST_PRIOR))
        totals, leaders = np.zeros(moves.shape), np.zeros(len(known), np.int64)
        spreads = np.zeros((*moves.shape, _CANDIDATES))  # summed squares of the differences of two moves
        for first in range(0, self.deals, _DEALS_A_LAP):
            running = racing & (racing.sum(axis=1, keepdims=True) > 1)
            if not running.any():
                break
            rewards = self._play_out(known, moves, running, first, min(_DEALS_A_LAP, self.deals - first))
            totals += (rewards + handicaps[..., None]).sum(axis=2)
            spreads += ((rewards[:, :, None] - rewards[:, None]) ** 2).sum(axis=3)
            leaders = np.where(racing, totals, -np.inf).argmax(axis=1)
            racing &= totals[rows, leaders, None] - totals < _PATIENCE * np.sqrt(spreads[rows, leaders])
            racing[rows, leaders] = True
        return leaders

    def _play_out(
        self, known: Tables, moves: IntArray, running: BoolArray, first: int, deals: int
    ) -> FloatArray:
        """The mover's rewards by position, move and deal, from deal number `first` on."""
        setup, (rows, _) = self.setup, np.nonzero(running)
        keys = np.stack([table_keys(self._seed_of(position), deals, first) for position in known])
        batch = TableBatch(setup, worlds(setup, known[rows], keys[rows], True))
        seats = known["seat"][rows].repeat(deals)
        batch.move(batch.every_table, moves[running].repeat(deals))
        results, rewards = played_out(batch, self._players, seats), np.zeros((*moves.shape, deals))
        own = np.where(results.has_result, results.rewards, _UNFINISHED)[batch.every_table, seats]
        rewards[running] = own.reshape(-1, deals)
        return rewards

    def _seed_of(self, position: np.void) -> int:
        """So that a move does not depend on what else is in the batch, and a repeated position can differ."""
        cards = int(position["hand"]) << DECK_SIZE | int(position["pile"])
        return (self._seed << 2 * DECK_SIZE | cards) << _STEP_BITS | int(position["steps"])
