"""A published strategy chart as an agent. It plays in compiled code, as `basic` does."""

import re
from pathlib import Path

from cardpit.agents.blackjack.charts.agent import ChartAgent, plain_chart
from cardpit.agents.blackjack.charts.cells import Cell, cells_in
from cardpit.agents.blackjack.charts.words import (
    HARD,
    NO_SPLIT,
    PAIR,
    SOFT,
    Hand,
    hands_named,
    moves_named,
    plain,
)
from cardpit.core.blackjack.observation import LOWEST_TOTAL
from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.blackjack.table import (
    ACE_VALUE,
    DOUBLE,
    HIT,
    SPLIT,
    STAND,
    SURRENDER,
    TEN_VALUE,
    TWENTY_ONE,
)
from cardpit.core.setup import Setup
from cardpit.solver.blackjack.cells import (
    COLUMNS,
    LOWEST_SOFT,
    PLAY_ON,
    blank_chart,
    cards_name,
    column_of,
    row_of,
)
from cardpit.solver.blackjack.printed_chart import RULES_PREFIX
from cardpit.solver.blackjack.solution import solve
from cardpit.support.errors import InputError, quoted
from cardpit.support.settings import FORMAT_VERSION
from cardpit.support.text import read_text
from cardpit.support.versions import check_version

MAX_FILE_BYTES = 1 << 20
_STANDS_FROM = {HARD: 17, SOFT: 18}  # where a chart's bare "D" or "R" no longer means "or else hit"
_HITS_UP_TO = 8
_NEVER_SPLIT = (5, TEN_VALUE)  # charts often leave these pairs to their totals

Moves = tuple[int, ...]  # in order of preference
Column = dict[Hand, Moves]


def read_chart(path: Path) -> str:
    return read_text(path, MAX_FILE_BYTES, "a chart")


def chart_rules(text: str, name: str = "the chart") -> BlackjackRules | None:
    """Read the rules that a chart was made for, from the comment line that `Chart.as_csv` writes.

    Args:
        text: The chart, as `read_chart` or `Chart.as_csv` returns it.
        name: What an error message calls the chart.

    Returns:
        The rules, or None if the chart carries none.

    Raises:
        InputError: The line is damaged or from a newer release, or two such lines differ.
    """
    # A spreadsheet may put the line in quotes, and add separators after it.
    lines = {line.strip("\"',;|\t\r ") for line in re.findall(f"(?i){RULES_PREFIX}(.*)", text)}
    if not lines:
        return None
    try:
        if len(lines) > 1:
            raise InputError("it has several lines of rules, and they differ")
        options = {}
        for word in lines.pop().split():
            option, _, value = word.partition("=")
            if not value or option in options:
                raise InputError(f"{quoted(word)} should be OPTION=VALUE, with each option once")
            options[option] = value
        check_version(options.pop("version", FORMAT_VERSION), FORMAT_VERSION)
        if not options:
            raise InputError("its line of rules is empty")
        return BlackjackRules.load(options)
    except InputError as error:
        raise InputError(f"Cannot read the rules in {name}: {str(error).rstrip('.')}.") from None


def chart_agent(text: str, name: str, setup: Setup) -> ChartAgent:
    if not isinstance(setup, BlackjackSetup):
        raise InputError(f"{name} is a blackjack chart, and this table is {setup.game.name}.")
    rules = setup.rules
    try:
        columns = _columns(cells_in(text), rules)
        needed = solve(rules).chart.as_dict()
        scores = blank_chart(rules.dealer_cards_shown)
        for number, shown in enumerate(COLUMNS[rules.dealer_cards_shown]):
            column = _completed(columns.get(number, {}))
            for row, cells in needed.items():
                if cells.get(cards_name(shown)) and hands_named(row, None)[0] not in column:
                    raise InputError(f"it has no move for row {row!r}, column {cards_name(shown)!r}")
            for hand in column:
                total = _total_of(hand)
                row_number = row_of(total.number, total.kind == SOFT, (hand.kind == PAIR) << SPLIT)
                moves = column[hand] + column.get(total, ()) * (hand.kind == PAIR)
                for rank, move in enumerate(reversed(moves), start=1):
                    scores[number, row_number, move] = rank
                scores[number, row_number, PLAY_ON] = len(moves) * (moves[:1] != (SURRENDER,))
    except InputError as error:
        raise InputError(f"Cannot use {name} as a chart: {error}.") from None
    return plain_chart(setup, scores)


def _columns(cells: list[Cell], rules: BlackjackRules) -> dict[int, Column]:
    """By the column's number."""
    columns: dict[int, Column] = {}
    sources: dict[tuple[int, Hand], Cell] = {}
    filled = [cell for cell in cells if cell.text.strip("-– ")]
    spellings = {plain(cell.text): moves_named(cell.text) for cell in filled}
    for cell in sorted(filled, key=lambda cell: cell.section == "surrender"):
        if len(cell.dealer) != rules.dealer_cards_shown:
            raise InputError(f"{cell.where}: these rules have dealer_cards_shown={rules.dealer_cards_shown}")
        number = column_of(cell.dealer)
        column = columns.setdefault(number, {})
        for hand in cell.hands:
            if cell.section == "surrender" and hand in column:  # a block of its own, laid over the others
                column[hand] = (SURRENDER,) * _surrenders(cell) + column[hand]
                continue
            moves, first = _moves(cell, hand, spellings, rules), sources.setdefault((number, hand), cell)
            if column.setdefault(hand, moves) != moves:
                raise InputError(
                    f"{cell.where}, has {quoted(cell.text)} for {hand}, "
                    f"but {first.where}, has {quoted(first.text)}"
                )
    return columns


def _surrenders(cell: Cell) -> bool:
    if (moves := moves_named(cell.text)) is None:
        raise InputError(f"{cell.where}: {quoted(cell.text)} is not a move")
    return moves[0] == SURRENDER or plain(cell.text) in ("y", "yes")


def _moves(cell: Cell, hand: Hand, spellings: dict[str, Moves | None], rules: BlackjackRules) -> Moves:
    """What a cell means, with the move to fall back on where the chart leaves that unsaid."""
    moves, said = moves_named(cell.text), f"{cell.where}: {quoted(cell.text)}"
    if moves is None:
        raise InputError(f"{said} is not a move. Write S, H, Dh, Ds, P, Rh, Rs or Rp, or the words")
    if hand.kind == PAIR:
        if (
            plain(cell.text) == "s"
            and (SPLIT,) not in spellings.values()
            and {"st", "stand"} & spellings.keys()
        ):
            raise InputError(f"{said} could be split or stand. Write P for a split")
        if moves[0] == SPLIT and len(moves) == 2:  # "Ph", "Y/N": split only where a split hand may double
            moves = moves[not rules.double_after_split :]
        if moves == (SURRENDER,) and hand.number == _HITS_UP_TO:
            moves = (SURRENDER, SPLIT)
        return tuple(move for move in moves if move != NO_SPLIT)
    if SPLIT in moves or NO_SPLIT in moves:
        raise InputError(f"{said} is about splitting, and {hand} is not a pair")
    if moves[-1] in (STAND, HIT):
        return moves
    if hand.number < _STANDS_FROM[hand.kind]:
        return (*moves, HIT)
    if moves == (DOUBLE,) and hand.kind == SOFT:
        if (DOUBLE, STAND) not in spellings.values():
            raise InputError(f"{said} does not say what to do where a double is not allowed. Write Ds or Dh")
        return DOUBLE, HIT
    return (*moves, STAND)


def _total_of(hand: Hand) -> Hand:
    if hand.kind != PAIR:
        return hand
    return Hand(SOFT, LOWEST_SOFT) if hand.number == ACE_VALUE else Hand(HARD, 2 * hand.number)


def _completed(column: Column) -> Column:
    """With the rows that charts leave out because they go without saying."""
    implied: Column = {Hand(kind, TWENTY_ONE): (STAND,) for kind in (HARD, SOFT)}
    implied |= {Hand(HARD, LOWEST_TOTAL): (HIT,), Hand(SOFT, LOWEST_SOFT): (HIT,)}
    implied |= {Hand(PAIR, value): () for value in _NEVER_SPLIT}
    for kind in (HARD, SOFT):
        totals = sorted(hand.number for hand in column if hand.kind == kind and hand.number != TWENTY_ONE)
        if (
            totals
            and totals[-1] >= _STANDS_FROM[kind] + (kind == SOFT)
            and column[Hand(kind, totals[-1])] == (STAND,)
        ):
            implied |= {Hand(kind, total): (STAND,) for total in range(totals[-1], TWENTY_ONE)}
        if totals and totals[0] <= _HITS_UP_TO and column[Hand(kind, totals[0])] == (HIT,):
            implied |= {Hand(kind, total): (HIT,) for total in range(LOWEST_TOTAL, totals[0])}
    return implied | column
