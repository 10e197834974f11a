"""Evaluations as the commands print them."""

import dataclasses
import textwrap
from typing import Any

from cardpit.cli.charts import print_charts
from cardpit.cli.common import console
from cardpit.evaluate.blackjack.grading import MISTAKES_SHOWN, Grade
from cardpit.evaluate.blackjack.simulation import Simulation
from cardpit.evaluate.blackjack.tally import FARTHEST_COUNT
from cardpit.evaluate.intervals import with_interval
from cardpit.evaluate.matches import Match
from cardpit.evaluate.result import Result
from cardpit.support.errors import printable

_WIDTH, _DECIMALS = 80, 7
_MANY_UNFINISHED = 0.05


def score_json(simulation: Simulation) -> dict[str, Any]:
    return {name: getattr(simulation, name) for name in ("score", "score_ci95", "n0", "n0_ci95")}


def score_text(simulation: Simulation) -> str:
    return (
        with_interval(simulation.score, simulation.score_ci95, ".1f")
        if simulation.mean > 0
        else "none, since it loses"
    )


def blackjack_json(simulation: Simulation, grade: Grade | None) -> dict[str, Any]:
    values = dataclasses.asdict(simulation)
    del values["ruin"], values["by_true_count"]
    if simulation.options["betting"]:
        return values | {
            **score_json(simulation),
            **({"risk_of_ruin": simulation.ruin.risk} if simulation.ruin else {}),
            "ruin": simulation.ruin and simulation.ruin._asdict(),
            "by_true_count": [each._asdict() for each in simulation.by_true_count],
        }
    if grade is None:
        return values
    return values | {
        "exact_ev": grade.ev,
        "best_ev": grade.best_ev,
        "regret": grade.regret,
        "splits_graded_independently": grade.splits_graded_independently,
        "mistakes": [mistake._asdict() for mistake in grade.mistakes],
        "chart": grade.chart.as_dict(),
    }


def print_blackjack(name: str, simulation: Simulation, grade: Grade | None) -> None:
    unit = "chips" if simulation.options["betting"] else "bets"
    print(f"{printable(name)}, over {simulation.rounds:,} rounds from lasting shoes")
    _print_terms(simulation)
    print(f"  Mean result    {with_interval(simulation.mean, simulation.ci95, '+.5f')} {unit} a round")
    print(f"  Spread         {simulation.standard_deviation:.4g} {unit} (a round's standard deviation)")
    print(f"  Illegal moves  {simulation.illegal_moves:,}")
    if grade:
        _print_grade(grade)
    elif simulation.options["betting"]:
        _print_betting(simulation)


def _print_terms(result: Result) -> None:
    print(
        textwrap.fill(
            result.rules.brief(), _WIDTH, initial_indent="  Rules          ", subsequent_indent=" " * 17
        )
    )
    print(f"  Observation    {result.observation}")


def _print_grade(grade: Grade) -> None:
    print("Exactly, off a full shoe")
    print(f"  Value          {grade.ev:+.7f}\n  Best play      {grade.best_ev:+.7f}")
    print(f"  Regret          {round(grade.regret, 7) + 0:.7f}")
    if grade.splits_graded_independently:
        print("  Split hands are graded independently of each other.")
    print()
    print_charts(console(), {"Its chart": grade.chart, "The best chart": grade.best_chart})
    mistakes = [mistake for mistake in grade.mistakes[:MISTAKES_SHOWN] if round(mistake.cost, _DECIMALS)]
    if mistakes:
        print(f"\n{'Costliest mistakes':24}{'played':11}{'best':11}bets a round")
    for mistake in mistakes:
        row, _, cards = mistake.hand.removesuffix(")").partition(" (")
        print(f"  {f'{row} v {mistake.dealer}':22}{mistake.played:11}{mistake.best:11}{mistake.cost:.7f}")
        if cards:
            print(textwrap.fill(f"with {cards}", _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 4))


def _print_betting(simulation: Simulation) -> None:
    print(f"  SCORE          {score_text(simulation)}")
    if simulation.mean > 0:
        print(f"  N0             {with_interval(simulation.n0, simulation.n0_ci95, ',.0f')} rounds")
    if ruin := simulation.ruin:
        print(
            f"  Risk of ruin   {with_interval(ruin.risk, ruin.ci95, '.2%')}, over {ruin.sittings:,} sittings"
        )
        print(f"                 of up to {ruin.rounds:,} rounds from {ruin.bankroll:,} chips")
    else:
        print("  Risk of ruin   unknown: it takes more --rounds, or a shorter --sitting")
    print(f"\n{'Hi-Lo true count':>16}{'rounds':>9}{'mean bet':>10}{'edge':>9}")
    for each in simulation.by_true_count:
        beyond = {-FARTHEST_COUNT: "up to ", FARTHEST_COUNT: "from "}.get(each.true_count, "")
        print(f"{f'{beyond}{each.true_count:+}':>16}{each.share:9.2%}{each.mean_bet:10.1f}{each.edge:+9.2%}")


def print_macao(name: str, opponents: str, match: Match) -> None:
    print(f"{printable(name)} against {printable(opponents)}, over {match.games:,} games with seats rotated")
    _print_terms(match)
    print(
        f"  Win rate       {with_interval(match.mean, match.ci95, '.1%')}; "
        f"an even share is {match.even_share:.1%}"
    )
    print(f"  By seat        {', '.join(f'{share:.1%}' for share in match.by_seat if share is not None)}")
    print(f"  Unfinished     {match.unfinished:,}, counted as lost")
    print(f"  Illegal moves  {match.illegal_moves:,}")
    print(f"  Steps a game   {match.mean_steps:.1f}")
    if match.unfinished > _MANY_UNFINISHED * match.games:
        print("Many games hit the step limit, as they do when players draw without need.")
        print("random does so all the time and is no yardstick: measure against greedy.")
