"""`cardpit evaluate`."""

import contextlib
import functools
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cardpit.cli.common import (
    AsCsv,
    AsJson,
    Changes,
    Ray,
    Rules,
    Seed,
    WorkerCount,
    announce_compiling,
    env_options,
    playing,
    split_names,
)
from cardpit.cli.many_agents import Values, agents_in, print_rows, rows_for
from cardpit.cli.output.formats import Output
from cardpit.support.errors import CannotReproduce

if TYPE_CHECKING:
    from cardpit.cli.output.reports import BlackjackResults

app = typer.Typer(help="Measure how good an agent is.", no_args_is_help=True, rich_markup_mode=None)

AGENT_HELP = "A bot's name, an agent file, a chart, a Q-table, or your own code as FILE.py:NAME."
AgentName = Annotated[str, typer.Option("--agent", metavar="A", help=AGENT_HELP)]
AgentNames = Annotated[
    list[str],
    typer.Option(
        "--agent", metavar="A", help=f"{AGENT_HELP} Repeat it, or name a folder, to get a row for each."
    ),
]
TimeLimit = Annotated[
    float, typer.Option("--time-limit", metavar="SECONDS", help="For each agent, where there are several.")
]
Betting = Annotated[bool, typer.Option("--betting", help="Let the agent choose its bets, and count chips.")]
Rounds = Annotated[
    int, typer.Option("--rounds", help="Rounds to simulate, over as many sittings as it takes.")
]
Games = Annotated[int, typer.Option("--games", help="Games to play; each deal is played from every seat.")]
Opponents = Annotated[
    str | None,
    typer.Option("--opponents", metavar="BOT,...", help="One for each other seat. [default: greedy]"),
]
ROUNDS, GAMES, SECONDS = 1_000_000, 2000, 300
_MEASURED_ROUNDS = 100_000


def blackjack_options(rules: str | None, changes: list[str] | None, **flags: Any) -> dict[str, Any]:
    """Any of the `flags` that was given turns betting on."""
    from cardpit.core.blackjack.setup import BlackjackSetup
    from cardpit.envs.unwrapping import env_named

    given = {name: value for name, value in flags.items() if value is not None and value is not False}
    options = env_options(rules, changes)
    if "rules" in options:
        named, others = env_named(options.pop("rules"), options)
        options = {"rules": named} | others
    return BlackjackSetup.keywords(options) | ({"betting": True} | given if given else {})


def macao_options(rules: str | None, changes: list[str] | None, opponents: str | None) -> dict[str, Any]:
    from cardpit.core.macao.setup import MacaoSetup

    others = {} if opponents is None else {"opponents": split_names(opponents)}
    return MacaoSetup.keywords(env_options(rules, changes)) | others


@app.command()
def blackjack(
    agents: AgentNames,
    rules: Rules = None,
    changes: Changes = None,
    betting: Betting = False,
    rounds: Rounds = ROUNDS,
    bankroll: Annotated[
        int | None, typer.Option("--bankroll", help="Chips at the start of each sitting.")
    ] = None,
    sitting: Annotated[
        int | None, typer.Option("--sitting", help="Rounds in a sitting, for the risk of ruin.")
    ] = None,
    seed: Seed = 0,
    workers: WorkerCount = 1,
    ray: Ray = None,
    time_limit: TimeLimit = SECONDS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Grade a blackjack agent against the exact optimum, and simulate it."""
    from cardpit.cli.output import reports

    announce_compiling()
    output, names = Output(as_json, as_csv), agents_in(agents)
    options = blackjack_options(rules, changes, betting=betting, chips=bankroll, max_rounds=sitting)
    evaluate = functools.partial(_blackjack_results, rounds=rounds, seed=seed, options=options)
    if names != agents[:1]:
        _check_options("basic", evaluate, rounds=min(rounds, 2))
        rows = rows_for(names, lambda name: evaluate(name).values(seed), workers, time_limit)
        _show_rows(output, rows, reports.BLACKJACK_COLUMNS)
        return
    with playing(rounds) as progress, contextlib.redirect_stdout(sys.stderr):
        results = evaluate(names[0], workers=workers, ray=ray, progress=progress)
    output.show(
        {"agent": names[0]} | results.values(seed), lambda: reports.print_blackjack(names[0], results)
    )


@app.command()
def macao(
    agents: AgentNames,
    opponents: Opponents = None,
    rules: Rules = None,
    changes: Changes = None,
    games: Games = GAMES,
    seed: Seed = 0,
    workers: WorkerCount = 1,
    ray: Ray = None,
    time_limit: TimeLimit = SECONDS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Find a Macao agent's win rate."""
    from cardpit.cli.output import reports
    from cardpit.evaluate import evaluate_macao

    announce_compiling()
    output, names, against = Output(as_json, as_csv), agents_in(agents), opponents or "greedy"
    evaluate: Callable[..., Any] = functools.partial(
        evaluate_macao, games=games, seed=seed, **macao_options(rules, changes, opponents)
    )
    if names != agents[:1]:
        _check_options("greedy", evaluate, games=min(games, 1))
        rows = rows_for(
            names, lambda name: reports.match_values(evaluate(name), against, seed), workers, time_limit
        )
        _show_rows(output, rows, reports.MATCH_COLUMNS)
        return
    with playing(games) as progress, contextlib.redirect_stdout(sys.stderr):
        match = evaluate(names[0], workers=workers, ray=ray, progress=progress)
    values = {"agent": names[0]} | reports.match_values(match, against, seed)
    output.show(values, lambda: reports.print_macao(names[0], against, match))


def _blackjack_results(
    name: str, rounds: int, seed: int, options: dict[str, Any], **job: Any
) -> "BlackjackResults":
    from cardpit.agents.sources import open_source
    from cardpit.cli.output.reports import BlackjackResults
    from cardpit.evaluate import evaluate_blackjack, grade, measure_regret

    source, simulation = open_source(name, runs_code=True), None
    with contextlib.suppress(CannotReproduce):  # grading says why
        simulation = evaluate_blackjack(source, rounds=rounds, seed=seed, **options, **job)
    if simulation and simulation.options["betting"]:
        return BlackjackResults(simulation)
    with warnings.catch_warnings(action="ignore"):  # the simulation has given them
        try:
            return BlackjackResults(simulation, grade(source, **options))
        except CannotReproduce as error:
            reason = str(error)
        measured = measure_regret(source, rounds=min(rounds, _MEASURED_ROUNDS), seed=seed, **options)
    warnings.warn(reason, stacklevel=1)
    return BlackjackResults(simulation, measured=measured)


def _check_options(bot: str, evaluate: Callable[..., object], **size: int) -> None:
    """A wrong option is the command's own error, and not every agent's. This also compiles the rules once."""
    evaluate(bot, **size)


def _show_rows(output: Output, rows: list[Values], columns: dict[str, Callable[[Values], str]]) -> None:
    output.show({"agents": rows}, lambda: print_rows(rows, columns), rows)
