"""The learner of the bundled Macao bots: PPO for the action scorer, on compiled games against itself."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import torch

from cardpit.adapters.loading import load_for_setup
from cardpit.adapters.sources import open_source
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.macao.heuristic import SPARRING, ScoreWeights
from cardpit.agents.macao.networks import NETWORKS, nearest_network
from cardpit.agents.macao.scorer import SAMPLES, ScorerAgent, Scoring
from cardpit.agents.macao.scorer_layers import Layers, parts_of, widths_of
from cardpit.agents.players import SeatedAgent, seated
from cardpit.agents.storage.stored import Weights
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.engine.turns import Player
from cardpit.core.macao.setup import MacaoSetup
from cardpit.support.compiled.layers import from_blocks, in_blocks
from cardpit.support.compiled.threads import Threads
from cardpit.support.display import OnProgress
from cardpit.support.errors import InputError, quoted
from cardpit.support.records import IntArray
from cardpit.support.settings import as_choice
from cardpit.train.learner import Learner
from cardpit.train.macao_learners.large_batches import play_in_large_batches
from cardpit.train.macao_learners.scorer_games import CRITIC_FEATURES, Opponents
from cardpit.train.macao_learners.scorer_gradient import DIAGNOSTICS, Critic, Regularisers
from cardpit.train.macao_learners.scorer_network import CRITIC_OUTPUTS, Scorer, critic_network, stored_layer
from cardpit.train.macao_learners.scorer_settings import ScorerSettings
from cardpit.train.macao_learners.scorer_shard import Networks, Shard
from cardpit.train.macao_learners.scorer_tables import TableSupply
from cardpit.train.muon import Muon
from cardpit.train.sb3.torch_state import Part, arrays_of, restore_parts, under

_FEWEST_DECISIONS = 8  # in an average game; it sizes the supply of tables for one rollout
_SMALLEST_SHARD, _MOST_SHARDS = 2048, 8  # decisions, and so the most threads that help
_MOST_SNAPSHOTS = 32  # so that a checkpoint does not grow with the run
_TINY = 1e-8


def scorer_named(source: Any, setup: MacaoSetup) -> ScorerAgent:
    """Load the scorer to start from under its own rules, since weights for other rules are still useful."""
    if isinstance(source, str) and (bot := str(as_choice(source))) in NETWORKS:
        return nearest_network(bot, setup)[0]
    opened = open_source(source)
    if not isinstance(agent := opened.policy or load_for_setup(opened, setup), ScorerAgent):
        raise InputError(f"start must be a scorer, such as champion or a run of one, not {quoted(source)}.")
    return agent


class SelfPlayScorerLearner(Learner):
    settings_class = ScorerSettings
    setup: MacaoSetup
    settings: ScorerSettings

    def __init__(
        self,
        setup: MacaoSetup,
        settings: ScorerSettings,
        seed: int,
        rival: BatchAgent | None = None,
        start: ScorerAgent | None = None,
    ) -> None:
        """`rival` and `start` stand in for the settings of those names."""
        super().__init__(setup, settings, seed)
        torch.set_num_threads(1)  # only the optimisers' small steps are left to it
        torch.default_generator.manual_seed(self.stage_seed(0) % 2**32)  # of the CPU alone
        self.scorer = Scorer(settings.position_width, settings.action_width)
        self.critic = torch.nn.Sequential(
            *critic_network(CRITIC_FEATURES), torch.nn.Linear(CRITIC_OUTPUTS, 1), torch.nn.Flatten(0)
        )
        if start or settings.start:
            self._start_from((start or scorer_named(settings.start, setup)).weights)
        parameters = [*self.scorer.parameters(), *self.critic.parameters()]
        matrices = [each for each in parameters if each.ndim == 2 and len(each) > 1]
        self.optimisers = {
            "muon": Muon(matrices, weight_decay=0.01, momentum=0.9),
            "adam": torch.optim.Adam([each for each in parameters if each.ndim < 2 or len(each) == 1]),
        }
        self.average, self.pool = self.scorer.weights(), [self.scorer.weights()]
        self.rival = rival or (load_for_setup(settings.rival, setup) if settings.rival else None)
        scorers = [self.rival.scoring.layers] if isinstance(self.rival, ScorerAgent) else []
        shards = min(max(settings.rollout // _SMALLEST_SHARD, 1), _MOST_SHARDS)
        self.shards = [
            Shard(setup, settings.rollout // shards, self._networks(), *scorers) for _ in range(shards)
        ]
        self._threads = Threads(shards, settings.threads)
        self._supply = TableSupply(setup, settings)
        self._likely_games = 0  # that fill a shard against a rival that is asked from Python

    def train_stage(self, stage: int, report: OnProgress) -> dict[str, float]:
        generator = np.random.default_rng(self.stage_seed(stage))
        done, played, truncated, explained = 0, 0, 0, []
        for shard in self.shards:
            shard.diagnostics[:] = 0
        while done < self.stage_steps:
            decisions = self._play(generator)
            explained.append(self._explained_variance())
            self._update(decisions, generator, remaining=1 - self.share_done(stage, done))
            done += decisions
            played += sum(len(shard.tables) for shard in self.shards)
            truncated += sum(shard.tables["truncated"].sum() for shard in self.shards)
            report(decisions)
        if not self.rival or self.settings.rival_share < 1:
            if len(self.pool) >= _MOST_SNAPSHOTS:
                del self.pool[generator.integers(len(self.pool))]
            self.pool.append(self.scorer.weights())
        diagnostics = np.sum([shard.diagnostics for shard in self.shards], axis=0) / done
        return {
            "decisions_per_game": done / played,
            "truncated_share": float(truncated / played),
            **dict(zip(DIAGNOSTICS, diagnostics.tolist(), strict=True)),
            "explained_variance": float(np.mean(explained)),
        }

    def agent(self) -> ScorerAgent:
        weights = self.average if self.settings.average_over else self.scorer.weights()
        return ScorerAgent(self.setup, weights, frozenset([SAMPLES] if self.settings.samples else []))

    def state(self) -> Weights:
        pool = {f"pool/{name}": np.stack([each[name] for each in self.pool]) for name in self.pool[0]}
        average = {f"average/{name}": each for name, each in self.average.items()}
        return arrays_of(self._parts()) | pool | average | {"likely_games": np.array([self._likely_games])}

    def restore(self, state: Weights) -> None:
        restore_parts(self._parts(), state)
        pool = under("pool", state)
        self.pool = [dict(zip(pool, layers, strict=True)) for layers in zip(*pool.values(), strict=True)]
        self.average = under("average", state) or self.scorer.weights()  # the first release kept none
        self._likely_games = int(state.get("likely_games", [0])[0])

    def _parts(self) -> dict[str, Part]:
        return {"scorer": self.scorer, "critic": self.critic, **self.optimisers}

    def _start_from(self, weights: Weights) -> None:
        position, action = widths_of(weights)
        if position > self.settings.position_width or action > self.settings.action_width:
            raise InputError(f"start needs position_width={position} and action_width={action}, or more.")
        self.scorer.start_from(weights)

    def _layers(self) -> dict[str, Any]:
        """Return torch's layers, in the order of `Networks`."""
        linear = [layer for layer in self.critic if isinstance(layer, torch.nn.Linear)]
        return dict(self.scorer.layers) | dict(zip(Critic._fields, linear, strict=True))

    def _networks(self) -> Networks:
        layers = self._layers().items()
        return Networks.of(
            [in_blocks(*np.split(stored_layer(layer), parts_of(name), axis=1)) for name, layer in layers]
        )

    def _in_each_shard(self, work: Callable[..., object], *arguments: Sequence[Any], **shared: Any) -> None:
        calls = list(zip(self.shards, *arguments, strict=True))
        self._threads.run(lambda part: [work(*call, **shared) for call in calls[part]])

    def _next_rival(self, generator: np.random.Generator, outsider: Player | None) -> Scoring | Player:
        if self.rival is None or outsider is None or generator.random() >= self.settings.rival_share:
            return Scoring(Layers.of(self.pool[generator.integers(len(self.pool))]), 0)
        if isinstance(self.rival, ScorerAgent):
            return self.rival.scoring
        self.rival.seed(int(generator.integers(2**63)))
        return outsider

    def _next_style(self, generator: np.random.Generator) -> ScoreWeights:
        return ScoreWeights._make(map(round, generator.normal(SPARRING, self.settings.heuristic_spread)))

    def _play(self, generator: np.random.Generator) -> int:
        """Fill the shards' logs. Returns how many decisions they hold."""
        tables, roles = self._supply.draw(self.settings.rollout // _FEWEST_DECISIONS, generator)
        batch, networks = TableBatch(self.setup, tables), self._networks()
        outsider = seated(self.rival) if self.rival else None
        opponents = [
            Opponents(self._next_rival(generator, outsider), self._next_style(generator)) for _ in self.shards
        ]
        games = [
            shard.games(which, roles, networks.scorer, its)
            for shard, which, its in zip(
                self.shards, np.array_split(batch.every_table, len(self.shards)), opponents, strict=True
            )
        ]
        # Such a rival may be a user's code, which need not be safe in two threads.
        if asked := [each for each in games if isinstance(each.rival, SeatedAgent)]:
            play_in_large_batches(batch, asked, cast(SeatedAgent, outsider), self._likely_games)
            made = max(sum(int(each.cast.decisions[0]) for each in asked), 1)
            self._likely_games = round(asked[0].wanted * sum(each.played for each in asked) / made)
        self._in_each_shard(lambda _, each: None if each in asked else each.play(batch), games)
        self._in_each_shard(Shard.keep, games, tables=tables, networks=networks, settings=self.settings)
        if not (decisions := sum(len(shard.advantages) for shard in self.shards)):
            raise InputError(f"No game with max_steps={self.setup.max_steps} gave the learner a choice.")
        return decisions

    def _explained_variance(self) -> float:
        """The share of the variance of the rollout's returns that the critic explains."""
        errors, returns = (
            np.concatenate(each)
            for each in zip(*((shard.advantages, shard.returns) for shard in self.shards), strict=True)
        )
        return float(1 - errors.var() / (returns.var() + _TINY))

    def _update(self, decisions: int, generator: np.random.Generator, remaining: float) -> None:
        settings, advantages = self.settings, np.concatenate([shard.advantages for shard in self.shards])
        mean, spread = advantages.mean(), advantages.std() + _TINY
        for shard in self.shards:
            shard.advantages = (shard.advantages - mean) / spread
        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = settings.learning_rate * remaining
        ent_coef = settings.ent_coef * remaining + settings.final_ent_coef * (1 - remaining)
        regularisers = Regularisers(ent_coef, float(settings.kl_coef), Layers.of(self.average))
        steps = max(round(decisions / settings.batch_size), 1)
        orders = [
            np.array_split(generator.permutation(len(shard.advantages)), steps) for shard in self.shards
        ]
        for batch in zip(*orders, strict=True):
            self._find_gradient([np.sort(part) for part in batch], regularisers)
            for optimiser in self.optimisers.values():
                optimiser.step()
        if settings.average_over:
            share, latest = np.float32(min(decisions / settings.average_over, 1)), self.scorer.weights()
            self.average = {name: old + share * (latest[name] - old) for name, old in self.average.items()}

    def _find_gradient(self, batch: Sequence[IntArray], regularisers: Regularisers) -> None:
        """Give torch's parameters the gradient of the mean loss over these decisions of each shard."""
        networks, size = self._networks(), max(sum(map(len, batch)), 1)
        self._in_each_shard(
            Shard.find_gradient,
            batch,
            networks=networks,
            backwards=networks.transposed(),
            regularisers=regularisers,
        )
        by_layer = zip(*(shard.gradient.layers() for shard in self.shards), strict=True)
        for (name, layer), parts in zip(self._layers().items(), by_layer, strict=True):
            shape = layer.in_features + 1, layer.out_features
            gradient = (
                torch.from_numpy(from_blocks(functools.reduce(np.add, parts), shape, parts_of(name))) / size
            )
            layer.weight.grad, layer.bias.grad = gradient[:-1].T.contiguous(), gradient[-1]
