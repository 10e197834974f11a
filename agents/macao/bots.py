"""The bundled Macao bots."""

from functools import partial

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.bots import ANY_GAME, BUNDLED, Bot
from cardpit.agents.macao.greedy import GreedyAgent
from cardpit.agents.macao.guided_search import DEFAULT_DEALS, GuidedSearchAgent
from cardpit.agents.macao.heuristic import HeuristicAgent
from cardpit.agents.macao.scorer import ScorerAgent
from cardpit.agents.macao.search import SearchAgent
from cardpit.agents.storage.files import read_agent
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MIN_PLAYERS
from cardpit.support.errors import InputError

_TABLE_SIZES = {2: "two", 3: "three", 4: "four"}


def _scorer(name: str, setup: MacaoSetup) -> ScorerAgent:
    trained = read_agent(BUNDLED / f"{name}.safetensors").agent
    return ScorerAgent(setup, trained.weights, trained.flags)


def _champion_v1(setup: MacaoSetup) -> ScorerAgent:
    """Each size of table is a game of its own, so each has its network."""
    return _scorer(f"champion-v1-{_TABLE_SIZES[setup.num_players]}", setup)


def _champion_search(setup: MacaoSetup, deals: int = DEFAULT_DEALS) -> BatchAgent:
    if setup.num_players == MIN_PLAYERS:
        raise InputError(
            "champion-search needs three or four players: with two, the champion's games are too long "
            "to play out. Use champion."
        )
    return GuidedSearchAgent(_champion_v1(setup), deals)


BOTS = {
    **ANY_GAME,
    "greedy": Bot(GreedyAgent, "a uniform legal card or request; draws only when it must"),
    "heuristic": Bot(HeuristicAgent, "rules of thumb"),
    "search": Bot(SearchAgent, "Monte Carlo search; search:N sets the rollouts a move", takes_budget=True),
    "shedder": Bot(partial(_scorer, "shedder-v0"), "the newest shedder"),
    "shedder-v0": Bot(
        partial(_scorer, "shedder-v0"), "a network trained to shed its cards, as a good person does"
    ),
    "champion": Bot(_champion_v1, "the newest champion"),
    "champion-v0": Bot(partial(_scorer, "champion-v0"), "a network trained by self-play"),
    "champion-v1": Bot(_champion_v1, "a network for each size of table, trained to be hard to exploit"),
    "champion-search": Bot(
        _champion_search,
        "the champion with search, for three or four players; champion-search:N sets the deals a move",
        takes_budget=True,
    ),
}
