"""The bundled Macao bots."""

from functools import partial

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.bots import ANY_GAME, Bot
from cardpit.agents.macao.greedy import GreedyAgent
from cardpit.agents.macao.guided_search import DEFAULT_DEALS, GuidedSearchAgent
from cardpit.agents.macao.heuristic import HeuristicAgent
from cardpit.agents.macao.networks import bundled_scorer, extended_shedder
from cardpit.agents.macao.search import SearchAgent
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MIN_PLAYERS
from cardpit.support.errors import InputError


def _champion_search(setup: MacaoSetup, deals: int = DEFAULT_DEALS) -> BatchAgent:
    if setup.num_players == MIN_PLAYERS:
        raise InputError(
            "champion-search needs three or four players: with two, the champion's games are too long "
            "to play out. Use champion."
        )
    return GuidedSearchAgent(bundled_scorer("champion-v1", setup), deals)


BOTS = {
    **ANY_GAME,
    # A random move in a rollout would often be a needless draw, which no real opponent makes.
    "ismcts": ANY_GAME["ismcts"]._replace(make=partial(ANY_GAME["ismcts"].make, rollout_noise=0.0)),
    "greedy": Bot(GreedyAgent, "plays a random legal card, and draws only when it must"),
    "heuristic": Bot(HeuristicAgent, "follows fixed rules of thumb"),
    "search": Bot(
        SearchAgent, "uses Monte Carlo search; search:N plays N rollouts a move", takes_budget=True
    ),
    **{
        name: Bot(partial(bundled_scorer, name), summary)
        for name, summary in {
            "shedder": "is the newest version of shedder",
            "shedder-v0": "is a network trained to get rid of its cards without hoarding",
            "shedder-v1": "adds networks for mau-mau, prsi and crazy-eights to shedder-v0",
            "champion": "is the newest version of champion",
            "champion-v0": "is a network trained by self-play",
            "champion-v1": "has a network for each number of players, trained to be hard to exploit",
        }.items()
    },
    "shedder-extended": Bot(
        extended_shedder, "lets shedder play with jokers, reverse cards and up to six players"
    ),
    "champion-search": Bot(
        _champion_search,
        "adds search to champion, for three or four players; champion-search:N tries N deals a move",
        takes_budget=True,
    ),
}
