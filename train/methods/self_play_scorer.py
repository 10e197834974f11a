"""The champion's learner: PPO for the action scorer, on compiled games against itself."""

import itertools
from typing import Annotated, ClassVar

import numpy as np
import torch
from pydantic import Field

from cardpit.agents.loading import load_agent
from cardpit.agents.macao.features import POSITION_FEATURES
from cardpit.agents.macao.scorer import Layers, ScorerAgent
from cardpit.agents.stored import Weights
from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MAX_PLAYERS
from cardpit.support.compiled.threads import MAX_THREADS
from cardpit.support.errors import InputError
from cardpit.support.records import IntArray, Tables
from cardpit.support.settings import Whole
from cardpit.train.learner import Learner, MacaoSettings, MethodSettings, Report, Share, Width
from cardpit.train.methods import self_play_games as games
from cardpit.train.methods.scorer_network import CRITIC_OUTPUTS, Scorer, critic_network
from cardpit.train.torch_state import Part, arrays_of, restore_parts, under

_FEWEST_DECISIONS = 8  # in an average game; it sizes the supply of tables for one rollout
_CLIP_RANGE = 0.2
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
    """Decisions gathered between updates, each used once."""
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
    """torch's threads."""


class SelfPlayScorerLearner(Learner):
    games: ClassVar[tuple[str, ...]] = ("macao",)
    settings_class: ClassVar[type[MethodSettings]] = ScorerSettings
    setup: MacaoSetup
    settings: ScorerSettings

    def __init__(self, setup: MacaoSetup, settings: ScorerSettings, seed: int) -> None:
        super().__init__(setup, settings, seed)
        torch.set_num_threads(settings.threads)
        torch.manual_seed(self.stage_seed(0) % 2**32)
        self.scorer = Scorer(settings.position_width, settings.action_width)
        self.critic = torch.nn.Sequential(
            *critic_network(games.CRITIC_FEATURES), torch.nn.Linear(CRITIC_OUTPUTS, 1), torch.nn.Flatten(0)
        )
        parameters = [*self.scorer.parameters(), *self.critic.parameters()]
        matrices = [each for each in parameters if each.ndim == 2 and len(each) > 1]
        self.optimisers = {
            "muon": torch.optim.Muon(
                matrices, weight_decay=0.01, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            ),
            "adam": torch.optim.Adam([each for each in parameters if each.ndim < 2 or len(each) == 1]),
        }
        self.pool = [self._rival() if settings.rival else self.scorer.weights()]
        self.log = games.Log.with_room(settings.rollout, setup.max_steps)
        self.blank_tables, self.table_shares = self._blank_tables()

    def train_stage(self, stage: int, report: Report) -> dict[str, float]:
        generator = np.random.default_rng(self.stage_seed(stage))
        done = played = truncated = 0
        while done < self.stage_steps:
            decisions, tables = self._play(generator)
            self._update(decisions, generator, remaining=1 - self.progress(stage, done))
            done, played, truncated = (
                done + decisions,
                played + len(tables),
                truncated + tables["truncated"].sum(),
            )
            report(decisions)
        if not self.settings.rival:
            self.pool.append(self.scorer.weights())
        return {"decisions_per_game": done / played, "truncated_share": float(truncated / played)}

    def agent(self) -> ScorerAgent:
        return ScorerAgent(self.setup, self.scorer.weights())

    def state(self) -> Weights:
        pool = {f"pool/{name}": np.stack([each[name] for each in self.pool]) for name in Layers._fields}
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

    def _play(self, generator: np.random.Generator) -> tuple[int, Tables]:
        count = self.settings.rollout // _FEWEST_DECISIONS
        tables = self.blank_tables[generator.choice(len(self.blank_tables), count, p=self.table_shares)]
        tables["key"] = generator.integers(2**64, size=count, dtype=np.uint64)
        networks = Layers(**self.scorer.weights()), Layers(**self.pool[generator.integers(len(self.pool))])
        roles = self._roles(tables, generator)
        decisions, played = games.play_games(
            self.setup, tables, roles, networks, self.log, self.settings.rollout
        )
        if not decisions:
            raise InputError(f"No game with max_steps={self.setup.max_steps} gave the learner a choice.")
        return decisions, tables[:played]

    def _update(self, decisions: int, generator: np.random.Generator, remaining: float) -> None:
        settings, log = self.settings, self.log
        with torch.no_grad():
            parts = torch.split(torch.from_numpy(log.positions[:decisions]), settings.batch_size)
            values = torch.cat([self.critic(part) for part in parts]).numpy()
        advantages = np.empty_like(values)
        games.estimate_advantages(log, values, settings.decision_cost, settings.gae_lambda, advantages)
        returns = values + advantages
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = settings.learning_rate * remaining
        for batch in np.array_split(
            generator.permutation(decisions), max(decisions // settings.batch_size, 1)
        ):
            positions = torch.from_numpy(log.positions[batch])
            loss = self._policy_loss(
                batch, positions, torch.from_numpy(advantages[batch]), settings.ent_coef * remaining
            )
            loss += torch.nn.functional.mse_loss(self.critic(positions), torch.from_numpy(returns[batch]))
            loss.backward()  # type: ignore[no-untyped-call]
            for optimiser in self.optimisers.values():
                optimiser.step()
                optimiser.zero_grad()

    def _policy_loss(
        self, batch: IntArray, positions: torch.Tensor, advantages: torch.Tensor, ent_coef: float
    ) -> torch.Tensor:
        """PPO's clipped loss. Decisions have different numbers of actions, so softmax goes by owner."""
        log = self.log
        counts = log.first_action[batch + 1] - log.first_action[batch]
        offsets = log.first_action[batch] - (counts.cumsum() - counts)  # from rows here to rows of the log
        owners = torch.from_numpy(np.repeat(np.arange(len(batch)), counts))
        actions = torch.from_numpy(log.actions[np.arange(counts.sum()) + np.repeat(offsets, counts)])
        scores = self.scorer(positions[:, :POSITION_FEATURES], actions, owners)
        highest = torch.zeros(len(batch)).scatter_reduce(
            0, owners, scores.detach(), "amax", include_self=False
        )
        scores = scores - highest[owners]
        log_probabilities = scores - torch.zeros(len(batch)).index_add(0, owners, scores.exp()).log()[owners]
        entropy = -(log_probabilities.exp() * log_probabilities).sum() / len(batch)
        chosen = log_probabilities[torch.from_numpy(log.choices[batch] - offsets)]
        ratio = (chosen - torch.from_numpy(log.log_probabilities[batch])).exp()
        clipped = ratio.clamp(1 - _CLIP_RANGE, 1 + _CLIP_RANGE)
        gain: torch.Tensor = torch.min(ratio * advantages, clipped * advantages).mean() + ent_coef * entropy
        return -gain
