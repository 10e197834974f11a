"""The champion's learner: PPO for the action scorer, on compiled games against itself."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from pydantic import Field

from cardpit.agents.loading import load_agent
from cardpit.agents.macao.scorer import Layers, ScorerAgent, parts_of
from cardpit.agents.stored import Weights
from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MAX_PLAYERS
from cardpit.support.compiled.layers import from_blocks, in_blocks
from cardpit.support.compiled.threads import MAX_THREADS, Threads
from cardpit.support.errors import InputError
from cardpit.support.records import IntArray, Tables
from cardpit.support.settings import Whole
from cardpit.train.learner import Learner, MacaoSettings, MethodSettings, Report, Share, Width
from cardpit.train.methods import self_play_games as games
from cardpit.train.methods.muon import Muon
from cardpit.train.methods.scorer_gradient import Critic
from cardpit.train.methods.scorer_network import CRITIC_OUTPUTS, Scorer, critic_network, stored_layer
from cardpit.train.methods.scorer_shard import Networks, Shard
from cardpit.train.torch_state import Part, arrays_of, restore_parts, under

_FEWEST_DECISIONS = 8  # in an average game; it sizes the supply of tables for one rollout
_SMALLEST_SHARD, _MOST_SHARDS = 2048, 8  # decisions, and so the most threads that help
_MOST_SNAPSHOTS = 32  # so that a checkpoint does not grow with the run
# Shares of the games under `all_tables`. Larger tables get more, since their games hold fewer decisions.
_SIZE_SHARES = {2: 0.2, 3: 0.3, 4: 0.5}
_PRESET_SHARES = {"basic": 0.75, "polish": 0.2}
_MIXED_RULE_SETS = 32  # random sets of house rules, which share the rest


class ScorerSettings(MacaoSettings):
    position_width: Width = 128
    """Hidden units for the position."""
    action_width: Width = 64
    """Hidden units for each action."""
    rollout: Annotated[Whole, Field(ge=64, le=1 << 20)] = 32768
    """About how many decisions are gathered between updates, in whole games. Each is used once."""
    batch_size: Annotated[Whole, Field(ge=2, le=1 << 20)] = 4096
    """Decisions in one gradient step."""
    learning_rate: Share = 4e-3
    """Falls in a straight line to 0."""
    decision_cost: Share = 0.0005
    """What each decision costs, where a win is worth 1: dragging a game out is worse than losing it."""
    gae_lambda: Share = 0.75
    """How far advantages look past the critic's next value."""
    ent_coef: Share = 0.05
    """The entropy bonus. It falls with the learning rate."""
    heuristic_share: Share = 0.5
    """Games in which one learner meets simple rules of thumb, a weaker `heuristic`, in every other seat."""
    past_share: Share = 0.1
    """Games in which one learner meets a snapshot from an earlier stage. The rest are self-play."""
    rival: str = ""
    """A scorer to meet in place of those snapshots, to measure how far it can be exploited."""
    all_tables: bool = False
    """Train at every table size under `basic`, `polish` and random house rules, not just the recipe's."""
    threads: Annotated[Whole, Field(ge=1, le=MAX_THREADS)] = 1
    """Cores that play and learn, up to 8. The agent is the same with any number."""


class SelfPlayScorerLearner(Learner):
    games: ClassVar[tuple[str, ...]] = ("macao",)
    settings_class: ClassVar[type[MethodSettings]] = ScorerSettings
    setup: MacaoSetup
    settings: ScorerSettings

    def __init__(self, setup: MacaoSetup, settings: ScorerSettings, seed: int) -> None:
        super().__init__(setup, settings, seed)
        torch.set_num_threads(1)  # only the optimisers' small steps are left to it
        torch.manual_seed(self.stage_seed(0) % 2**32)
        self.scorer = Scorer(settings.position_width, settings.action_width)
        self.critic = torch.nn.Sequential(
            *critic_network(games.CRITIC_FEATURES), torch.nn.Linear(CRITIC_OUTPUTS, 1), torch.nn.Flatten(0)
        )
        parameters = [*self.scorer.parameters(), *self.critic.parameters()]
        matrices = [each for each in parameters if each.ndim == 2 and len(each) > 1]
        self.optimisers = {
            "muon": Muon(matrices, weight_decay=0.01, momentum=0.9),
            "adam": torch.optim.Adam([each for each in parameters if each.ndim < 2 or len(each) == 1]),
        }
        self.pool = [self._rival() if settings.rival else self.scorer.weights()]
        shards = min(max(settings.rollout // _SMALLEST_SHARD, 1), _MOST_SHARDS)
        self.shards = [
            Shard(setup, settings.rollout // shards, self._networks(), Layers.of(self.pool[0]))
            for _ in range(shards)
        ]
        self._threads = Threads(shards, settings.threads)
        self.blank_tables, self.table_shares = self._blank_tables()

    def train_stage(self, stage: int, report: Report) -> dict[str, float]:
        generator = np.random.default_rng(self.stage_seed(stage))
        done = played = truncated = 0
        while done < self.stage_steps:
            decisions = self._play(generator)
            self._update(decisions, generator, remaining=1 - self.progress(stage, done))
            done += decisions
            played += sum(len(shard.tables) for shard in self.shards)
            truncated += sum(shard.tables["truncated"].sum() for shard in self.shards)
            report(decisions)
        if not self.settings.rival:
            if len(self.pool) >= _MOST_SNAPSHOTS:
                del self.pool[generator.integers(len(self.pool))]
            self.pool.append(self.scorer.weights())
        return {"decisions_per_game": done / played, "truncated_share": float(truncated / played)}

    def agent(self) -> ScorerAgent:
        return ScorerAgent(self.setup, self.scorer.weights())

    def state(self) -> Weights:
        pool = {f"pool/{name}": np.stack([each[name] for each in self.pool]) for name in self.pool[0]}
        return arrays_of(self._parts()) | pool

    def restore(self, state: Weights) -> None:
        restore_parts(self._parts(), state)
        pool = under("pool", state)
        self.pool = [dict(zip(pool, layers, strict=True)) for layers in zip(*pool.values(), strict=True)]

    def _parts(self) -> dict[str, Part]:
        return {"scorer": self.scorer, "critic": self.critic, **self.optimisers}

    def _rival(self) -> Weights:
        rival = load_agent(self.settings.rival, self.setup)
        if not isinstance(rival, ScorerAgent):
            raise InputError(f"rival must be a scorer, such as champion, not {self.settings.rival!r}.")
        return rival.weights

    def _blank_tables(self) -> tuple[Tables, list[float]]:
        """Tables to draw each game's from, and how often."""
        if not self.settings.all_tables:
            return self.setup.new_tables(1), [1.0]
        flags = np.random.default_rng(0).integers(2, size=(_MIXED_RULE_SETS, len(MacaoRules.model_fields)))
        mixed = [MacaoRules.load(**dict(zip(MacaoRules.model_fields, row, strict=True))) for row in flags]
        rule_sets = [(MacaoRules.load(name), share) for name, share in _PRESET_SHARES.items()]
        rule_sets += [(rules, (1 - sum(_PRESET_SHARES.values())) / len(mixed)) for rules in mixed]
        kinds = list(itertools.product(rule_sets, _SIZE_SHARES.items()))
        tables = self.setup.new_tables(len(kinds))
        for index, ((rules, _), (players, _)) in enumerate(kinds):
            tables[index] = MacaoSetup(rules, num_players=players, max_steps=self.setup.max_steps).new_tables(
                1
            )[0]
        return tables, [rules_share * size_share for (_, rules_share), (_, size_share) in kinds]

    def _roles(self, tables: Tables, generator: np.random.Generator) -> IntArray:
        settings, draws = self.settings, generator.random(len(tables))
        others = np.select(
            [draws < settings.heuristic_share, draws < settings.heuristic_share + settings.past_share],
            [games.HEURISTIC, games.PAST_SELF],
            games.LEARNER,
        )
        roles = np.repeat(others[:, None], MAX_PLAYERS, axis=1).astype(np.int64)
        roles[np.arange(len(tables)), generator.integers(tables["players"])] = games.LEARNER
        return roles

    def _layers(self) -> dict[str, Any]:
        """Torch's, in the order of `Networks`."""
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

    def _play(self, generator: np.random.Generator) -> int:
        """Fill the shards' logs. Returns how many decisions they hold."""
        settings, count = self.settings, self.settings.rollout // _FEWEST_DECISIONS
        tables = self.blank_tables.take(generator.choice(len(self.blank_tables), count, p=self.table_shares))
        tables["key"] = generator.integers(2**64, size=count, dtype=np.uint64)
        self._in_each_shard(
            Shard.play,
            np.array_split(tables, len(self.shards)),
            np.array_split(self._roles(tables, generator), len(self.shards)),
            networks=self._networks(),
            rival=Layers.of(self.pool[generator.integers(len(self.pool))]),
            cost=settings.decision_cost,
            gae_lambda=settings.gae_lambda,
        )
        if not (decisions := sum(len(shard.advantages) for shard in self.shards)):
            raise InputError(f"No game with max_steps={self.setup.max_steps} gave the learner a choice.")
        return decisions

    def _update(self, decisions: int, generator: np.random.Generator, remaining: float) -> None:
        advantages = np.concatenate([shard.advantages for shard in self.shards])
        for shard in self.shards:
            shard.advantages = (shard.advantages - advantages.mean()) / (advantages.std() + 1e-8)
        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = self.settings.learning_rate * remaining
        steps = max(round(decisions / self.settings.batch_size), 1)
        orders = [
            np.array_split(generator.permutation(len(shard.advantages)), steps) for shard in self.shards
        ]
        for batch in zip(*orders, strict=True):
            self._find_gradient([np.sort(part) for part in batch], self.settings.ent_coef * remaining)
            for optimiser in self.optimisers.values():
                optimiser.step()

    def _find_gradient(self, batch: Sequence[IntArray], ent_coef: float) -> None:
        """Of the mean loss over these decisions of each shard, into torch's parameters."""
        networks, size = self._networks(), max(sum(map(len, batch)), 1)
        self._in_each_shard(
            Shard.find_gradient, batch, networks=networks, backwards=networks.transposed(), ent_coef=ent_coef
        )
        by_layer = zip(*(shard.gradient.layers() for shard in self.shards), strict=True)
        for (name, layer), parts in zip(self._layers().items(), by_layer, strict=True):
            shape = layer.in_features + 1, layer.out_features
            gradient = (
                torch.from_numpy(from_blocks(functools.reduce(np.add, parts), shape, parts_of(name))) / size
            )
            layer.weight.grad, layer.bias.grad = gradient[:-1].T.contiguous(), gradient[-1]
