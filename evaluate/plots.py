"""Pictures that belong to no one game.

Figures are made without pyplot, so no window or backend is touched.
"""

import functools
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cardpit.support.errors import needs_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Figure
else:
    Figure = Any  # Matplotlib is slow to import and optional, so that waits for the first figure


def new_figure(width: float, height: float) -> Figure:
    with needs_extra("train", "Drawing a picture"):
        import matplotlib.figure
    figure = matplotlib.figure.Figure(figsize=(width, height), dpi=110, layout="constrained")
    vars(figure)["_repr_png_"] = functools.partial(picture_of, figure)  # for a notebook without pyplot
    return figure


def picture_of(figure: Figure, file_format: str = "png") -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=file_format)
    return content.getvalue()


def curve_figure(steps: Sequence[float], ratings: Sequence[float], rating: str) -> Figure:
    figure = new_figure(6, 4)
    axes = figure.subplots()
    axes.plot(steps, ratings, marker="o")
    axes.set(xlabel="training steps", ylabel=rating.replace("_", " "))
    if rating in ("regret", "exploitability") and min(ratings) > 0:
        axes.set_yscale("log")
    axes.grid(alpha=0.3)
    return figure
