"""What a blackjack player is shown."""

from cardpit.core.blackjack.rules import BlackjackRules
from cardpit.core.blackjack.table import TWENTY_ONE
from cardpit.core.blackjack.view import BlackjackView, Hand
from cardpit.play.blackjack.rules_text import rules_text
from cardpit.play.cards import FACE_DOWN, CardArt
from cardpit.play.terminal import Terminal


def amount(chips: float, sign: str = "") -> str:
    """Exact payouts, such as 7.5, are shown as they are."""
    return f"{round(chips, 4) + 0:{sign},.15g}"


class BlackjackScreen:
    def __init__(
        self, terminal: Terminal, rules: BlackjackRules, *, card_style: str = "french", totals: bool = False
    ) -> None:
        self.terminal, self._rules, self._totals = terminal, rules, totals
        self._art = CardArt(terminal, card_style)

    def show_rules(self, betting: bool) -> None:
        self.terminal.show_list("The rules", rules_text(self._rules, betting))

    def show_table(self, view: BlackjackView) -> None:
        self.terminal.say()
        dealer = "Dealer" + (f" ({_total(view.dealer)})" if self._totals else "")
        self._art.show(dealer, [*view.dealer.cards, *[FACE_DOWN] * view.hole_hidden])
        self._show_hands(view, playing=True)

    def show_ending(self, view: BlackjackView) -> None:
        """The player's last cards, the dealer's one by one, and the result."""
        say, dealer = self.terminal.say, view.dealer
        say()
        self._show_hands(view, playing=False)
        self.terminal.pause()
        self._art.show("Dealer", dealer.cards[:2])
        for card in dealer.cards[2:]:
            self.terminal.pause()
            self._art.show("Dealer draws", [card])
        self.terminal.pause()
        if self._is_blackjack(view.hands[0]):
            say("Blackjack!", "bold")
        if dealer.natural and self._rules.natural in ("player", "both"):
            say("The dealer has blackjack.")
        for number, hand in enumerate(view.hands, start=1):
            assert hand.winnings is not None
            verdict = (
                "You surrender"
                if view.surrendered
                else "You win"
                if hand.winnings > 0
                else "You lose"
                if hand.winnings
                else "Push"
            )
            lost = " and lose" if view.surrendered and view.chips is not None else ""
            chips = f"{lost} {amount(abs(hand.winnings))}" if hand.winnings and view.chips is not None else ""
            who = f"Hand {number}" if len(view.hands) > 1 else "You"
            colour = "green" if hand.winnings > 0 else "red" if hand.winnings else ""
            say(
                f"{who}: {_final(hand)}. Dealer: {_final(dealer)}. {verdict}{chips}.",
                f"bold {colour}".strip(),
            )
        if view.insured and view.winnings is not None:
            insurance = view.winnings - sum(hand.winnings or 0 for hand in view.hands)
            say(f"Your insurance {'wins' if insurance > 0 else 'loses'} {amount(abs(insurance))}.")
        if view.chips is not None:
            say(f"You now have {amount(view.chips)} chips.")

    def _show_hands(self, view: BlackjackView, playing: bool) -> None:
        split = len(view.hands) > 1
        for number, hand in enumerate(view.hands):
            notes = [_total(hand)] * self._totals + ["to play"] * (
                split and playing and number == view.active_hand
            )
            notes += [f"bet {hand.stake:,}"] * (view.chips is not None)
            title = f"Hand {number + 1}" if split else "You"
            self._art.show(f"{title} ({', '.join(notes)})" if notes else title, hand.cards)

    def _is_blackjack(self, hand: Hand) -> bool:
        return hand.natural and self._rules.natural != "plain"


def _total(hand: Hand) -> str:
    return f"soft {hand.total}" if hand.soft else str(hand.total)


def _final(hand: Hand) -> str:
    return f"{hand.total}, bust" if hand.total > TWENTY_ONE else str(hand.total)
