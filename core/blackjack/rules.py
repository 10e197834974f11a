"""Blackjack's rule options."""

import itertools
import re
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from cardpit.core.cards import DECK_SIZE, RANKS, SUITS
from cardpit.core.rules import Rules
from cardpit.support.errors import InputError, quoted
from cardpit.support.settings import ANY_CASE, Real, Whole

MAX_DECKS = 8
MAX_HANDS = 4
MAX_CHIPS = 10**9
_FINEST_PAYOUT = 10_000  # the largest denominator of natural_pays
_CHARLIES = (0, 5, 6, 7)
_MOST_PIPS = 31  # in one hand, with aces at 1
_DEFAULT_DECKS, _DEFAULT_RESHUFFLE_AT = 6, 75

Chips = Annotated[Whole, Field(ge=1, le=MAX_CHIPS)]
_DeckCount = Annotated[Whole, Field(ge=1, le=MAX_DECKS)]
_DECK_COUNT = TypeAdapter[int](_DeckCount)


class BlackjackRules(Rules):
    """A blackjack rule set. The defaults are the `six-deck` preset."""

    game: ClassVar[str] = "blackjack"
    default_preset: ClassVar[str] = "six-deck"
    stated_by_name: ClassVar[dict[str, str]] = {
        "european": "peek",
        "single-deck": "decks",
        "six-deck": "decks",
        "six-to-five": "natural_pays",
        "sutton-barto": "decks",
    }
    alternatives: ClassVar[dict[str, str]] = {"penetration": "reshuffle_at"}

    decks: Annotated[_DeckCount | Literal["infinite"], ANY_CASE] = _DEFAULT_DECKS
    """The number of decks, from 1 to 8, or "infinite" to draw with replacement."""
    reshuffle_at: Annotated[Whole, Field(ge=0)] = _DEFAULT_RESHUFFLE_AT
    """The shoe is reshuffled before a round if at most this many cards are left."""
    dealer_stands_on: Annotated[Whole, Field(ge=12, le=21)] = 17
    """The dealer draws until reaching this total, from 12 to 21."""
    dealer_hits_soft_17: bool = False
    """The dealer also draws to a soft 17."""
    dealer_cards_shown: Annotated[Whole, Field(ge=1, le=2)] = 1
    """With 2, the dealer's hole card is dealt face up."""
    soft_aces: bool = True
    """An ace counts 1 if 11 would bust. If false, aces always count 11, also for the dealer."""
    natural: Annotated[Literal["plain", "wins", "player", "both"], ANY_CASE] = "plain"
    """What 21 on the first two cards is worth: "plain", "wins", "player" or "both"."""
    natural_pays: Annotated[Real, Field(gt=0, le=100)] = 1.0
    """What a winning natural pays, in bets or as odds such as "6:5"."""
    ties: Annotated[Literal["push", "dealer", "player"], ANY_CASE] = "push"
    """Who wins when the totals are equal: "push", "dealer" or "player"."""
    peek: bool = False
    """The dealer checks for a natural before the player acts."""
    double: Annotated[Literal["none", "any", "9-11", "10-11"], ANY_CASE] = "none"
    """Which first two cards may be doubled: "none", "any", or hard "9-11" or "10-11"."""
    double_after_split: bool = False
    """A split hand may be doubled too."""
    max_hands: Annotated[Whole, Field(ge=1, le=MAX_HANDS)] = 1
    """The most hands that splitting may make, up to 4. With 1, there is no splitting."""
    resplit_aces: bool = False
    """A split ace that gets another ace may be split again."""
    hit_split_aces: bool = False
    """A split ace is played like any other hand. If false, it gets one card and stands."""
    late_surrender: bool = False
    """The player may give up half the bet, as the first move of a hand that was not split."""
    insurance: bool = False
    """Against an ace, the player may put half the bet on a dealer natural, which pays 2:1."""
    stands_at_21: bool = True
    """A hand of 21 stands automatically. If false, even a natural may be hit, as in `Blackjack-v1`."""
    charlie: Whole = 0
    """A hand that reaches this many cards (5, 6 or 7) without busting wins, unless a dealer natural does."""
    early_surrender: Annotated[Literal["none", "ten", "any"], ANY_CASE] = "none"
    """The player may surrender before the peek, against "any" card or against a "ten" and below."""
    original_bets_only: bool = False
    """Without `peek`, a winning dealer natural takes only the opening bet."""
    burn_cards: Annotated[Whole, Field(ge=0)] = 0
    """The number of cards put aside face down after each shuffle."""
    chips: Chips = 1000
    """The player's chips at the start of a session."""
    min_bet: Chips = 2
    """The smallest bet."""
    max_bet: Chips = 500
    """The largest bet."""

    @property
    def natural_ratio(self) -> Fraction:
        """`natural_pays` as an exact ratio, so that 6:5 payouts add up without rounding."""
        return Fraction(self.natural_pays).limit_denominator(_FINEST_PAYOUT)

    @property
    def hit_or_stand_only(self) -> bool:
        """Whether hitting and standing are the only moves."""
        return self.double == "none" and self.max_hands == 1 and not (self.surrender or self.insurance)

    @property
    def surrender(self) -> bool:
        """Whether early or late surrender is allowed."""
        return self.late_surrender or self.early_surrender != "none"

    @field_validator("charlie")
    @classmethod
    def _name_the_sizes(cls, cards: int) -> int:
        if cards not in _CHARLIES:
            raise ValueError("should be 5, 6 or 7, or 0 for none")
        return cards

    @field_validator("natural_pays", mode="before")
    @classmethod
    def _read_odds(cls, value: Any) -> Any:
        odds = (
            re.fullmatch(r"\s*(\d{1,9})\s*(?::|/|to)\s*([1-9]\d{0,8})\s*", value)
            if isinstance(value, str)
            else None
        )
        return int(odds[1]) / int(odds[2]) if odds else value

    @field_validator("decks", mode="wrap")
    @classmethod
    def _name_both_forms(cls, value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise ValueError(f'should be a whole number from 1 to {MAX_DECKS}, or "infinite"') from None

    @model_validator(mode="before")
    @classmethod
    def _scale_default_cut_card(cls, values: Any) -> Any:
        return _scaled_cut_card({}, values) | values if isinstance(values, dict) else values

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        # These are all about a dealer natural that may lie hidden.
        in_force = [
            name
            for name in ("peek", "insurance", "late_surrender", "early_surrender", "original_bets_only")
            if getattr(self, name) not in (False, "none")
        ]
        contradictions = {
            f'{name} needs natural="both", not natural="{self.natural}".': self.natural != "both"
            for name in in_force[:1]
        } | {
            f"{name} needs a hole card, so it cannot go with dealer_cards_shown=2.": self.dealer_cards_shown
            == 2
            for name in in_force[:1]
        }
        contradictions |= {
            f"burn_cards={self.burn_cards} leaves too few cards for a round with decks={self.decks}.": (
                self.decks != "infinite" and self.burn_cards > self._spare_cards(self.decks)
            ),
            f"natural_pays={self.natural_pays} cannot be paid exactly; give at most four decimals.": (
                float(self.natural_ratio) != self.natural_pays
            ),
            f"min_bet={self.min_bet} is above max_bet={self.max_bet}.": self.min_bet > self.max_bet,
            f"min_bet={self.min_bet} is above chips={self.chips}.": self.min_bet > self.chips,
        }
        if found := [message for message, holds in contradictions.items() if holds]:
            raise ValueError(" ".join(found))
        return self

    def _spare_cards(self, decks: int) -> int:
        """How many cards of the shoe are left by the longest round, which takes only the lowest cards."""
        values = [min(rank, 10) for rank in range(1, RANKS + 1) for _ in range(SUITS * decks)]
        return sum(pips > _MOST_PIPS * (self.max_hands + 1) for pips in itertools.accumulate(values))

    @classmethod
    def _without_alternatives(cls, preset: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        if "penetration" not in chosen:
            return chosen
        others = dict(chosen)
        share, decks = _share(others.pop("penetration")), (preset | chosen).get("decks", _DEFAULT_DECKS)
        try:
            left = round((1 - share) * _DECK_COUNT.validate_python(decks) * DECK_SIZE)
        except ValidationError:
            raise InputError(f"penetration needs 1 to {MAX_DECKS} decks, not {quoted(decks)}.") from None
        if str(others.setdefault("reshuffle_at", left)) != str(left):
            raise InputError(f"This penetration means reshuffle_at={left}, so set only one of the two.")
        return others

    @classmethod
    def _implied_by(cls, preset: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        try:
            peek = not preset.get("peek") or TypeAdapter(bool).validate_python(chosen.get("peek", True))
        except ValidationError:
            return {}  # reported with the other options
        without_peek = {} if peek else {"insurance": False, "late_surrender": False}
        return without_peek | _scaled_cut_card(preset, chosen)


def _share(penetration: object) -> Fraction:
    found = re.fullmatch(r"\s*(\d{0,3}\.?\d{1,20}|\d{1,3}/[1-9]\d{0,2})\s*(%?)\s*", str(penetration))
    if not (found and 0 < (share := Fraction(found[1]) / (100 if found[2] else 1)) <= 1):
        raise InputError(
            f"Bad blackjack rule option penetration={quoted(penetration)}: "
            "should be the share of the shoe that is dealt, such as 0.75, 75% or 3/4."
        )
    return share


def _scaled_cut_card(preset: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    """`reshuffle_at` at the preset's share of the chosen shoe, rounded down."""
    try:
        decks = _DECK_COUNT.validate_python(chosen.get("decks"))
    except ValidationError:
        return {}  # it is not set, is infinite, or is reported with the other options
    if preset.get("decks", "infinite") == "infinite":  # which has no share of its own
        return {"reshuffle_at": _DEFAULT_RESHUFFLE_AT * decks // _DEFAULT_DECKS}
    return {"reshuffle_at": preset["reshuffle_at"] * decks // preset["decks"]}
