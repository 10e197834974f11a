"""Cards on the screen: drawn in colour where the terminal can, and named where it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from cardpit.core.cards import CARD_NAMES, RANK_NAMES, rank_of, suit_of
from cardpit.play.terminal import Terminal

SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
FACE_DOWN = None


@dataclass(frozen=True)
class Deck:
    ranks: tuple[str, ...]
    suits: tuple[str, ...]
    colours: tuple[str, ...]


DECKS = {
    "french": Deck(RANK_NAMES, tuple("♣♦♥♠"), ("black", "red", "red", "black")),
    "german": Deck(
        (*RANK_NAMES[:-4], *"BDKA"),
        ("acorns", "bells", "hearts", "leaves"),
        ("orange4", "dark_orange3", "red", "dark_green"),
    ),
}


class CardArt:
    def __init__(self, terminal: Terminal, style: str = "french") -> None:
        self._terminal, self._deck = terminal, DECKS[style]
        self._french = style == "french"

    def name(self, card: int | None) -> str:
        if card is FACE_DOWN:
            return "??"
        rank, suit = self._deck.ranks[rank_of(card)], self._deck.suits[suit_of(card)]
        if not self._french:
            return f"{rank}-{suit}"
        return rank + suit if self._terminal.draws_cards else CARD_NAMES[card]

    def show(self, title: str, cards: Sequence[int | None]) -> None:
        """Cards on the table, at full size."""
        if not self._terminal.draws_cards:
            self._terminal.say(f"{title}: {' '.join(map(self.name, cards))}")
            return
        self._terminal.say(title, "bold")
        self._lay_out([self._large(card) for card in cards])

    def show_hand(self, title: str, cards: Sequence[int], playable: Sequence[bool]) -> None:
        """A hand of any size, numbered from 1, with a star on each card that can be played."""
        marked = list(enumerate(zip(cards, playable, strict=True), start=1))
        if not self._terminal.draws_cards:
            self._terminal.say(
                f"{title}: "
                + "  ".join(f"{number}:{self.name(card)}{'*' * ok}" for number, (card, ok) in marked)
            )
            return
        self._terminal.say(title, "bold")
        self._lay_out(
            [
                [*self._small(card, ok), Text(f"{number}{'*' * ok}".center(5), "bold green" if ok else "dim")]
                for number, (card, ok) in marked
            ]
        )

    def _large(self, card: int | None) -> list[Text]:
        width = 5 if self._french else 6
        if card is FACE_DOWN:
            return _framed(["░" * width] * 3, "blue on bright_white")
        rank, suit = self._deck.ranks[rank_of(card)], self._deck.suits[suit_of(card)]
        return _framed(
            [rank.ljust(width), suit.center(width), rank.rjust(width)],
            f"{self._deck.colours[suit_of(card)]} on bright_white",
        )

    def _small(self, card: int, bright: bool) -> list[Text]:
        return _framed(
            [self.name(card).rjust(3)],
            f"{self._deck.colours[suit_of(card)]} on {'bright_white' if bright else 'white'}",
        )

    def _lay_out(self, drawings: Sequence[list[Text]]) -> None:
        across = max(self._terminal.width // (len(drawings[0][0]) + 1), 1) if drawings else 1
        for start in range(0, len(drawings), across):
            for line in zip(*drawings[start : start + across], strict=True):
                self._terminal.say(Text(" ").join(line))


def _framed(lines: list[str], style: str) -> list[Text]:
    edge = "─" * len(lines[0])
    return [Text(line, style) for line in (f"┌{edge}┐", *(f"│{line}│" for line in lines), f"└{edge}┘")]
