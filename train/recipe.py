"""Recipes: a learning method, its settings and the table to train at, as data."""

import json
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cardpit.core.registry import GAMES, entry_of
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, needs_extra, one_of, unknown
from cardpit.support.settings import FORMAT_VERSION, Source, as_choice, find_file, plain_keys, read_settings
from cardpit.train.learner import Learner, MethodSettings

# Imported on demand, since some need torch and others do not.
_METHODS = {
    "ppo": "cardpit.train.sb3.ppo:PpoLearner",
    "maskable-ppo": "cardpit.train.sb3.ppo:MaskablePpoLearner",
    "betting-ppo": "cardpit.train.sb3.betting_ppo:BettingLearner",
    "recurrent-count": "cardpit.train.blackjack_learners.recurrent_count:RecurrentCountLearner",
    "dqn": "cardpit.train.sb3.dqn:DqnLearner",
    "monte-carlo": "cardpit.train.blackjack_learners.tabular:MonteCarloLearner",
    "q-learning": "cardpit.train.blackjack_learners.tabular:QLearner",
    "linear-count": "cardpit.train.blackjack_learners.linear_count:LinearCountLearner",
    "self-play-ppo": "",  # each game's entry names its own
    "self-play-scorer": "cardpit.train.self_play.scorer_learner:SelfPlayScorerLearner",
}


@dataclass(frozen=True)
class Recipe:
    method: str
    learner: type[Learner]
    settings: MethodSettings
    setup: Setup

    def resolved(self) -> dict[str, Any]:
        """Every setting and rule spelt out, so that it means the same whatever later defaults are."""
        values = (
            {"method": self.method, "game": self.setup.game.name}
            | self.settings.model_dump(mode="json")
            | self.setup.options()
        )
        return json.loads(json.dumps(values))  # type: ignore[no-any-return]  # lists, as a file has them

    def as_toml(self) -> str:
        values = {"version": FORMAT_VERSION} | self.resolved()
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())


def load_recipe(source: Source, changes: Mapping[str, Any] | None = None) -> Recipe:
    """A bundled recipe by name, or a TOML file, with `changes` on top."""
    path = find_file(source, "recipes", "recipe")
    values, changes = read_settings(path), plain_keys(changes or {})
    if isinstance(values.get("rules"), str) and (beside := path.parent / values["rules"]).is_file():
        values["rules"] = beside
    return recipe_from(values | changes)


def recipe_from(values: Mapping[str, Any]) -> Recipe:
    values = dict(values)
    method = _choice(values, "method", _METHODS)
    entry = entry_of(_choice(values, "game", GAMES))
    setup_class = entry.part("setup")
    with needs_extra("train", f"The method {method}"):
        learner: type[Learner] = (
            pkgutil.resolve_name(_METHODS[method]) if _METHODS[method] else entry.part("self_play")
        )
    if learner.games and entry.name not in learner.games:
        raise InputError(
            f"method={method!r} cannot go with game={setup_class.game.name!r}: it trains {learner.games[0]}."
        )
    own = learner.settings_class.model_fields
    known = [*own, *setup_class.option_names()]
    for key in values:
        if key not in known:
            raise unknown(f"{method} setting", key, known)
    settings = learner.settings_class.checked(
        {key: values.pop(key) for key in own if key in values}, "setting"
    )
    setup = setup_class.from_settings(values)
    if setup.form.moves:
        raise InputError(f"method={method!r} reads no history, so leave that out.")
    return Recipe(method, learner, settings, setup)


def _choice(values: dict[str, Any], key: str, choices: Mapping[str, object]) -> str:
    if key not in values:
        raise InputError(f"A recipe needs a {key}, one of: {', '.join(choices)}.")
    return one_of(key, as_choice(values.pop(key)), choices)
