"""Results as a notebook shows them."""

from collections.abc import Iterable
from html import escape


def html_table(caption: str, rows: Iterable[Iterable[object]], header: Iterable[object] = ()) -> str:
    """The first cell of each row is its heading. Whatever the cells hold stays text."""

    def cells(tag: str, values: Iterable[object]) -> str:
        return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)

    lines = [cells("th", header), *(cells("th", [first]) + cells("td", rest) for first, *rest in rows)]
    return (
        f"<table>{cells('caption', [caption])}{''.join(f'<tr>{line}</tr>' for line in lines if line)}</table>"
    )
