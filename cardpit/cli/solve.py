"""`cardpit solve`."""

from pathlib import Path
from typing import Annotated

import typer

from cardpit.cli.common import AsJson, Changes, Picture, Rules, announce_compiling, console, parse_changes
from cardpit.cli.output import picture_format, print_json
from cardpit.support.files import write_whole


def solve(
    rules: Rules = None,
    changes: Changes = None,
    picture: Picture = None,
    csv: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Save the chart as CSV.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out blackjack's exact house edge and best chart."""
    from cardpit.cli.charts import print_charts
    from cardpit.core.blackjack.rules import BlackjackRules
    from cardpit.solver import solution as solver

    file_format = picture_format(picture) if picture else ""
    announce_compiling()
    solution = solver.solve(BlackjackRules.load(rules, **parse_changes(changes)))
    chart, edge = solution.chart, f"House edge: {-solution.ev:.4%}"
    if picture:
        from cardpit.evaluate.blackjack.plots import plot_chart
        from cardpit.evaluate.plots import picture_of

        write_whole(picture, picture_of(plot_chart(chart, edge), file_format))
    if csv:
        write_whole(csv, chart.as_csv().encode())
    if as_json:
        print_json(
            {
                "ev": solution.ev,
                "chart_ev": solution.chart_ev,
                "rules": dict(solution.rules),
                "chart": chart.as_dict(),
            }
        )
        return
    print(f"{edge} with best play for the cards in hand (ev {solution.ev:+.7f})")
    print(f"            {-solution.chart_ev:.4%} with this chart, off a full shoe\n")
    print_charts(console(), {"Dealer shows": chart})
    if solution.rules.insurance:
        print("The chart never takes insurance.")
