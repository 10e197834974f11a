"""The cells of a strategy chart in a file: a grid with any separator, or one cell a line."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cardpit.agents.blackjack.charts.words import (
    Hand,
    dealer_values,
    hands_named,
    is_card_or_total,
    moves_named,
    plain,
    section_of,
)
from cardpit.core.blackjack.table import VALUES
from cardpit.support.errors import InputError, quoted

_SEPARATORS = (",", ";", "\t", "|", " ")
# The largest real chart, for a dealer who shows both cards, has about 2,200 cells.
MAX_CELLS, MAX_LINES, MAX_CHARACTERS = 5000, 5000, 100_000
_COMMENT_OR_EMPTY = re.compile(r"""[\s"']*#|[\s"',;|]*$""")
_HEADING_WORDS = 3
_HAND_TITLES = re.compile("hand|player|total|sum|kind|type|soft|hard|ace|pair")
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")

Line = tuple[int, list[str]]


class Cell(NamedTuple):
    hands: list[Hand]
    dealer: tuple[int, ...]
    text: str
    section: str | None
    where: str  # for messages


def cells_in(text: str) -> list[Cell]:
    """Each separator is tried, since a title or a legend misleads `csv.Sniffer`."""
    content = _content(text)
    readings = [(_lines(content, separator), separator == " ") for separator in _SEPARATORS]
    for lines, by_spaces in readings:
        if any(_dealer_columns(row) for _, row in lines):
            return _within_limit(_grid_cells(lines, by_spaces))
    for lines, _ in readings:
        if sum(len(row) >= 3 and any(map(moves_named, row)) for _, row in lines) >= VALUES:
            return _within_limit(_listed_cells(lines))
    raise InputError(
        "it has no header line of the dealer's cards, such as 2, 3 … 10, A, "
        "nor lines of a hand, a dealer's card and a move"
    )


def _content(text: str) -> dict[int, str]:
    """The lines that are neither empty nor comments, by number. Their size is checked before any parsing."""
    numbered = enumerate(text.splitlines(), start=1)
    content = {number: line for number, line in numbered if line and not _COMMENT_OR_EMPTY.match(line)}
    if len(content) > MAX_LINES or sum(map(len, content.values())) > MAX_CHARACTERS:
        raise InputError(
            f"apart from comments and empty lines, it has more than {MAX_LINES:,} lines or "
            f"{MAX_CHARACTERS:,} characters, the limits for a chart"
        )
    return content


def _within_limit(cells: Iterable[Cell]) -> list[Cell]:
    if len(found := list(itertools.islice(cells, MAX_CELLS + 1))) > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} cells, the limit for a chart")
    return found


def _lines(content: dict[int, str], separator: str) -> list[Line]:
    lines = []
    for number, line in content.items():
        line = " ".join(line.split()) if separator == " " else line
        try:
            row = [
                cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
        except csv.Error as error:
            raise InputError(f"line {number} is not CSV: {error}") from None
        if any(row):
            lines.append((number, row))
    return lines


def _dealer_columns(row: list[str]) -> dict[int, tuple[int, ...]]:
    """By position, if this is a header. One that lacks a card is still taken, so that the gap gets named."""
    columns = {position: values for position, cell in enumerate(row) if (values := dealer_values(cell))}
    return columns if len(set(columns.values())) >= VALUES - 1 else {}


def _grid_cells(lines: list[Line], by_spaces: bool) -> Iterator[Cell]:
    header: list[str] = []
    section: str | None = None
    heading: str | None = None  # the last one, which may be that of the next header
    for number, row in lines:
        if found := _dealer_columns(row):
            # A title over the first block may name the whole chart, so it counts only for "soft" and "pairs".
            above = heading if header or heading in ("soft", "pair") else None
            header, columns, first = row, found, min(found)
            section = section_of(" ".join(row[:first])) or above
            heading = None
            continue
        if not header:
            heading = _heading(row)
            continue
        start = 1 if by_spaces else max(first, 1)
        width = max(columns) - first + 1
        # A name may have been split: A,7 without quotes, or "hard 16" between spaces.
        while len(row) > start + width and row[start + width] and is_card_or_total(row[start]):
            start += 1
        name = " ".join(filter(None, row[:start]))
        section = (start > 1 and section_of(row[0])) or section
        hands = hands_named(name, section)
        if not hands:
            if sum(bool(moves_named(cell)) for cell in row) > width // 2 and not any(
                "=" in cell for cell in row
            ):
                raise InputError(
                    f"line {number} has moves, but {quoted(name)} is not a hand that cardpit knows"
                )
            heading = _heading(row)
            section = heading or section
            continue
        if len(row) > start + width and moves_named(row[start + width]) and not any(header[first + width :]):
            raise InputError(f"line {number}, row {quoted(name)}, has more cells than the header")
        for position, dealer in columns.items():
            text = row[start + position - first] if start + position - first < len(row) else ""
            where = f"line {number}, row {quoted(name)}, column {quoted(header[position])}"
            yield Cell(hands, dealer, text, section, where)


def _heading(row: list[str]) -> str | None:
    """The section that a line opens. A note or a legend is longer, or says what a letter means."""
    line = " ".join(row)
    return section_of(line) if len(line.split()) <= _HEADING_WORDS and "=" not in line else None


def _listed_cells(lines: list[Line]) -> Iterator[Cell]:
    """Without a header, the hand comes first, then the dealer's card, then the move."""
    titles: list[str] = []
    dealer_at, move_at, started = -2, -1, False
    for number, row in lines:
        named = [plain(cell) for cell in row]
        dealers = [at for at, title in enumerate(named) if re.search(r"dealer|up ?_?card|^up$", title)]
        moves = [
            at for at, title in enumerate(named) if re.search(r"action|move|decision|strategy|play$", title)
        ]
        if dealers and moves and dealers[0] != moves[-1]:
            titles, dealer_at, move_at = named, dealers[0], moves[-1]
            continue
        if not titles:
            while not row[-1]:
                row.pop()
        row += [""] * (max(len(titles), 2) - len(row))
        dealer = dealer_values(row[dealer_at])
        if not (dealer or moves_named(row[move_at])) or not (started or dealer or titles):
            continue  # a title or a note
        started, others = True, set(range(len(row))) - {dealer_at % len(row), move_at % len(row)}
        others = {at for at in others if at < len(titles) and _HAND_TITLES.search(titles[at])} or others
        parts = [_hand_part(titles[at] if at < len(titles) else "", row[at]) for at in sorted(others)]
        name = " ".join(sorted(filter(None, parts), key=lambda part: section_of(part) is None))
        where = f"line {number}, row {quoted(name)}, column {quoted(row[dealer_at])}"
        if not dealer or not (hands := hands_named(name, None)):
            raise InputError(f"{where}: that is not a {'hand' if dealer else 'card'} that cardpit knows")
        yield Cell(hands, dealer, row[move_at], None, where)


def _hand_part(title: str, cell: str) -> str:
    """A yes-or-no column, such as usable_ace, names the kind of hand."""
    if re.search("soft|ace|pair", title) and plain(cell) in (*_YES, *_NO):
        return "" if plain(cell) in _NO else "pair" if "pair" in title else "soft"
    return cell
