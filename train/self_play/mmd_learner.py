"""Self-play for any game by magnetic mirror descent (Sokota and others, arXiv:2206.05825).

Each update has four parts.

1. Play whole games. At each table one seat explores and learns, and the others play the policy itself. So
   the learner sees every move of its own, against the hidden cards that the policy really implies.
2. Estimate the advantage of every action. A critic that sees every seat's observation gives their values,
   and the result of the game corrects that of the action taken, as in VR-MCCFR (arXiv:1809.03057).
3. Take one step of mirror descent at each distinct observation, and fit the policy's logits to the result.
   A policy gradient would all but stop for an action that has become rare, and this regression does not.
   Such an action is also pulled up towards a floor, so that the other seats go on learning to answer it.
4. Move the magnet, an average of the policy's weights, towards the policy. The magnet's pull damps the cycles
   of self-play, and since it moves, it does not hold the policy away from an equilibrium. It is the agent.
"""

import copy
import statistics
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from cardpit.adapters.loading import load_for_setup
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.storage.stored import StoredAgent, Weights
from cardpit.core.setup import Setup
from cardpit.support.display import OnProgress
from cardpit.support.records import FloatArray, IntArray, Observations
from cardpit.train.learner import Learner, MethodSettings
from cardpit.train.muon import Muon
from cardpit.train.sb3.torch_state import Part, arrays_of, restore_parts
from cardpit.train.self_play.distinct_rows import distinct_rows
from cardpit.train.self_play.mmd_settings import MmdSettings
from cardpit.train.self_play.networks import Critic, PolicyNetwork
from cardpit.train.self_play.rollout import Rollout, explored, play_rollout

_FEWEST_UPDATES, _FEWEST_GAMES = 200, 32  # in a run, and in a rollout
_MOST_EXPLORATION = 0.5
_FLOOR_PULL = 0.5  # for each unit by which a log probability is below the floor
_LAST_PACE = 0.05  # all step sizes fall in a straight line to this share
_CRITIC_RATE = 0.004
_SMALLEST_UNIT = 0.05  # of the critic's values, as a share of the largest payoff
_TINY = 1e-8


class MmdLearner(Learner):
    settings_class: ClassVar[type[MethodSettings]] = MmdSettings
    settings: MmdSettings

    def __init__(
        self,
        setup: Setup,
        settings: MmdSettings,
        seed: int,
        rival: BatchAgent | None = None,
        observed: Setup | None = None,
    ) -> None:
        """`rival` takes the place of the settings' bots. `observed` gives the policy another observation."""
        super().__init__(setup, settings, seed)
        torch.set_num_threads(settings.threads)
        torch.default_generator.manual_seed(self.stage_seed(0) % 2**32)  # of the CPU alone
        self.bots = [rival] if rival else [load_for_setup(bot, setup) for bot in settings.bots]
        self.observed = observed or (setup.without_history() if setup.form.moves else setup)
        self.policy: PolicyNetwork = setup.part("network")(self.observed, settings.net_arch)
        self.magnet: PolicyNetwork = copy.deepcopy(self.policy, {id(self.observed): self.observed})
        self.critic = Critic(self.observed, settings.net_arch)
        self.optimisers, self.critic_optimisers = _optimisers(self.policy), _optimisers(self.critic)
        self.game_length = 0.0  # a seat's mean number of decisions in the latest games
        self.value_unit = 0.0  # what an output of 1 from the critic is worth; the first games set it

    def train_stage(self, stage: int, report: OnProgress) -> dict[str, float]:
        settings, generator = self.settings, np.random.default_rng(self.stage_seed(stage))
        wanted, done, logged = min(settings.rollout, settings.steps / _FEWEST_UPDATES), 0, []
        while done < self.stage_steps:
            games = max(round(wanted / self.game_length) if self.game_length else 0, _FEWEST_GAMES)
            explore = min(settings.explore / max(self.game_length, 1), _MOST_EXPLORATION)
            rollout = play_rollout(
                self.setup,
                self.observed.form,
                self.policy,
                games,
                explore,
                self.bots,
                settings.bot_share,
                generator,
            )
            decisions = len(rollout.steps.actions)
            self.game_length = decisions / len(rollout.payoffs)
            if not self.value_unit:
                self.value_unit = max(float(rollout.payoffs.std()), _SMALLEST_UNIT * self.setup.max_payoff)
            logged.append(self._update(rollout, explore, 1 - self.share_done(stage, done), generator))
            done += decisions
            report(decisions)
        return {name: statistics.fmean(each[name] for each in logged) for name in logged[0]}

    def _update(
        self, rollout: Rollout, explore: float, remaining: float, generator: np.random.Generator
    ) -> dict[str, float]:
        settings, steps, width = self.settings, rollout.steps, self.observed.form.size
        pace = _LAST_PACE + (1 - _LAST_PACE) * remaining
        ent_coef = settings.final_ent_coef + remaining * (settings.ent_coef - settings.final_ent_coef)
        floor = settings.floor**remaining * settings.final_floor ** (1 - remaining)
        batch_size = -(-len(steps.actions) // settings.minibatches)

        # The critic has a row for each distinct state, and the policy one for each distinct observation.
        first_in_state, state_of = distinct_rows(steps.views, steps.masks)
        views = steps.views[first_in_state] if len(first_in_state) < len(state_of) else steps.views
        seen = distinct_rows(views[:, :width], steps.masks[first_in_state])
        first, row_of = first_in_state[seen.first], seen.inverse[state_of]
        rows, masks, log_policy = steps.views[first, :width], steps.masks[first], steps.log_policy[first]
        policy, visits = np.exp(log_policy), np.bincount(row_of)
        behaviour = explored(policy, masks, explore)

        # The critic's values, and their errors on the actions that were taken
        with torch.no_grad():
            values = self.value_unit * self.critic(torch.from_numpy(views)).numpy()
        state_values = (policy[seen.inverse] * values).sum(axis=1, keepdims=True)
        in_row, in_state = (row_of, steps.actions), (state_of, steps.actions)
        traces = settings.gae_lambda * policy[in_row] / behaviour[in_row]
        errors = _errors(rollout, values[in_state], state_values[state_of, 0], traces)
        counts = _sums(in_state, 1, values.shape)
        returns = (values + _sums(in_state, errors, values.shape) / np.maximum(counts, 1)) / self.value_unit

        # The step of mirror descent. Its unit is the spread of the advantages, so it suits any stakes.
        advantages = values - state_values
        spread = float(np.sqrt(np.mean((advantages[in_state] + errors) ** 2))) + _TINY
        gains = _sums(in_row, errors, masks.shape) / (behaviour + _TINY)
        by_state = torch.from_numpy(advantages * counts.sum(axis=1, keepdims=True))
        torch.from_numpy(gains).index_add_(0, torch.from_numpy(seen.inverse), by_state)
        gains /= spread * visits[:, None]
        gains -= settings.kl_coef * (log_policy - self.magnet.log_policy(rows, masks).numpy())
        gains -= ent_coef * log_policy
        floors = np.log(floor / masks.sum(axis=1, keepdims=True, dtype=np.float32))
        gains += _FLOOR_PULL * np.maximum(floors - log_policy, 0)
        targets = (log_policy + pace * settings.step_size * gains) * masks

        # The policy's loss, the critic's loss, and the magnet's move
        for inputs, target, chances, weights in _minibatches(
            (rows, targets, behaviour, visits), settings.minibatches, batch_size, generator
        ):
            errors = self.policy(inputs) - target
            errors = errors - (chances * errors).sum(dim=1, keepdim=True)  # a common shift changes no policy
            loss = weights @ (chances * errors.square()).sum(dim=1) / weights.sum()
            _descend(loss, self.optimisers, pace * settings.learning_rate)
        for inputs, target, weights in _minibatches(
            (views, returns, np.sqrt(counts)), -(-len(views) // batch_size), batch_size, generator
        ):
            loss = (weights * (self.critic(inputs) - target).square()).sum() / weights.sum()
            _descend(loss, self.critic_optimisers, pace * _CRITIC_RATE)
        with torch.no_grad():
            for average, latest in zip(self.magnet.parameters(), self.policy.parameters(), strict=True):
                average.lerp_(latest, pace * settings.magnet_rate)
        return {
            "decisions_per_game": self.game_length,
            "truncated_share": rollout.truncated.mean(),
            "distinct_share": len(rows) / len(row_of),
            "entropy": -np.average((policy * log_policy).sum(axis=1), weights=visits),
            "advantage_spread": spread,
        }

    def agent(self) -> StoredAgent:
        return self.magnet.agent(frozenset(["samples"] if self.settings.samples else []))

    def state(self) -> Weights:
        return arrays_of(self._parts()) | {"scales": np.array([self.game_length, self.value_unit])}

    def restore(self, state: Weights) -> None:
        restore_parts(self._parts(), state)
        self.game_length, self.value_unit = state["scales"].tolist()

    def _parts(self) -> dict[str, Part]:
        names = "muon", "adam", "critic_muon", "critic_adam"
        optimisers = zip(names, [*self.optimisers, *self.critic_optimisers], strict=True)
        return {"policy": self.policy, "magnet": self.magnet, "critic": self.critic, **dict(optimisers)}


def _optimisers(network: torch.nn.Module) -> list[torch.optim.Optimizer]:
    """Make Muon for the hidden layers' weights, and Adam for the other parameters."""
    *hidden, last = (each for each in network.parameters() if each.ndim == 2)
    biases = [each for each in network.parameters() if each.ndim == 1]
    return [Muon(hidden, weight_decay=0.01, momentum=0.9), torch.optim.Adam([last, *biases], fused=True)]


def _errors(
    rollout: Rollout, values: Observations, state_values: Observations, traces: NDArray[Any]
) -> FloatArray:
    """Return by how much each decision's lambda-return exceeds the critic's value of the action taken.

    A trace is lambda times the importance ratio of its decision.
    """
    errors, earned = np.empty(len(values)), rollout.steps.earned
    ahead = rollout.payoffs.copy()  # the estimate of the whole game's payoff, from the next decision on
    for turn in reversed(rollout.turns):
        tables = rollout.steps.tables[turn]
        errors[turn] = ahead[tables] - earned[turn] - values[turn]
        ahead[tables] = earned[turn] + state_values[turn] + traces[turn] * errors[turn]
    return errors


def _sums(cells: tuple[IntArray, IntArray], amounts: ArrayLike, shape: tuple[int, ...]) -> Observations:
    """Add up the amounts by row and action."""
    sums = np.zeros(shape, np.float32)
    np.add.at(sums.ravel(), np.ravel_multi_index(cells, shape), np.asarray(amounts, np.float32))
    return sums


def _minibatches(
    arrays: Sequence[NDArray[Any]], count: int, size: int, generator: np.random.Generator
) -> Iterator[list[torch.Tensor]]:
    """Yield `count` batches of at most `size` rows. If the rows are too few, they are used again."""
    tensors, rows = [torch.from_numpy(np.asarray(each, np.float32)) for each in arrays], len(arrays[0])
    for chosen in torch.from_numpy(np.resize(generator.permutation(rows), (count, min(size, rows)))):
        yield [each.index_select(0, chosen) for each in tensors]


def _descend(loss: torch.Tensor, optimisers: Sequence[torch.optim.Optimizer], learning_rate: float) -> None:
    loss.backward()  # type: ignore[no-untyped-call]
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = learning_rate
        optimiser.step()
        optimiser.zero_grad()
