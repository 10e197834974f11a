"""The built-in bots, by game and name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cardpit import configs
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.blackjack import baselines
from cardpit.agents.blackjack.chart import ChartAgent
from cardpit.agents.blackjack.counting import counting
from cardpit.agents.blackjack.hi_lo import hi_lo
from cardpit.agents.blackjack.systems import System
from cardpit.agents.files import read_agent
from cardpit.agents.macao.greedy import GreedyAgent
from cardpit.agents.macao.guided_search import DEFAULT_DEALS, GuidedSearchAgent
from cardpit.agents.macao.heuristic import HeuristicAgent
from cardpit.agents.macao.scorer import ScorerAgent
from cardpit.agents.macao.search import SearchAgent
from cardpit.agents.stored import warn_of_changes
from cardpit.agents.uniform import RandomAgent
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MIN_PLAYERS
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, quoted, unknown
from cardpit.support.settings import Source

BUNDLED = Path(__file__).parent / "bundled"
_TABLE_SIZES = {2: "two", 3: "three", 4: "four"}


class Bot(NamedTuple):
    make: Callable[..., BatchAgent]  # from a setup, and a budget if it takes one
    summary: str
    takes_budget: bool = False


def _counter(name: str, setup: BlackjackSetup) -> BatchAgent:
    trained = read_agent(BUNDLED / f"{name}.safetensors").agent
    agent = ChartAgent(setup, trained.weights)
    stakes = {"chips", "min_bet", "max_bet"}  # it bets within whatever those are
    warn_of_changes("counter", trained.setup.rules.model_dump(exclude=stakes), dict(setup.rules))
    return agent


def system_bot(source: Source, setup: Setup) -> BatchAgent:
    if not isinstance(setup, BlackjackSetup):
        raise InputError(f"A counting system plays blackjack, and this table is {setup.game.name}.")
    return counting(System.load(source), setup.rules).agent(setup)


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


_ANY_GAME = {"random": Bot(RandomAgent, "uniform over the legal actions")}
BOTS: dict[str, dict[str, Bot]] = {
    "blackjack": {
        **_ANY_GAME,
        "dealer": Bot(baselines.dealer, "plays as the dealer does"),
        "basic": Bot(baselines.basic, "the best chart by total"),
        "optimal": Bot(baselines.OptimalAgent, "best play for the cards in hand"),
        "hi-lo": Bot(hi_lo, "the Hi-Lo count, with the Illustrious 18"),
        **{
            f"{name}-full" if name == "hi-lo" else name: Bot(
                partial(system_bot, name),
                f"the counting system {name}, with all its indices and its best ramp",
            )
            for name in configs.bundled("counts")
        },
        "counter": Bot(partial(_counter, "counter-v1"), "the newest counter"),
        "counter-v0": Bot(
            partial(_counter, "counter-v0"),
            "a count learned from played casino rounds; bets the least or the most",
        ),
        "counter-v1": Bot(
            partial(_counter, "counter-v1"), "a count and a ramp of bets, learned from played casino rounds"
        ),
    },
    "macao": {
        **_ANY_GAME,
        "greedy": Bot(GreedyAgent, "a uniform legal card or request; draws only when it must"),
        "heuristic": Bot(HeuristicAgent, "rules of thumb"),
        "search": Bot(
            SearchAgent, "Monte Carlo search; search:N sets the rollouts a move", takes_budget=True
        ),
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
    },
}


def bots_of(game: str) -> dict[str, Bot]:
    return BOTS.get(game, _ANY_GAME)


def is_bot(text: str) -> bool:
    return any(_name_and_budget(text)[0] in bots for bots in BOTS.values())


def named_bot(text: str, setup: Setup) -> BatchAgent:
    name, budget = _name_and_budget(text)
    bots = bots_of(setup.game.name)
    if name not in bots:
        for game in BOTS:
            if name in BOTS[game]:
                raise InputError(f"{name} plays {game}, and this table is {setup.game.name}.")
        raise InputError(
            f"{unknown(f'{setup.game.name} bot', text, bots)} A path to an agent file works too."
        )
    if not budget:
        return bots[name].make(setup)
    if not bots[name].takes_budget:
        raise InputError(f"{name} takes no budget, so leave out {quoted(':' + budget)}.")
    return bots[name].make(setup, int(budget) if budget.isdecimal() and len(budget) < 20 else budget)


def _name_and_budget(text: str) -> tuple[str, str]:
    name, _, budget = text.strip().lower().replace("_", "-").partition(":")
    return name, budget
