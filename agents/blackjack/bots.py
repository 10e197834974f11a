"""The bundled blackjack bots."""

from functools import partial

from cardpit import configs
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.blackjack import baselines
from cardpit.agents.blackjack.chart_agent import ChartAgent
from cardpit.agents.blackjack.counting.hi_lo import hi_lo
from cardpit.agents.blackjack.counting.strategy import counting
from cardpit.agents.blackjack.counting.systems import System
from cardpit.agents.bots import ANY_GAME, BUNDLED, Bot
from cardpit.agents.storage.files import read_agent
from cardpit.agents.storage.stored import warn_of_changes
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError
from cardpit.support.settings import NameOrPath, as_choice


def _counter(name: str, setup: BlackjackSetup) -> BatchAgent:
    trained = read_agent(BUNDLED / f"{name}.safetensors").agent
    agent = ChartAgent(setup, trained.weights)
    stakes = {"chips", "min_bet", "max_bet"}  # it bets within whatever those are
    warn_of_changes("counter", trained.setup.rules.model_dump(exclude=stakes), dict(setup.rules))
    return agent


def system_bot(source: NameOrPath | System, setup: Setup) -> BatchAgent:
    if not isinstance(setup, BlackjackSetup):
        raise InputError(f"A counting system plays blackjack, and this table is {setup.game.name}.")
    system = source if isinstance(source, System) else System.load(source)
    return counting(system, setup.rules).agent(setup)


def bot_name(system: str) -> str:
    """The agent that plays a counting system. The bot `hi-lo` is a simpler player than that system."""
    return "hi-lo-full" if as_choice(system) == "hi-lo" else system


def _ismcts(setup: BlackjackSetup, *budget: int) -> BatchAgent:
    if setup.betting:
        raise InputError("ismcts searches one round, and so cannot bet. Give it a table without betting.")
    return ANY_GAME["ismcts"].make(setup, *budget)


BOTS = {
    **ANY_GAME,
    "ismcts": ANY_GAME["ismcts"]._replace(make=_ismcts),
    "dealer": Bot(baselines.dealer, "follows the dealer's rule for hitting and standing"),
    "basic": Bot(baselines.basic, "plays basic strategy, the best chart of hand totals"),
    "optimal": Bot(baselines.OptimalAgent, "makes the best move for the exact cards in its hand"),
    "hi-lo": Bot(hi_lo, "counts by Hi-Lo, and bets the minimum or the maximum"),
    **{
        bot_name(name): Bot(
            partial(system_bot, name),
            f"counts by {name}, with all indices and the best bet ramp",
        )
        for name in configs.bundled("counts")
    },
    "counter": Bot(partial(_counter, "counter-v1"), "is the newest version of counter"),
    "counter-v0": Bot(
        partial(_counter, "counter-v0"),
        "learned a count from casino rounds, and bets the minimum or the maximum",
    ),
    "counter-v1": Bot(partial(_counter, "counter-v1"), "learned a count and a bet ramp from casino rounds"),
}
