"""The drills: hands that matter or that the player gets wrong, and cards to count."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np
from rich.text import Text

from cardpit.agents.blackjack.counting.systems import System
from cardpit.core.blackjack.hands import CARD_VALUES, VALUE_PLACES
from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.table import ACE_VALUE, INSURE, STAND, SURRENDER, TEN_VALUE
from cardpit.core.blackjack.view import view_table
from cardpit.core.cards import CARD_NAMES, DECK_SIZE
from cardpit.envs.blackjack.env import BlackjackEnv
from cardpit.play.line_view.blackjack_display import BlackjackScreen
from cardpit.play.line_view.blackjack_prompt import BlackjackSeat
from cardpit.play.line_view.cards import CardArt
from cardpit.play.line_view.terminal import Terminal, counted
from cardpit.play.sessions.blackjack.coach import Coach
from cardpit.play.sessions.blackjack.drill_progress import (
    LEARNED_AFTER,
    Progress,
    Record,
    note_answer,
    strategy_drill,
)
from cardpit.solver.blackjack.best_chart import hand_rows
from cardpit.solver.blackjack.cells import COLUMNS, cards_name, row_name
from cardpit.solver.blackjack.game import UNSPLIT
from cardpit.solver.blackjack.solution import situations, solve
from cardpit.support.errors import InputError, printable

_WEAK_SHARE = 0.4  # of the hands, once the player has weak cells
_CLOSE_CALL = 0.1  # bets; a cell matters less and less once its best move leads by more
_LEARNED_WEIGHT = 0.3
_BLINK = 0.1  # of the time for a card, in which none shows
_CELLS_ACROSS = 11

Key = TypeVar("Key")
Deal = tuple[tuple[int, ...], tuple[int, ...]]  # the values of the hand, and of the dealer's show


class Cells:
    """The first decisions under some rules, by the names of their cells in the chart."""

    def __init__(self, rules: BlackjackRules) -> None:
        self.deals: dict[str, dict[Deal, float]] = {}  # with their probabilities
        self._margins: dict[str, float] = {}
        for each in situations(solve(rules)):
            legal, rows, counts = each.game.legal[UNSPLIT], hand_rows(each.game), each.game.hands.counts
            for node in np.flatnonzero((each.dealt > 0) & (legal.sum(axis=1) > 1)):
                cell, hand = (
                    cell_name(row_name(rows[node]), cards_name(each.shown)),
                    np.repeat(np.arange(1, TEN_VALUE + 1), counts[node].astype(int)),
                )
                self.deals.setdefault(cell, {})[tuple(hand.tolist()), each.shown] = (
                    each.probability * each.dealt[node]
                )
                second, best = np.sort(each.best.moves[node][legal[node]])[-2:]
                self._margins[cell] = best - second

    def pick(
        self, records: Mapping[str, Record], last: str | None, generator: np.random.Generator
    ) -> tuple[str, Deal]:
        """Common cells that are easy to get wrong come most, and the player's weak ones most of all."""
        weak = {cell: 1.0 for cell in self.deals if cell != last and records.get(cell, Record()).is_weak}
        weights = {
            cell: sum(deals.values()) ** 0.5
            / (1 + (self._margins[cell] / _CLOSE_CALL) ** 2)
            * (_LEARNED_WEIGHT if records.get(cell, Record()).streak >= LEARNED_AFTER else 1)
            for cell, deals in self.deals.items()
            if cell != last
        }
        cell = _drawn(weak if weak and generator.random() < _WEAK_SHARE else weights, generator)
        return cell, _drawn(self.deals[cell], generator)


def cell_name(row: str, column: str) -> str:
    return f"{row} v {column}"


def _drawn(weights: Mapping[Key, float], generator: np.random.Generator) -> Key:
    shares = np.array(list(weights.values()))
    return list(weights)[generator.choice(len(shares), p=shares / shares.sum())]


def _stacked(deal: Deal, generator: np.random.Generator) -> list[str]:
    """In the order of the deal, with a hole card that makes no natural."""
    (first, second), (up_card, *shown) = generator.permutation(deal[0]), deal[1]
    hole = shown[0] if shown else generator.integers(ACE_VALUE + 1, TEN_VALUE)
    deck = generator.permutation(DECK_SIZE).tolist()
    cards = (
        next(card for card in deck if CARD_VALUES[card] == value) for value in (first, up_card, second, hole)
    )
    return [CARD_NAMES[deck.pop(deck.index(card))] for card in cards]


def drill_strategy(
    terminal: Terminal, rules: BlackjackRules, hands: int, path: Path, generator: np.random.Generator
) -> Iterator[bool]:
    """Yields whether each hand was played right."""
    drill, cells, env = strategy_drill(rules), Cells(rules), BlackjackEnv(rules=rules)
    records, coach, cell = Progress.read(path).drills.get(drill, {}), Coach(env.setup), None
    seat = BlackjackSeat(env.setup, BlackjackScreen(terminal, rules))
    for number in range(1, hands + 1):
        cell, deal = cells.pick(records, cell, generator)
        observation, info = env.reset(options={"cards": _stacked(deal, generator)})
        if view_table(env.batch.tables, 0).moves == (STAND, INSURE):  # which the chart always declines
            observation, *_, info = env.step(STAND)
        terminal.say(f"\nHand {number} of {hands}", "bold")
        while True:
            view = view_table(env.batch.tables, 0)
            verdict = coach.judge(
                coach.advise(view, observation, info["action_mask"]), seat.choose(view, info["action_mask"])
            )
            if view.phase != "insurance" or verdict.is_mistake or verdict.move == SURRENDER:
                break
            observation, *_, info = env.step(verdict.move)
        terminal.say(verdict.remark() or "Right.", "red" if verdict.is_mistake else "green")
        records = note_answer(path, drill, cell, not verdict.is_mistake)
        yield not verdict.is_mistake


def drill_count(
    terminal: Terminal,
    system: System,
    runs: int,
    cards: int,
    pace: float,
    path: Path,
    generator: np.random.Generator,
) -> Iterator[bool]:
    """Yields whether each run of cards was counted right. `pace` is in seconds a card."""
    art, tags = CardArt(terminal), np.array(system.tags)
    Progress.read(path)  # so that a bad file is refused before the work
    terminal.say(
        f"{system.name}: "
        + "  ".join(f"{cards_name([value])} {tags[value - 1]:+g}" for (value,) in COLUMNS[1])
    )
    for number in range(1, runs + 1):
        terminal.read(
            f"\nRun {number} of {runs}: count from 0. Press Enter",
            "Add up the tags of the cards as they come.",
        )
        dealt = generator.permutation(DECK_SIZE * -(-(cards + 1) // DECK_SIZE))[:cards] % DECK_SIZE
        for card in dealt.tolist():
            terminal.flash(art.large(card), pace * (1 - _BLINK))
            terminal.pause(pace * _BLINK)
        count = round(float(tags[VALUE_PLACES[dealt]].sum()), 6) + 0.0
        right = (
            terminal.ask("The running count", _a_count, "Type the sum of the tags, such as -2 or 1.5.")
            == count
        )
        terminal.say("Right." if right else f"It is {count:+g}.", "green" if right else "red")
        note_answer(path, f"count {system.name}", f"{pace:g} s a card", right)
        yield right


def _a_count(answer: str) -> float:
    try:
        return float(answer.replace(",", ".").replace("−", "-").replace(" ", ""))
    except ValueError:
        raise InputError("Type a number, such as -2 or 1.5.") from None


def show_progress(terminal: Terminal, rules: BlackjackRules, path: Path) -> None:
    drills, chart = Progress.read(path).drills, solve(rules).chart
    records = drills.get(strategy_drill(rules), {})
    terminal.say(f"\nYour cells under {rules.brief()}", "bold")
    asked = [row for row in chart.rows if any(cell_name(row, column) in records for column in chart.columns)]
    for first in range(0, len(chart.columns) * bool(asked), _CELLS_ACROSS):
        columns = chart.columns[first : first + _CELLS_ACROSS]
        terminal.say(" " * 8 + "".join(f"{column:^6}" for column in columns))
        for row in asked:
            marks = (_mark(records.get(cell_name(row, column)), chart[row, column]) for column in columns)
            terminal.say(Text(f"{row:8}").append_text(Text().join(marks)))
    weak = sum(record.is_weak for record in records.values())
    legend = f"Each shows its right move, until you make that {LEARNED_AFTER} times running."
    told = f"{counted(weak, 'weak cell')} of the {len(records)} asked. {legend * bool(weak)}"
    terminal.say(told.strip() if asked else "No hands yet.")
    for drill, by_pace in drills.items():
        for pace, record in by_pace.items() if drill.startswith("count") else ():
            terminal.say(
                printable(
                    f"{drill.capitalize()} at {pace}: {record.asked - record.wrong} right of {record.asked}."
                )
            )


def _mark(record: Record | None, move: str) -> Text:
    if record is None:
        return Text(f"{'.':^6}", "dim")
    return Text(f"{move + '!':^6}", "bold white on red") if record.is_weak else Text(f"{'ok':^6}", "green")
