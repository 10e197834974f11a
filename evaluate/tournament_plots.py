"""The picture of a tournament."""

import numpy as np

from cardpit.evaluate.plots import new_figure, picture_of
from cardpit.evaluate.round_robin import Tournament

_LONGEST_LABEL = 24


def tournament_picture(result: Tournament, file_format: str) -> bytes:
    names = [standing.name for standing in result.standings]
    labels = [name[-_LONGEST_LABEL:].replace("$", r"\$") for name in names]  # $ would start a formula
    figure = new_figure(6 + 0.7 * len(names), 2.5 + 0.45 * len(names))
    matrix, ratings = figure.subplots(1, 2, sharey=True)
    rates = np.array([[result.win_rates[alone].get(others, np.nan) for others in names] for alone in names])
    reach = max(result.even_share, 1 - result.even_share)
    matrix.imshow(rates - result.even_share, cmap="RdYlGn", vmin=-reach, vmax=reach, aspect="auto")
    for row, column in np.argwhere(~np.isnan(rates)):
        matrix.text(column, row, f"{rates[row, column]:.0%}", ha="center", va="center")
    matrix.set_xticks(range(len(names)), labels, rotation=30, ha="right")
    matrix.set_yticks(range(len(names)), labels)
    matrix.set_title("Win rate of the row against the column")
    for row, standing in enumerate(result.standings):
        ratings.plot(standing.ci95, [row, row], "|-", [standing.rating], [row], ".", color="tab:blue")
    ratings.set_title("Rating, with its 95% interval")
    ratings.grid(alpha=0.3)
    return picture_of(figure, file_format)
