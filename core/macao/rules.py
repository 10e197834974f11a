"""Macao's house rules, its deck, and the effects of its cards."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from cardpit.core.cards import DECK_SIZE, FIVE, RANK_NAMES, SUIT_NAMES, TEN
from cardpit.core.macao.card_options import Cards, Ranks, Strengths, Suits, option_text
from cardpit.core.macao.effects import deck_of, effects_of
from cardpit.core.macao.table import MIN_PLAYERS
from cardpit.core.rules import Rules
from cardpit.support.errors import InputError
from cardpit.support.settings import ANY_CASE, Whole


class MacaoRules(Rules):
    """A Macao rule set. The defaults are the `basic` preset.

    An effect's cards are named by rank ("7", in every suit) or in full ("KH"), and a full name wins over
    a rank. `war_cards` takes a dict, and holds its pairs: `dict(rules.war_cards)` gives it back.
    """

    game: ClassVar[str] = "macao"
    default_preset: ClassVar[str] = "basic"

    several_of_a_rank: bool = False
    """More cards of the same rank may follow in one turn, and their effects add up."""
    first_card_saves: bool = False
    """The first card drawn, also against a war, may be played at once if it is legal."""
    king_of_spades_attacks: bool = False
    """The king of spades is a war card worth 5 that attacks the previous player."""
    plain_start_card: bool = False
    """Cards are turned up until one is a 5 to 10."""
    request_lasts_a_round: bool = False
    """A rank request holds until every player, its maker last, has had a turn."""
    optional_request: bool = False
    """The player of a request card may request nothing."""
    wild_queens: bool = False
    """With nothing pending, a queen goes on anything and anything goes on a queen."""
    play_for_places: bool = False
    """Play goes on until one player is left, and rewards fall evenly by place."""
    voluntary_draw: bool = True
    """A player who can play may draw instead."""

    ranks: Ranks = RANK_NAMES
    """The ranks in the deck."""
    suits: Suits = SUIT_NAMES
    """The suits in the deck."""
    hand_size: Annotated[Whole, Field(ge=1, le=DECK_SIZE)] = 5
    """Cards dealt to each player."""
    reshuffle: bool = True
    """An empty stock is refilled from the pile. Otherwise the game ends there, and the fewest cards win."""
    war_cards: Strengths = (("2", 2), ("3", 3), ("KH", 5))
    """Each of these adds that many cards to a war."""
    skip_cards: Cards = ("4",)
    """These cost the next player a turn."""
    skip_answer: Annotated[Literal["adds", "passes", "none"], ANY_CASE] = "adds"
    """A skip card played in answer adds a lost turn, or passes the one on. With none, nothing answers."""
    rank_request_cards: Cards = ("J",)
    """The player of one of these requests a rank from 5 to 10."""
    suit_request_cards: Cards = ("A",)
    """The player of one of these requests a suit."""
    cancel_cards: Cards = ("QH",)
    """These cancel whatever is pending."""
    wild_cards: Cards = ()
    """These go on any card and on a request, but not on a war or a skip."""
    draw_ends_turn: bool = True
    """Drawing a card ends the turn. Otherwise the same player acts again."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        effects = effects_of(self, deck_of(self))
        check_deal(self, MIN_PLAYERS)
        for option, is_used in (
            ("rank_request_cards", effects.rank_request_cards),
            ("plain_start_card", self.plain_start_card),
        ):
            if is_used and not set(self.ranks) & set(RANK_NAMES[FIVE : TEN + 1]):
                raise ValueError(
                    f"{option} needs a rank from 5 to 10 in the deck, and ranks={option_text(self.ranks)}."
                )
        return self

    def changes_from(self, preset: dict[str, Any]) -> dict[str, Any]:
        return {option: option_text(value) for option, value in super().changes_from(preset).items()}


# The switches on top of a deck and its effects. The champions' recipes depend on their order.
HOUSE_RULES = (
    "several_of_a_rank",
    "first_card_saves",
    "king_of_spades_attacks",
    "plain_start_card",
    "request_lasts_a_round",
    "optional_request",
    "wild_queens",
    "play_for_places",
    "voluntary_draw",
)


def most_players(rules: MacaoRules) -> int:
    """How many hands the deck can deal, with a card left to turn up."""
    return (deck_of(rules).bit_count() - 1) // rules.hand_size


def check_deal(rules: MacaoRules, players: int) -> None:
    if players > most_players(rules):
        raise InputError(
            f"hand_size={rules.hand_size} with num_players={players} needs {players * rules.hand_size + 1} "
            f"cards, one of them to turn up, but ranks and suits make a deck of {deck_of(rules).bit_count()}."
        )
