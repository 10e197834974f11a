"""What a Macao seat must recall beside the moves: its cards, when it got each, and the first top card."""

from cardpit.core.bits import holds
from cardpit.core.cards import CARD_NAMES, DECK_SIZE, RANK_NAMES, SUIT_NAMES, rank_of, suit_of
from cardpit.core.engine.information import MAX_MOVES, Recollection
from cardpit.core.macao.observation import FEATURES

# A card is played, makes a request or costs a turn, and ends a run; and it is drawn, and the turn is passed.
_MOST_MOVES_A_CARD = 5


def recollection_of(deck: int, turns_up_several: bool, max_steps: int) -> Recollection:
    cards, at = [card for card in range(DECK_SIZE) if holds(deck, card)], FEATURES.slices
    labels = {at["hand"].start + card: f"holding {CARD_NAMES[card]}" for card in cards}
    labels |= {at["top_rank"].start + rank_of(card): f"top {RANK_NAMES[rank_of(card)]}" for card in cards}
    labels |= {at["top_suit"].start + suit_of(card): f"top {SUIT_NAMES[suit_of(card)]}" for card in cards}
    if turns_up_several:
        labels |= {at["pile"].start + card: f"pile {CARD_NAMES[card]}" for card in cards}
    longest = min(_MOST_MOVES_A_CARD * len(cards), max_steps, MAX_MOVES)
    return Recollection(tuple(labels), tuple(labels.values()), longest)
