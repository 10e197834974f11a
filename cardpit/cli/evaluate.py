"""`cardpit evaluate`."""

import dataclasses
import warnings
from typing import Annotated, Any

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
from cardpit.cli.output import Output
from cardpit.cli.policies import find_policy

app = typer.Typer(help="Measure how good an agent is.", no_args_is_help=True, rich_markup_mode=None)

AGENT_HELP = "A bot's name, an agent file, a CSV chart, a .npy table, or your own code as FILE.py:NAME."
AgentName = Annotated[str, typer.Option("--agent", metavar="A", help=AGENT_HELP)]
Betting = Annotated[bool, typer.Option("--betting", help="Let the agent choose its bets, and count chips.")]
Rounds = Annotated[
    int, typer.Option("--rounds", help="Rounds to simulate, over as many sittings as it takes.")
]
Games = Annotated[int, typer.Option("--games", help="Games to play; each deal is played from every seat.")]
Opponents = Annotated[
    str | None,
    typer.Option("--opponents", metavar="BOT,...", help="One for each other seat. [default: greedy]"),
]
ROUNDS, GAMES = 1_000_000, 2000


def blackjack_options(rules: str | None, changes: list[str] | None, **flags: Any) -> dict[str, Any]:
    """Any of the `flags` that was given turns betting on."""
    from cardpit.core.blackjack.setup import BlackjackSetup

    given = {name: value for name, value in flags.items() if value is not None and value is not False}
    return BlackjackSetup.keywords(env_options(rules, changes)) | ({"betting": True} | given if given else {})


def macao_options(rules: str | None, changes: list[str] | None, opponents: str | None) -> dict[str, Any]:
    from cardpit.core.macao.setup import MacaoSetup

    others = (
        {} if opponents is None else {"opponents": [find_policy(name) for name in split_names(opponents)]}
    )
    return MacaoSetup.keywords(env_options(rules, changes)) | others


@app.command()
def blackjack(
    agent: AgentName,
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
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Grade a blackjack agent against the exact optimum, and simulate it."""
    from cardpit.cli import reports
    from cardpit.evaluate.blackjack.grading import NoExactGrade
    from cardpit.evaluate.functions import evaluate_blackjack, grade

    announce_compiling()
    output, policy = Output(as_json, as_csv), find_policy(agent)
    options = blackjack_options(rules, changes, betting=betting, chips=bankroll, max_rounds=sitting)
    with playing(rounds) as progress:
        simulation = evaluate_blackjack(
            policy, rounds=rounds, seed=seed, workers=workers, ray=ray, progress=progress, **options
        )
    graded = None
    if not simulation.options["betting"]:
        try:
            with warnings.catch_warnings(action="ignore"):  # the simulation has given them
                graded = grade(policy, **options)
        except NoExactGrade as reason:
            warnings.warn(str(reason), stacklevel=1)
    values = (
        {"agent": agent, "seed": seed}
        | reports.blackjack_json(simulation, graded)
        | {"table": simulation.options}
    )
    output.show(values, lambda: reports.print_blackjack(agent, simulation, graded))


@app.command()
def macao(
    agent: AgentName,
    opponents: Opponents = None,
    rules: Rules = None,
    changes: Changes = None,
    games: Games = GAMES,
    seed: Seed = 0,
    workers: WorkerCount = 1,
    ray: Ray = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Find a Macao agent's win rate."""
    from cardpit.cli import reports
    from cardpit.evaluate import evaluate_macao

    announce_compiling()
    output, options = Output(as_json, as_csv), macao_options(rules, changes, opponents)
    with playing(games) as progress:
        match = evaluate_macao(
            find_policy(agent),
            games=games,
            seed=seed,
            workers=workers,
            ray=ray,
            progress=progress,
            **options,
        )
    against = opponents or "greedy"
    output.show(
        {"agent": agent, "opponents": against, "seed": seed}
        | dataclasses.asdict(match)
        | {"table": match.options},
        lambda: reports.print_macao(agent, against, match),
    )
