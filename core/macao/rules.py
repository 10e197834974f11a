"""Macao's house rules."""

from typing import ClassVar

from cardpit.core.rules import Rules


class MacaoRules(Rules):
    """A Macao rule set. The defaults are the `basic` preset."""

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
    """A jack's request holds until every player, its maker last, has had a turn."""
    optional_request: bool = False
    """A jack or ace may request nothing."""
    wild_queens: bool = False
    """With nothing pending, a queen goes on anything and anything goes on a queen."""
    play_for_places: bool = False
    """Play goes on until one player is left, and rewards fall evenly by place."""
    voluntary_draw: bool = True
    """A player who can play may draw instead."""
