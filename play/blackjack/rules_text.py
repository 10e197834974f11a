"""The blackjack rules in force, in words."""

from collections.abc import Iterator

from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.cards import DECK_SIZE
from cardpit.play.terminal import counted

_TIES = {
    "push": "Equal totals are a push: the bet comes back.",
    "dealer": "The dealer wins ties.",
    "player": "You win ties.",
}
_NATURALS = {
    "plain": "21 on two cards is an ordinary 21.",
    "wins": "Your 21 on two cards, a blackjack, wins at once and pays {pays}.",
    "player": "Your 21 on two cards, a blackjack, pays {pays} unless the dealer has one too.",
    "both": "21 on two cards, a blackjack, beats any other hand. Yours pays {pays}; two push.",
}
_DOUBLES = {"any": "any first two cards", "9-11": "a hard 9, 10 or 11", "10-11": "a hard 10 or 11"}


def rules_text(rules: BlackjackRules, betting: bool) -> list[str]:
    ace = "11, or 1 if need be" if rules.soft_aces else "11, always"
    shown = "one card" if rules.dealer_cards_shown == 1 else "both cards"
    soft_17 = ", and to a soft 17" if rules.dealer_hits_soft_17 else ""
    at_21 = "stand" if rules.stands_at_21 else "may still hit"
    lines = [
        f"Get nearer to 21 than the dealer. Over 21 you lose at once; at 21 you {at_21}.",
        f"2 to 10 count their pips and court cards 10. An ace counts {ace}.",
        _shoe(rules),
        f"The dealer shows {shown} and draws below {rules.dealer_stands_on}{soft_17}.",
        f"A win pays 1:1. {_TIES[rules.ties]}",
        _NATURALS[rules.natural].format(pays=_pays(rules)),
        *_options(rules),
    ]
    chips = f"You start with {rules.chips:,} chips and bet {rules.min_bet:,} to {rules.max_bet:,} a round."
    return [*lines, chips] if betting else lines


def _options(rules: BlackjackRules) -> Iterator[str]:
    if rules.natural == "plain" and rules.natural_pays != 1:
        yield f"When it wins, though, it pays {_pays(rules)}."
    if rules.peek:
        yield "The dealer checks for a blackjack before you play."
    elif rules.original_bets_only:
        yield "A dealer blackjack takes only your opening bet, whatever you doubled or split."
    elif rules.natural == "both" and not rules.hit_or_stand_only:
        yield "The dealer does not check for a blackjack, which takes doubled and split bets too."
    if rules.double != "none":
        yield f"Double: twice the bet for just one more card, on {_DOUBLES[rules.double]}."
    if rules.max_hands > 1:
        yield f"Split: two cards of equal value become two hands, up to {rules.max_hands} in all."
        aces = "play on" if rules.hit_split_aces else "get one card each"
        yield f"Split aces {aces} and {_may(rules.resplit_aces)} be split again."
        if rules.double != "none":
            yield f"Split hands {_may(rules.double_after_split)} be doubled."
    if rules.charlie:
        yield f"Charlie: {rules.charlie} cards that have not bust win, unless a dealer blackjack does."
    if rules.early_surrender != "none":
        against = "any card" if rules.early_surrender == "any" else "any card but an ace"
        yield f"Early surrender: against {against}, give up half the bet, whatever the dealer holds."
    if rules.late_surrender:
        unless = "" if rules.peek else ", or all of it to a dealer blackjack"
        yield f"Surrender: as your first move, give up the hand for half the bet{unless}."
    if rules.insurance:
        yield "Insurance: against an ace, stake half the bet on a dealer blackjack, at 2:1."


def _pays(rules: BlackjackRules) -> str:
    return f"{rules.natural_ratio.numerator}:{rules.natural_ratio.denominator}"


def _may(allowed: bool) -> str:
    return "may" if allowed else "may not"


def _shoe(rules: BlackjackRules) -> str:
    if rules.decks == "infinite":
        return "Cards come from an endless deck."
    fresh = rules.reshuffle_at >= rules.decks * DECK_SIZE
    when = "for every round" if fresh else f"when {rules.reshuffle_at} cards or fewer are left"
    burnt = f" After a shuffle the dealer burns {counted(rules.burn_cards, 'card')}." * bool(rules.burn_cards)
    return f"{counted(rules.decks, 'deck')}, reshuffled {when}.{burnt}"
