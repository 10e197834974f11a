"""The blackjack rules in force, in words."""

from collections.abc import Iterator

from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.cards import DECK_SIZE
from cardpit.play.translation import tr


def rules_text(rules: BlackjackRules, betting: bool) -> list[str]:
    chips = tr("You start with {chips:,} chips and bet {min_bet:,} to {max_bet:,} a round.", **dict(rules))
    return [*_basics(rules), *_naturals(rules), *_options(rules), *[chips] * betting]


def _basics(rules: BlackjackRules) -> Iterator[str]:
    at_21 = tr("at 21 you stand") if rules.stands_at_21 else tr("at 21 you may still hit")
    yield tr("Get nearer to 21 than the dealer. Over 21 you lose at once; {at_21}.", at_21=at_21)
    ace = tr("11, or 1 if need be") if rules.soft_aces else tr("11, always")
    yield tr("2 to 10 count their pips and court cards 10. An ace counts {ace}.", ace=ace)
    yield _shoe(rules)
    shown = tr("one card") if rules.dealer_cards_shown == 1 else tr("both cards")
    soft_17 = tr(", and to a soft 17") * rules.dealer_hits_soft_17
    yield tr(
        "The dealer shows {shown} and draws below {total}{soft_17}.",
        shown=shown,
        total=rules.dealer_stands_on,
        soft_17=soft_17,
    )
    ties = {
        "push": tr("Equal totals are a push: the bet comes back."),
        "dealer": tr("The dealer wins ties."),
        "player": tr("You win ties."),
    }
    yield tr("A win pays 1:1. {ties}", ties=ties[rules.ties])


def _naturals(rules: BlackjackRules) -> Iterator[str]:
    pays = f"{rules.natural_ratio.numerator}:{rules.natural_ratio.denominator}"
    yield {
        "plain": tr("21 on two cards is an ordinary 21."),
        "wins": tr("Your 21 on two cards, a blackjack, wins at once and pays {pays}.", pays=pays),
        "player": tr(
            "Your 21 on two cards, a blackjack, pays {pays} unless the dealer has one too.", pays=pays
        ),
        "both": tr(
            "21 on two cards, a blackjack, beats any other hand. Yours pays {pays}; two push.", pays=pays
        ),
    }[rules.natural]
    if rules.natural == "plain" and rules.natural_pays != 1:
        yield tr("When it wins, though, it pays {pays}.", pays=pays)
    if rules.peek:
        yield tr("The dealer checks for a blackjack before you play.")
    elif rules.original_bets_only:
        yield tr("A dealer blackjack takes only your opening bet, whatever you doubled or split.")
    elif rules.natural == "both" and not rules.hit_or_stand_only:
        yield tr("The dealer does not check for a blackjack, which takes doubled and split bets too.")


def _options(rules: BlackjackRules) -> Iterator[str]:
    if rules.double != "none":
        hands = {
            "any": tr("any first two cards"),
            "9-11": tr("a hard 9, 10 or 11"),
            "10-11": tr("a hard 10 or 11"),
        }
        yield tr("Double: twice the bet for just one more card, on {hands}.", hands=hands[rules.double])
    if rules.max_hands > 1:
        yield tr(
            "Split: two cards of equal value become two hands, up to {most} in all.", most=rules.max_hands
        )
        aces = tr("are played like any hand") if rules.hit_split_aces else tr("get one card each")
        yield tr("Split aces {play} and {may} be split again.", play=aces, may=_may(rules.resplit_aces))
        if rules.double != "none":
            yield tr("Split hands {may} be doubled.", may=_may(rules.double_after_split))
    if rules.charlie:
        yield tr(
            "Charlie: {cards} cards that have not bust win, unless a dealer blackjack does.",
            cards=rules.charlie,
        )
    if rules.early_surrender != "none":
        card = tr("any card") if rules.early_surrender == "any" else tr("any card but an ace")
        yield tr(
            "Early surrender: against {card}, give up half the bet, whatever the dealer holds.", card=card
        )
    if rules.late_surrender:
        unless = tr(", or all of it to a dealer blackjack") * (not rules.peek)
        yield tr("Surrender: as your first move, give up the hand for half the bet{unless}.", unless=unless)
    if rules.insurance:
        yield tr("Insurance: against an ace, stake half the bet on a dealer blackjack, at 2:1.")


def _may(allowed: bool) -> str:
    return tr("may") if allowed else tr("may not")


def _shoe(rules: BlackjackRules) -> str:
    if rules.decks == "infinite":
        return tr("Cards come from an endless deck.")
    fresh = rules.reshuffle_at >= rules.decks * DECK_SIZE
    when = (
        tr("for every round") if fresh else tr("when {left} cards or fewer are left", left=rules.reshuffle_at)
    )
    shoe = tr(
        "{count} deck, reshuffled {when}.|{count} decks, reshuffled {when}.", count=rules.decks, when=when
    )
    burnt = tr(
        "The dealer then burns {count} card.|The dealer then burns {count} cards.", count=rules.burn_cards
    )
    return f"{shoe} {burnt}" if rules.burn_cards else shoe
