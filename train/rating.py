"""The figure that a run's learning curve follows."""

from typing import NamedTuple

from cardpit.agents.agent import Agent
from cardpit.agents.blackjack.chart import ChartAgent
from cardpit.agents.loading import load_agent
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.evaluate.blackjack.grading import grade_agent
from cardpit.evaluate.blackjack.simulation import simulate
from cardpit.evaluate.job import Job
from cardpit.evaluate.macao.matches import match
from cardpit.train.learner import MacaoSettings, MethodSettings

_BETTING_ROUNDS, _COMPILED_BETTING_ROUNDS = 200_000, 20_000_000
_RATING_SEED = 2**64 - 1  # the same deals at every stage, and none that an evaluation is likely to use


class Rating(NamedTuple):
    name: str
    value: float

    @property
    def merit(self) -> float:
        """Higher is better."""
        return -self.value if self.name == "regret" else self.value


def rate(agent: Agent, settings: MethodSettings) -> Rating:
    setup = agent.setup
    job = Job(_RATING_SEED)
    if isinstance(setup, MacaoSetup):
        assert isinstance(settings, MacaoSettings)
        opponents = [load_agent(settings.rated_against, setup) for _ in range(1, setup.num_players)]
        return Rating("win_rate", match([agent, *opponents], setup, settings.rating_games, job).mean)
    assert isinstance(setup, BlackjackSetup)
    if setup.betting:
        rounds = _COMPILED_BETTING_ROUNDS if isinstance(agent, ChartAgent) else _BETTING_ROUNDS
        return Rating(
            "chips_per_round", simulate(agent, setup, min(rounds, max(settings.steps, 2)), job).mean
        )
    return Rating("regret", grade_agent(agent, setup).regret)
