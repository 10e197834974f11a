"""Blackjack's rule options."""

from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from cardpit.core.rules import Rules
from cardpit.support.settings import ANY_CASE, Real, Whole

MAX_DECKS = 8
MAX_HANDS = 4
MAX_CHIPS = 10**9
_FINEST_PAYOUT = 10_000  # the largest denominator of natural_pays

Chips = Annotated[Whole, Field(ge=1, le=MAX_CHIPS)]


class BlackjackRules(Rules):
    """A blackjack rule set. The defaults are the `six-deck` preset."""

    game: ClassVar[str] = "blackjack"
    default_preset: ClassVar[str] = "six-deck"

    decks: Annotated[Annotated[Whole, Field(ge=1, le=MAX_DECKS)] | Literal["infinite"], ANY_CASE] = 6
    """1 to 8 decks, or "infinite" to draw with replacement."""
    reshuffle_at: Annotated[Whole, Field(ge=0)] = 75
    """Reshuffle before a round when at most this many cards are left."""
    dealer_stands_on: Annotated[Whole, Field(ge=12, le=21)] = 17
    """The dealer draws below this total, 12 to 21."""
    dealer_hits_soft_17: bool = False
    """The dealer also draws to a soft 17."""
    dealer_cards_shown: Annotated[Whole, Field(ge=1, le=2)] = 1
    """1, or 2 to deal the hole card face up."""
    soft_aces: bool = True
    """An ace counts 1 where 11 would bust. Off: it is always 11, for both sides."""
    natural: Annotated[Literal["plain", "wins", "player", "both"], ANY_CASE] = "plain"
    """What 21 on the first two cards is worth: "plain", "wins", "player" or "both"."""
    natural_pays: Annotated[Real, Field(gt=0, le=100)] = 1.0
    """What a winning natural pays, in bets."""
    ties: Annotated[Literal["push", "dealer", "player"], ANY_CASE] = "push"
    """Who takes equal totals: "push", "dealer" or "player"."""
    peek: bool = False
    """The dealer checks for a natural before the player acts."""
    double: Annotated[Literal["none", "any", "9-11", "10-11"], ANY_CASE] = "none"
    """Which first two cards may be doubled: "none", "any", or hard "9-11" or "10-11"."""
    double_after_split: bool = False
    """A split hand may be doubled too."""
    max_hands: Annotated[Whole, Field(ge=1, le=MAX_HANDS)] = 1
    """How many hands splitting may make, 1 to 4. 1 means no splitting."""
    resplit_aces: bool = False
    """A split ace that gets another ace may be split again."""
    hit_split_aces: bool = False
    """A split ace plays on like any split hand, instead of standing on one card."""
    late_surrender: bool = False
    """The first decision of an unsplit hand may be to give up half the bet."""
    insurance: bool = False
    """Against an ace, half the bet may be put on a dealer natural, at 2:1."""
    stands_at_21: bool = True
    """A hand at 21 stands by itself. Off: it waits and may be hit, a natural too, as in `Blackjack-v1`."""
    chips: Chips = 1000
    """The player's chips at the start of a sitting."""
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
        return self.double == "none" and self.max_hands == 1 and not (self.late_surrender or self.insurance)

    @field_validator("decks", mode="wrap")
    @classmethod
    def _name_both_forms(cls, value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise ValueError(f'should be a whole number from 1 to {MAX_DECKS}, or "infinite"') from None

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        contradictions = {
            f'peek needs natural="both", not natural="{self.natural}".': self.peek and self.natural != "both",
            "peek needs a hole card, so it cannot go with dealer_cards_shown=2.": (
                self.peek and self.dealer_cards_shown == 2
            ),
            "insurance needs peek.": self.insurance and not self.peek,
            "late_surrender needs peek.": self.late_surrender and not self.peek,
            f"natural_pays={self.natural_pays} cannot be paid exactly; give at most four decimals.": (
                float(self.natural_ratio) != self.natural_pays
            ),
            f"min_bet={self.min_bet} is above max_bet={self.max_bet}.": self.min_bet > self.max_bet,
            f"min_bet={self.min_bet} is above chips={self.chips}.": self.min_bet > self.chips,
        }
        if found := [message for message, holds in contradictions.items() if holds]:
            raise ValueError(" ".join(found))
        return self

    @classmethod
    def _implied_by(cls, chosen: dict[str, Any]) -> dict[str, Any]:
        try:
            peek = TypeAdapter(bool).validate_python(chosen["peek"]) if "peek" in chosen else True
        except ValidationError:
            return {}  # reported with the other options
        return {} if peek else {"insurance": False, "late_surrender": False}
