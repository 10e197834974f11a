"""A blackjack table's fixed terms: rules, betting, and the form of its observations."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np

from cardpit.core.blackjack.contract import BLACKJACK
from cardpit.core.blackjack.observation import BASE_ENTRIES, FEATURES, TUPLE, write_features, write_tuple
from cardpit.core.blackjack.recall import recall
from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.table import (
    ACE_VALUE,
    HIT,
    LOSS,
    MAX_HAND_CARDS,
    MAX_SHOE_SIZE,
    MOVE_NAMES,
    MOVES,
    NATURAL_RULES,
    OVER,
    PUSH,
    TABLE,
    TEN_VALUE,
    TWENTY_ONE,
    WIN,
)
from cardpit.core.cards import parse_stack
from cardpit.core.contract import GameKernels
from cardpit.core.engine.forms import Form, TupleForm
from cardpit.core.engine.layout import Layout
from cardpit.core.rules import Rules, RulesSource
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, UnknownKeyword, a_list, one_of, quoted, whole_number, yes_or_no
from cardpit.support.records import IntArray
from cardpit.support.settings import ANY_CASE, AS_LIST, Whole

DEFAULT_MAX_ROUNDS = 200
MAX_ROUNDS = 10**12
MAX_BET_SIZES = 100_000
_BET_MULTIPLES = (1, 2, 5, 10, 25, 50, 100)
_DOUBLE_TOTALS = {"none": (), "any": range(TWENTY_ONE), "9-11": (9, 10, 11), "10-11": (10, 11)}
_EARLY_FROM = {"any": ACE_VALUE, "ten": ACE_VALUE + 1, "none": TEN_VALUE + 1}
_TIE_RESULTS = {"push": PUSH, "dealer": LOSS, "player": WIN}
_COPIED_OPTIONS = [name for name in BlackjackRules.model_fields if name in (TABLE.names or ())]


class BlackjackSetup(Setup):
    game: ClassVar[GameKernels] = BLACKJACK
    rules_class: ClassVar[type[Rules]] = BlackjackRules
    keyword_types: ClassVar[dict[str, Any]] = {
        "betting": bool,
        "bet_sizes": Annotated[list[Whole], AS_LIST],
        "max_rounds": Whole,
        "observation": Annotated[str, ANY_CASE],
    }
    rules: BlackjackRules

    def __init__(
        self,
        rules: RulesSource = None,
        *,
        betting: bool = False,
        bet_sizes: Sequence[int] | None = None,
        max_rounds: int | None = None,
        observation: str = "features",
        **options: Any,
    ) -> None:
        if "sab" in options or isinstance(options.get("natural"), bool):
            raise UnknownKeyword(
                "sab, and natural as True or False, are keywords of Blackjack-v1. ClassicBlackjack-v0 is "
                'that game, and takes both. Here, natural is "plain", "wins", "player" or "both".'
            )
        super().__init__(rules, **options)
        self.betting = yes_or_no("betting", betting)
        self.has_priced_moves = not self.betting
        forms = {Form.name: self._features, TupleForm.name: self._tuple}
        if observation == "cards":
            raise InputError("observation='cards' belongs to CasinoBetting-v0, where an episode is one shoe.")
        make_form = forms[one_of("observation", observation, forms)]
        for name, value in (("bet_sizes", bet_sizes), ("max_rounds", max_rounds)):
            if value is not None and not self.betting:
                raise InputError(f"{name} needs betting=True; without betting an episode is one round.")
        self.max_rounds = whole_number(
            "max_rounds", DEFAULT_MAX_ROUNDS if max_rounds is None else max_rounds, 1, MAX_ROUNDS
        )
        self.bet_sizes = self.constants = np.array(
            self._checked_bets(bet_sizes) if self.betting else [], np.int64
        )
        self.moves = HIT + 1 if self.rules.hit_or_stand_only else MOVES
        self.action_names = (*MOVE_NAMES[: self.moves], *(f"bet {size}" for size in self.bet_sizes))
        self.reward_parts = math.lcm(2, self.rules.natural_ratio.denominator)  # halves for surrender
        self.form = make_form()
        self.max_payoff = max(map(abs, self.round_limits)) * (self.max_rounds if self.betting else 1)

    @property
    def decks(self) -> int:
        """Decks in the shoe. An infinite one is a single deck whose cards go back."""
        return 1 if self.rules.decks == "infinite" else self.rules.decks

    @property
    def smallest_bet(self) -> int:
        """The smallest bet that plays a round. A bet of 0 sits the round out."""
        return int(min(filter(None, self.bet_sizes), default=self.rules.min_bet))

    @property
    def default_bet_sizes(self) -> list[int]:
        least, most = self.rules.min_bet, self.rules.max_bet
        return [*(least * multiple for multiple in _BET_MULTIPLES if least * multiple < most), most]

    @property
    def round_limits(self) -> tuple[float, float]:
        """The worst and the best result of a round: in chips with betting, and else in opening bets."""
        rules, bet = self.rules, float(max(self.bet_sizes, default=1))
        doubles = rules.double != "none"
        stakes = max(rules.max_hands * (1 + (doubles and rules.double_after_split)), 1 + doubles)
        return -bet * (stakes + rules.insurance / 2), bet * max(stakes, rules.natural_pays)

    def with_bets(self, bets: Sequence[int]) -> "BlackjackSetup":
        """The same table with those of these bets that its limits allow, unless `bet_sizes` was chosen."""
        if self.bet_sizes.tolist() != self.default_bet_sizes:
            return self
        allowed = {bet for bet in bets if not bet or self.rules.min_bet <= bet <= self.rules.max_bet}
        options = self.options()
        options["bet_sizes"] = sorted({*self.default_bet_sizes, *allowed})
        return BlackjackSetup(**options)

    def options(self) -> dict[str, Any]:
        options = dict(self.rules) | {"observation": self.form.name, "betting": self.betting}
        if self.betting:
            options |= {"bet_sizes": self.bet_sizes.tolist(), "max_rounds": self.max_rounds}
        return options

    def table_fields(self) -> dict[str, Any]:
        rules, chip_parts = self.rules, self.reward_parts
        entries = [name in self.layout.fields for name in TUPLE.fields]
        return {name: getattr(rules, name) for name in _COPIED_OPTIONS} | {
            "decks": self.decks,
            "infinite": rules.decks == "infinite",
            "reshuffle_at": min(rules.reshuffle_at, MAX_SHOE_SIZE),
            "natural": NATURAL_RULES.index(rules.natural),
            "tie_result": _TIE_RESULTS[rules.ties],
            "double_totals": sum(1 << total for total in _DOUBLE_TOTALS[rules.double]),
            "most_cards": rules.charlie or MAX_HAND_CARDS + 1,
            "surrenders_early_from": _EARLY_FROM[rules.early_surrender],
            "burn_cards": 0 if rules.decks == "infinite" else rules.burn_cards,
            "double_soft": rules.double == "any",
            "betting": self.betting,
            "moves": self.moves,
            "tuple_entries": sum(used << bit for bit, used in enumerate(entries)),
            "chip_parts": chip_parts,
            "natural_parts": int(rules.natural_ratio * chip_parts),
            "starting_chips": rules.chips,
            "smallest_bet": self.smallest_bet,
            "max_rounds": self.max_rounds,
            "phase": OVER,
        }

    def fixed_fields(self) -> dict[str, Any]:
        fields = self.table_fields()
        del fields["phase"]
        if self.rules.hit_or_stand_only:
            fields |= {"hand": 0, "insured": False, "surrendered": False}
            fields |= {} if fields["betting"] else {"hands": 1, "bet": 1}
        return fields

    def parse_stack(self, names: object) -> IntArray:
        return parse_stack(
            names, MAX_SHOE_SIZE if self.rules.decks == "infinite" else self.decks, MAX_SHOE_SIZE
        )

    def _checked_bets(self, bet_sizes: object) -> list[int]:
        least, most = self.rules.min_bet, self.rules.max_bet
        if bet_sizes is None:
            return self.default_bet_sizes
        listed = a_list("bet_sizes", bet_sizes, "[2, 10, 50]")
        whole_number("The length of bet_sizes", len(listed), 1, MAX_BET_SIZES)
        name = "Each of bet_sizes (min_bet to max_bet)"
        sizes = [whole_number(name, size, 0 if np.array_equal(size, 0) else least, most) for size in listed]
        if not any(sizes):
            raise InputError("bet_sizes needs a bet above 0, since a bet of 0 sits the round out.")
        if len(set(sizes)) < len(sizes):
            raise InputError(f"bet_sizes lists a bet twice: {quoted(sizes)}.")
        if min(filter(None, sizes)) > self.rules.chips:
            raise InputError(f"All of bet_sizes are above chips={self.rules.chips}.")
        return sizes

    def _features(self) -> Form:
        if not self.betting:
            return Form(FEATURES, write_features, recall)
        rules = self.rules
        best_round = rules.max_bet * (2 * rules.max_hands + rules.natural_pays)
        layout = (
            FEATURES.rescaled("chips", most=rules.chips + self.max_rounds * best_round, unit=rules.chips)
            .rescaled("bet", most=rules.max_bet, unit=rules.max_bet)
            .rescaled("rounds_left", most=self.max_rounds, unit=self.max_rounds)
        )
        return Form(layout, write_features, recall)

    def _tuple(self) -> Form:
        rules = self.rules
        splitting = rules.max_hands > 1
        needed = dict.fromkeys(list(TUPLE.fields)[:BASE_ENTRIES], True) | {
            "hole_card": rules.dealer_cards_shown == 2,
            "phase": rules.peek or rules.insurance or rules.early_surrender == "any" or self.betting,
            "can_hit": splitting and rules.resplit_aces and not rules.hit_split_aces,
            "can_double": rules.double != "none",
            "can_split": splitting,
            "can_surrender": rules.surrender,
            "splits": splitting,
            "insured": rules.insurance,
            "bet": self.betting,
            "bets_covered": self.betting,
            "card_count": rules.charlie > 0,
            "pair": splitting and rules.early_surrender != "none",
        }
        sizes = len(self.bet_sizes)
        fields = TUPLE.rescaled("bet", most=sizes, unit=1).rescaled("bets_covered", most=sizes, unit=1).fields
        return TupleForm(Layout({name: field for name, field in fields.items() if needed[name]}), write_tuple)
