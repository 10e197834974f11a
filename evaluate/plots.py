"""Pictures that belong to no one game.

Figures are made without pyplot, so no window or backend is touched.
"""

import io
from collections.abc import Sequence

from cardpit.support.errors import needs_extra

with needs_extra("train", "Drawing a picture"):
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def picture_of(figure: Figure, file_format: str = "png") -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=file_format)
    return content.getvalue()


def curve_picture(steps: Sequence[float], ratings: Sequence[float], rating: str) -> bytes:
    figure = new_figure(6, 4)
    axes = figure.subplots()
    axes.plot(steps, ratings, marker="o")
    axes.set(xlabel="training steps", ylabel=rating.replace("_", " "))
    if rating == "regret" and min(ratings) > 0:
        axes.set_yscale("log")
    axes.grid(alpha=0.3)
    return picture_of(figure)
