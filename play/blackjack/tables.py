"""A blackjack environment played round by round, by a person or by a bot."""

from collections.abc import Callable
from typing import Any

from cardpit.agents.loading import AgentSource, load_agent
from cardpit.agents.seating import own_options
from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.setup import MAX_BET_SIZES, MAX_ROUNDS, BlackjackSetup
from cardpit.core.blackjack.view import BlackjackView, view_table
from cardpit.envs.blackjack.env import BlackjackEnv
from cardpit.support.errors import InputError
from cardpit.support.records import Masks

Chooser = Callable[[Any, Masks], int]


class Rounds:
    """Keeps the score. A finished episode is followed by a reset, when the next round is asked for."""

    def __init__(self, env: BlackjackEnv, seed: int) -> None:
        self.env = env
        self.played = self.wins = self.losses = 0
        self.winnings = 0.0
        self.broke = self._over = False
        self._observation, self._info = env.reset(seed=seed)

    @property
    def view(self) -> BlackjackView:
        return view_table(self.env.batch.tables, 0)

    def play(self, choose: Chooser) -> BlackjackView:
        """One round, and the table as it ends."""
        if self._over:
            self._observation, self._info = self.env.reset()
        while True:
            action = choose(self._observation, self._info["action_mask"])
            self._observation, reward, terminated, truncated, self._info = self.env.step(action)
            if (view := self.view).winnings is not None:
                break
        self._over, self.broke = terminated or truncated, terminated and self.env.setup.betting
        self.played, self.winnings = self.played + 1, self.winnings + reward
        self.wins, self.losses = self.wins + (reward > 0), self.losses + (reward < 0)
        return view


def persons_env(rules: BlackjackRules, betting: bool) -> BlackjackEnv:
    """A table that takes any whole bet, for as long as the person likes."""
    if not betting:
        return BlackjackEnv(rules=rules)
    if rules.max_bet - rules.min_bet >= MAX_BET_SIZES:
        raise InputError(
            f"For a person to bet, min_bet and max_bet must be less than {MAX_BET_SIZES:,} apart."
        )
    return BlackjackEnv(
        rules=rules, betting=True, bet_sizes=range(rules.min_bet, rules.max_bet + 1), max_rounds=MAX_ROUNDS
    )


class Rival:
    """A bot at a table of its own, with the person's rules and shoes."""

    def __init__(self, name: str, agent: AgentSource, setup: BlackjackSetup, seed: int) -> None:
        # A trained agent keeps the observation and bets that it knows; one that knows none bets the least.
        own = own_options(agent, BlackjackSetup, None, {})
        options = (
            own
            if own["rules"]
            else {"betting": setup.betting, "max_rounds": MAX_ROUNDS if setup.betting else None}
        )
        env = BlackjackEnv(**options | {"rules": setup.rules})
        self.name, self.rounds = name, Rounds(env, seed)
        self._agent = load_agent(agent, env, seed)
        self._stake = setup.rules.min_bet if setup.betting and not env.setup.betting else 1

    @property
    def winnings(self) -> float:
        return self.rounds.winnings * self._stake

    def play(self) -> None:
        if not self.rounds.broke:
            self.rounds.play(self._agent.act)
