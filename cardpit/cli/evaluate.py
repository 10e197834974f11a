"""`cardpit evaluate`."""

import dataclasses
from typing import Annotated, Any

import typer

from cardpit.cli.common import (
    AsJson,
    Changes,
    Rules,
    Seed,
    announce_compiling,
    print_json,
    progress_bar,
    split_names,
    table_options,
)
from cardpit.cli.policies import find_policy

app = typer.Typer(help="Measure how good an agent is.", no_args_is_help=True, rich_markup_mode=None)

AgentName = Annotated[
    str,
    typer.Option(
        "--agent", metavar="A", help="A bot's name, an agent file, or your own code as FILE.py:NAME."
    ),
]


@app.command()
def blackjack(
    agent: AgentName,
    rules: Rules = None,
    changes: Changes = None,
    betting: Annotated[
        bool, typer.Option("--betting", help="Let the agent choose its bets, and count chips.")
    ] = False,
    rounds: Annotated[
        int, typer.Option("--rounds", help="Rounds to simulate, over as many sittings as it takes.")
    ] = 1_000_000,
    bankroll: Annotated[
        int | None, typer.Option("--bankroll", help="Chips at the start of each sitting.")
    ] = None,
    sitting: Annotated[
        int | None, typer.Option("--sitting", help="Rounds in a sitting, for the risk of ruin.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Grade a blackjack agent against the exact optimum, and simulate it."""
    from cardpit.agents.loading import load_agent, own_options
    from cardpit.cli import reports
    from cardpit.core.blackjack.setup import BlackjackSetup
    from cardpit.evaluate.blackjack.grading import grade_agent
    from cardpit.evaluate.blackjack.simulation import simulate

    announce_compiling()
    options = BlackjackSetup.keywords(table_options(rules, changes))
    if betting or bankroll is not None or sitting is not None:
        given = {"betting": True, "chips": bankroll, "max_rounds": sitting}
        options |= {name: value for name, value in given.items() if value is not None}
    policy = find_policy(agent)
    setup = BlackjackSetup(**own_options(policy, BlackjackSetup, options.pop("rules", None), options))
    player = load_agent(policy, setup, seed)
    with progress_bar("Playing", rounds) as update:
        simulation = simulate(player, setup, rounds, seed, lambda done: update(advance=done))
    graded = None if setup.betting else grade_agent(player, setup)
    if as_json:
        print_json(
            {"agent": agent, "seed": seed}
            | reports.blackjack_json(simulation, graded)
            | {"table": setup.options()}
        )
    else:
        reports.print_blackjack(agent, simulation, graded)


@app.command()
def macao(
    agent: AgentName,
    opponents: Annotated[
        str | None,
        typer.Option("--opponents", metavar="BOT,...", help="One for each other seat. [default: greedy]"),
    ] = None,
    rules: Rules = None,
    changes: Changes = None,
    games: Annotated[
        int, typer.Option("--games", help="Games to play; each deal is played from every seat.")
    ] = 2000,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find a Macao agent's win rate."""
    from cardpit.cli import reports
    from cardpit.core.macao.setup import MacaoSetup
    from cardpit.evaluate import evaluate_macao

    announce_compiling()
    options: dict[str, Any] = MacaoSetup.keywords(table_options(rules, changes))
    others = None if opponents is None else [find_policy(name) for name in split_names(opponents)]
    with progress_bar("Playing", games) as update:
        match = evaluate_macao(
            find_policy(agent),
            others,
            games=games,
            seed=seed,
            progress=lambda done: update(advance=done),
            **options,
        )
    if as_json:
        print_json(
            {"agent": agent, "opponents": opponents or "greedy", "seed": seed} | dataclasses.asdict(match)
        )
    else:
        reports.print_macao(agent, opponents or "greedy", match)
