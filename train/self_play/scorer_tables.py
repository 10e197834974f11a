"""The tables of a self-play rollout: their rules, their sizes, and who plays each seat."""

import itertools

import numpy as np

from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MAX_PLAYERS, MIN_PLAYERS
from cardpit.support.records import IntArray, Tables
from cardpit.train.self_play.scorer_games import HEURISTIC, LEARNER, RIVAL
from cardpit.train.self_play.scorer_settings import ScorerSettings

_PRESETS = ("basic", "polish")
_MIXED_RULE_SETS = 32  # random sets of house rules


class TableSupply:
    def __init__(self, setup: MacaoSetup, settings: ScorerSettings) -> None:
        self._settings = settings
        kinds = _all_kinds(setup, settings) if settings.all_tables else [(setup, 1.0)]
        self._blanks = setup.new_tables(len(kinds))
        for index, (kind, _) in enumerate(kinds):
            self._blanks[index] = kind.new_tables(1)[0]
        self._shares = np.array([share for _, share in kinds]) / sum(share for _, share in kinds)

    def draw(self, count: int, generator: np.random.Generator) -> tuple[Tables, IntArray]:
        """Tables that are ready to be dealt, and the role of each seat at them."""
        tables = self._blanks.take(generator.choice(len(self._blanks), count, p=self._shares))
        tables["key"] = generator.integers(2**64, size=count, dtype=np.uint64)
        settings, draws = self._settings, generator.random(count)
        others = np.select(
            [draws < settings.heuristic_share, draws < settings.heuristic_share + settings.past_share],
            [HEURISTIC, RIVAL],
            LEARNER,
        )
        roles = np.repeat(others[:, None], MAX_PLAYERS, axis=1).astype(np.int64)
        roles[np.arange(count), generator.integers(tables["players"])] = LEARNER
        return tables, roles


def _all_kinds(setup: MacaoSetup, settings: ScorerSettings) -> list[tuple[MacaoSetup, float]]:
    flags = np.random.default_rng(0).integers(2, size=(_MIXED_RULE_SETS, len(MacaoRules.model_fields)))
    mixed = [MacaoRules.load(**dict(zip(MacaoRules.model_fields, row, strict=True))) for row in flags]
    *preset_shares, mixed_share = settings.rule_shares
    rule_sets = list(zip(map(MacaoRules.load, _PRESETS), preset_shares, strict=True))
    rule_sets += [(rules, mixed_share / len(mixed)) for rules in mixed]
    return [
        (MacaoSetup(rules, num_players=players, max_steps=setup.max_steps), rules_share * size_share)
        for (rules, rules_share), (players, size_share) in itertools.product(
            rule_sets, enumerate(settings.size_shares, MIN_PLAYERS)
        )
    ]
