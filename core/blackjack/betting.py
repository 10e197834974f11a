"""The terms of a table at which an agent only bets, and a bot plays the hands."""

from typing import Annotated, Any

import numpy as np

from cardpit.core.blackjack.hands import DECK_BY_VALUE, DECK_SHARES, VALUE_PLACES
from cardpit.core.blackjack.observation import FEATURES
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.blackjack.table import BETTING, DEALER, MAX_HAND_CARDS, MAX_SHOE_SIZE, VALUES, Knowledge
from cardpit.core.cards import DECK_SIZE
from cardpit.core.engine.forms import Form
from cardpit.core.engine.layout import Feature, Layout
from cardpit.core.rules import RulesSource
from cardpit.support.compiled.jit import kernel
from cardpit.support.errors import InputError, one_of
from cardpit.support.records import FloatArray, Floats, Observations


class ShoeFeatures:
    surplus: Annotated[
        Floats,
        Feature(
            "for each card value, ace first, its count per 52 unseen cards minus its count in a deck",
            (VALUES,),
            DECK_SIZE,
            whole=False,
            least=-int(DECK_BY_VALUE.max()),
        ),
    ]
    fullness: Annotated[
        float, Feature("how full the shoe is, from 1 (full) to −1 (empty)", whole=False, least=-1)
    ]


class CardsShown:
    cards: Annotated[
        Floats,
        Feature(
            "for each card value, ace first, how many cards were shown since the last bet",
            (VALUES,),
            (DEALER + 1) * MAX_HAND_CARDS,
        ),
    ]


CARDS = "cards"
SHOE, CARDS_SHOWN = Layout.of(ShoeFeatures), Layout.of(CardsShown)


class CardsForm(Form):
    """Shows only the last round's cards. A row is all zeros exactly when the shoe is fresh."""

    def __str__(self) -> str:  # its `name` stays that of the sitting at which its agents are evaluated
        return CARDS


@kernel
def write_shoe(table: Knowledge, seat: int, row: Observations) -> None:
    for place in range(VALUES):
        row[place] = table.unseen[place] * DECK_SIZE / max(table.unseen_count, 1) - DECK_BY_VALUE[place]
    row[VALUES] = 2 * table.unseen_count / (table.decks * DECK_SIZE) - 1


@kernel
def write_cards_shown(table: Knowledge, seat: int, row: Observations) -> None:
    for place in range(VALUES):
        row[place] = 0
    for hand in range(DEALER + 1):
        if hand < table.hands or (hand == DEALER and table.hands > 0):
            for position in range(table.card_counts[hand]):
                row[VALUE_PLACES[table.hand_cards[hand, position]]] += 1


_FORMS = {str(form): form for form in (Form(SHOE, write_shoe), CardsForm(CARDS_SHOWN, write_cards_shown))}


class BettingSetup(BlackjackSetup):
    """The setup in which an agent only bets, with chips that never run out.

    Its tables play one round at a time, under the setup `rounds`. It is evaluated under the setup `sitting`.
    """

    def __init__(self, rules: RulesSource, player: Any, observation: str = Form.name, **options: Any) -> None:
        for name in options.keys() & {"betting", "max_rounds"}:
            raise InputError(
                f"CasinoBetting-v0 takes no {name}: an episode is one shoe, and each step a bet."
            )
        observation = one_of("observation of CasinoBetting-v0", observation, _FORMS)
        super().__init__(rules, betting=True, **options)
        self.player = player  # anything that `load_agent` takes
        self.sitting, self.rounds = BlackjackSetup(**super().options()), BlackjackSetup(self.rules)
        self.action_names, self.form = self.action_names[self.moves :], _FORMS[observation]

    @property
    def shows_cards_only(self) -> bool:
        return isinstance(self.form, CardsForm)

    def table_fields(self) -> dict[str, Any]:
        return self.rounds.table_fields()

    def from_features(self, features: Observations) -> Observations:
        """A sitting's observations as this table would give them, in the form "features"."""
        return self.from_unseen(FEATURES.read("unseen", features))

    def from_unseen(self, unseen: FloatArray) -> Observations:
        """This table's observations, from the number of unseen cards of each value."""
        count = unseen.sum(axis=1, keepdims=True)
        surplus = unseen * DECK_SIZE / np.maximum(count, 1) - DECK_BY_VALUE
        return np.hstack([surplus, 2 * count / (self.decks * DECK_SIZE) - 1], dtype=np.float32)

    def to_features(self, rows: Observations) -> Observations:
        """The observation of a sitting's first bet, for each of these shoes."""
        features, at = np.zeros((len(rows), FEATURES.size), np.float32), FEATURES.slices
        features[:, [at["phase"].start + BETTING, at["chips"].start, at["rounds_left"].start]] = 1
        features[:, at["unseen"]] = (rows[:, :VALUES] / DECK_SIZE + DECK_SHARES).clip(0, 1)
        features[:, at["unseen_count"]] = (rows[:, VALUES:] + 1) / 2 * self.decks * DECK_SIZE / MAX_SHOE_SIZE
        return features
