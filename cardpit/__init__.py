"""Card-game environments for reinforcement learning. Importing this registers their ids."""

from typing import TYPE_CHECKING

from cardpit import starting

starting.prepare(__path__)

from cardpit.registration import register_bundled_games
from cardpit.support.errors import InputError
from cardpit.support.lazy import lazy_names
from cardpit.support.versions import VERSION

if TYPE_CHECKING:
    from cardpit.adapters.loading import load_agent
    from cardpit.adapters.policies.kinds import sampled
    from cardpit.adapters.policies.policy import batched, recurrent
    from cardpit.adapters.q_tables.layout import q_table
    from cardpit.agents.agent import Agent
    from cardpit.core.blackjack.rules import BlackjackRules
    from cardpit.core.macao.rules import MacaoRules
    from cardpit.envs.all_seats import make_games
    from cardpit.envs.open_spiel import make_open_spiel
    from cardpit.evaluate.blackjack.evaluations import solve
    from cardpit.evaluate.blackjack.record_regret import RecordRegret
    from cardpit.evaluate.exact.values import solve_game
    from cardpit.language.blackjack.reward import regret_reward
    from cardpit.language.model import chat
    from cardpit.language.text_env import TextEnv
    from cardpit.search.rollouts import Rollouts
    from cardpit.search.search_agents import ismcts, searching
    from cardpit.search.state import State

__version__ = VERSION
"""The release, such as "0.3.0"."""

__all__ = [
    "Agent",
    "BlackjackRules",
    "InputError",
    "MacaoRules",
    "RecordRegret",
    "Rollouts",
    "State",
    "TextEnv",
    "batched",
    "chat",
    "ismcts",
    "load_agent",
    "make_games",
    "make_open_spiel",
    "q_table",
    "recurrent",
    "regret_reward",
    "sampled",
    "searching",
    "solve",
    "solve_game",
]

__getattr__, __dir__ = lazy_names(
    __name__,
    evaluate="cardpit.evaluate",
    game="cardpit.game",
    train="cardpit.train",
    Agent="cardpit.agents.agent",
    BlackjackRules="cardpit.core.blackjack.rules",
    MacaoRules="cardpit.core.macao.rules",
    Rollouts="cardpit.search.rollouts",
    State="cardpit.search.state",
    ismcts="cardpit.search.search_agents",
    searching="cardpit.search.search_agents",
    make_games="cardpit.envs.all_seats",
    batched="cardpit.adapters.policies.policy",
    sampled="cardpit.adapters.policies.kinds",
    recurrent="cardpit.adapters.policies.policy",
    q_table="cardpit.adapters.q_tables.layout",
    RecordRegret="cardpit.evaluate.blackjack.record_regret",
    load_agent="cardpit.adapters.loading",
    make_open_spiel="cardpit.envs.open_spiel",
    solve_game="cardpit.evaluate.exact.values",
    solve="cardpit.evaluate.blackjack.evaluations",
    chat="cardpit.language.model",
    TextEnv="cardpit.language.text_env",
    regret_reward="cardpit.language.blackjack.reward",
)

register_bundled_games()
