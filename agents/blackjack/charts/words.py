"""How published strategy charts name the dealer's cards, the player's hands and the moves."""

import functools
import re
import unicodedata
from typing import NamedTuple

from cardpit.core.blackjack.observation import LOWEST_TOTAL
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
from cardpit.solver.blackjack.cells import LOWEST_SOFT

HARD, SOFT, PAIR = KINDS = ("hard", "soft", "pair")
_ACE_HIGH = 11
_CACHED_WORDS = 256  # a chart repeats a few spellings in all its cells

_NUMBERS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_VALUES = {
    **{name: value for value, word in enumerate(_NUMBERS, start=2) for name in (word, str(value))},
    **dict.fromkeys(("t", "x", "j", "q", "k", "jack", "queen", "king", "face"), TEN_VALUE),
    **dict.fromkeys(("a", "ace", "1", str(_ACE_HIGH), "1/11", "11/1"), ACE_VALUE),
}
_CARD = r"(10|[2-9atjqk])"
_KIND_WORDS = {"hard": HARD, "h": HARD, "soft": SOFT, "s": SOFT, "pairs": PAIR, "pair": PAIR, "p": PAIR}

_MOVE_WORDS = {
    **dict.fromkeys(("s", "st", "stand", "stay", "stick"), STAND),
    **dict.fromkeys(("h", "hit"), HIT),
    **dict.fromkeys(("d", "dd", "db", "dbl", "double"), DOUBLE),
    **dict.fromkeys(("p", "y", "yes", "sp", "spl", "split"), SPLIT),
    **dict.fromkeys(("r", "u", "su", "sr", "sur", "surr", "surrender"), SURRENDER),
}
_FILLERS = {"if", "allowed", "possible", "else", "otherwise", "or", "down"}
NO_SPLIT = -1  # "N": the pair is played by its total
_SPECIAL_CELLS = {"n": (NO_SPLIT,), "no": (NO_SPLIT,), "y n": (SPLIT, NO_SPLIT), "don t split": (NO_SPLIT,)}


class Hand(NamedTuple):
    kind: str
    number: int  # the total or, of a pair, each card's value

    def __str__(self) -> str:
        card = "A" if self.number == ACE_VALUE else self.number
        return f"{card},{card}" if self.kind == PAIR else f"{self.kind} {self.number}"


@functools.lru_cache(_CACHED_WORDS)
def plain(text: str) -> str:
    """Without letter case, stray spaces, Markdown's stars, a spreadsheet's leading quote or its ".0"."""
    text = re.sub(r"[‐-―−]", "-", unicodedata.normalize("NFKC", text).lower()).strip("'\"* \t")
    return " ".join(re.sub(r"(?<=\d)\.0+$", "", text).split())


@functools.lru_cache(_CACHED_WORDS)
def dealer_values(text: str) -> tuple[int, ...] | None:
    """One card or, for a dealer who shows both, two. "10,J,Q,K" is one."""
    name = plain(text)
    if name in _VALUES:
        return (_VALUES[name],)
    values = tuple(_VALUES.get(part, 0) for part in re.split(r" ?[,/ -] ?", name))
    if len(values) > 2 and set(values) == {TEN_VALUE}:
        return (TEN_VALUE,)
    return values if len(values) == 2 and all(values) else None


def is_card_or_total(text: str) -> bool:
    return bool(re.fullmatch(r"(\d+|[at])\+?", plain(text)))


def section_of(text: str) -> str | None:
    """The one kind of hand, or "surrender", that a heading names."""
    words = {
        "pair" if word.startswith(("pair", "split")) else word for word in re.findall("[a-z]+", plain(text))
    }
    named = words & {*KINDS, "surrender"}
    return named.pop() if len(named) == 1 else None


def hands_named(text: str, section: str | None) -> list[Hand]:
    """Those of a row's name, if it is one: "16", "13-16", "17+", "soft 18", "A,7", "88", "T-T"."""
    name = re.sub(r"\b(totals?|hands?|of|a(?= pair))\b", "", plain(text)).strip(" :")
    said = re.fullmatch(rf"({'|'.join(_KIND_WORDS)})(?![a-z]{{2}})[ :,_-]*(.+)", name)
    kind, name = (_KIND_WORDS[said[1]], said[2].strip()) if said else (None, name)
    if by_cards := _by_cards(name, kind or section):
        return [] if kind and kind != by_cards[0].kind else by_cards
    kind = kind or (section if section in KINDS else HARD)
    lowest = LOWEST_SOFT if kind == SOFT else LOWEST_TOTAL
    for pattern, ends in (
        (r"(\d\d?)", lambda only: (only, only)),
        (r"(\d\d?) ?(?:-|to) ?(\d\d?)", lambda *both: sorted(both)),
        (
            r"(?:>=|≥) ?(\d\d?)|(\d\d?) ?(?:\+|(?:or|and) (?:more|higher|up|above|over))",
            lambda low: (low, TWENTY_ONE),
        ),
        (
            r"(?:<=|≤) ?(\d\d?)|(\d\d?) ?(?:-|(?:or|and) (?:less|lower|below|under))",
            lambda high: (lowest, high),
        ),
    ):
        if kind != PAIR and (found := re.fullmatch(pattern, name)):
            first, last = ends(*map(int, filter(None, found.groups())))
            fits = first <= last <= TWENTY_ONE and last >= lowest
            return [Hand(kind, total) for total in range(max(first, lowest), last + 1)] if fits else []
    return []


def _by_cards(name: str, kind: str | None) -> list[Hand]:
    if (kind == PAIR or name.endswith("s")) and (value := _VALUES.get(name.rstrip("s").rstrip("'"))):
        return [Hand(PAIR, value)]
    two_cards = rf"{_CARD} ?[,/&+. -]? ?{_CARD}"
    if not (
        found := re.fullmatch(rf"{two_cards}(?:(\+)| ?(?:-|to) ?{two_cards})?", name.replace("ace", "a"))
    ):
        return []
    first, last = _two_cards(found[1], found[2]), _two_cards(found[4] or found[1], found[5] or found[2])
    if first is None or last is None or first.kind != last.kind:
        return []
    low, high = sorted((first.number, TWENTY_ONE if found[3] and first.kind == SOFT else last.number))
    return [Hand(first.kind, number) for number in range(low, high + 1)]


def _two_cards(first: str, second: str) -> Hand | None:
    low, high = sorted((_VALUES[first], _VALUES[second]))
    if low == high:
        return Hand(PAIR, low)
    return Hand(SOFT, high + _ACE_HIGH) if low == ACE_VALUE else None


@functools.lru_cache(_CACHED_WORDS)
def moves_named(text: str) -> tuple[int, ...] | None:
    """A cell's move, and the one to make where that is not allowed, if it names one."""
    words = re.findall(r"[^\W_]+", plain(text))
    if special := _SPECIAL_CELLS.get(" ".join(words)):
        return special
    words = [word for word in words if word not in _FILLERS]
    if len(words) == 1 and words[0] not in _MOVE_WORDS:
        words = list(words[0])  # "Dh", "Rs"
    if not 1 <= len(words) <= 2 or not all(word in _MOVE_WORDS for word in words):
        return None
    moves = tuple(_MOVE_WORDS[word] for word in words)
    return moves if len(moves) == 1 or moves[0] not in (STAND, HIT, moves[1]) else None
