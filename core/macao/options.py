"""Macao's rule options. Each is declared here once, with its default and its meaning."""

from typing import Annotated, Literal

from pydantic import Field

from cardpit.core.cards import DECK_SIZE, RANK_NAMES, SUIT_NAMES
from cardpit.core.macao.card_options import Cards, Ranks, Strengths, Suits
from cardpit.core.rules import Rules
from cardpit.support.settings import ANY_CASE, Whole

MAX_JOKERS = 3


class HouseOptions(Rules):
    """The house rules: switches, or numbers up to 127, on top of a deck and its effects.

    One that is declared here is a keyword, an option of rule files and a field of the table, where the rules
    read it as `table.NAME`. Add a new one at the end, with a default that leaves the game as it was.

    The descriptions of the switches are part of a language model's prompt. Rewording one changes the prompt,
    so that stored transcripts no longer match it.
    """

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
    call_penalty: Annotated[Whole, Field(ge=0, le=DECK_SIZE)] = 0
    """The cards that a person takes for going down to one card without calling. Bots always call."""
    start_card_acts: bool = False
    """A turned-up skip or reverse card acts, and any card goes on a turned-up request card."""
    wild_on_wild: bool = True
    """A wild card may go on a wild card."""
    jokers: Annotated[Whole, Field(ge=0, le=MAX_JOKERS)] = 0
    """The number of jokers, up to 3. A joker is played as any legal card, which its player names."""


class MacaoOptions(HouseOptions):
    """The deck and the effects of its cards. `MacaoRules` checks that they fit together."""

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
    reverse_cards: Cards = ()
    """These turn the order of play round."""
    wild_cards: Cards = ()
    """These go on any card and on a request, but not on a war or a skip."""
    draw_ends_turn: bool = True
    """Drawing a card ends the turn. Otherwise the same player acts again."""
