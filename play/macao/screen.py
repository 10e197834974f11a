"""What a Macao player is shown: the table, their hand, and each move in a plain line."""

from collections.abc import Sequence

from cardpit.core.cards import FIVE, RANK_NAMES, RANKS, SUITS, rank_of, suit_of
from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.table import DRAW, REQUEST_NOTHING, REQUEST_RANK, REQUEST_SUIT
from cardpit.core.macao.view import MacaoView
from cardpit.play.cards import SUIT_WORDS, CardArt
from cardpit.play.macao.rules_text import rules_text
from cardpit.play.terminal import Terminal, counted
from cardpit.support.records import Masks

_RANK_WORDS = (*(f"{name}s" for name in RANK_NAMES[:-4]), "jacks", "queens", "kings", "aces")


def request_words(action: int) -> str:
    if action == REQUEST_NOTHING:
        return "nothing"
    return (
        SUIT_WORDS[action - REQUEST_SUIT]
        if action < REQUEST_RANK
        else _RANK_WORDS[action - REQUEST_RANK + FIVE]
    )


class MacaoScreen:
    def __init__(self, terminal: Terminal, names: Sequence[str]) -> None:
        self.terminal, self.names = terminal, list(names)
        self.art = CardArt(terminal)

    def show_rules(self, rules: MacaoRules) -> None:
        self.terminal.show_list("The rules", rules_text(rules))

    def show_table(self, view: MacaoView, mask: Masks) -> None:
        self.terminal.say()
        self.art.show("Top card", [view.top])
        if pending := self.pending(view):
            self.terminal.say(f"Pending: {pending}.", "bold yellow")
        for seat, name in enumerate(self.names):
            waiting = f", waits {counted(view.waits[seat], 'turn')}" if view.waits[seat] else ""
            state = (
                f"out, in place {view.places[seat]}"
                if view.places[seat]
                else counted(view.card_counts[seat], "card") + waiting
            )
            self.terminal.say(f"{'>' if seat == view.seat else ' '} {name}: {state}")
        self.terminal.say(f"  Stock: {counted(view.stock, 'card')}")
        self.art.show_hand("Your hand (* can be played)", view.hand, [bool(mask[card]) for card in view.hand])

    def pending(self, view: MacaoView) -> str:
        if view.war:
            return f"a war of {view.war} cards"
        if view.fours:
            return counted(view.fours, "four")
        if view.maker is None:
            return ""
        wanted = (
            _RANK_WORDS[view.requested_rank]
            if view.requested_rank is not None
            else SUIT_WORDS[view.requested_suit or 0]
        )
        return f"a request for {wanted}, by {self.names[view.maker]}"

    def why_not(self, view: MacaoView, card: int) -> str:
        """Why a card is refused. What would do instead is read off the core's own set of answers."""
        name = self.art.name(card)
        if card not in view.hand:
            return f"You do not hold {name}."
        if view.phase == "follow":
            return f"Only more {_RANK_WORDS[rank_of(view.top)]} may follow in this turn."
        if view.phase == "save" and card != view.drawn:
            return "Only the card that you just drew may be played now."
        obstacle = (
            f"does not answer {self.pending(view)}"
            if self.pending(view)
            else f"does not go on {self.art.name(view.top)}"
        )
        return f"{name} {obstacle}. These do: {self._in_words(view.answers)}."

    def narrate(self, before: MacaoView, action: int, after: MacaoView) -> list[str]:
        """A move and all that followed from it, from what every seat can see."""
        mover = before.seat
        taken = [now - earlier for earlier, now in zip(before.card_counts, after.card_counts, strict=True)]
        lines = [f"{self.names[mover]} {move}" for move in self._move(before, action, after, taken[mover])]
        if after.stock > before.stock - sum(max(count, 0) for count in taken):
            lines.append("The pile is shuffled into a new stock.")
        for seat, name in enumerate(self.names):
            if seat != mover and (taken[seat] or after.waits[seat] != before.waits[seat]):
                lines.append(
                    f"{name} sits out a turn"
                    + (f" and takes {counted(taken[seat], 'card')}." if taken[seat] else ".")
                )
        return lines

    def _move(self, before: MacaoView, action: int, after: MacaoView, taken: int) -> list[str]:
        if action < DRAW:
            call = ' "Macao!"' if after.card_counts[before.seat] == 1 else ""
            war = f" The war is at {after.war}." if after.war > before.war else ""
            return [f"plays {self.art.name(action)}.{war}{call}"]
        if action > DRAW:
            return [f"requests {request_words(action)}."]
        if before.phase == "follow" or (before.phase == "save" and not taken):
            return []
        if before.fours:
            return [
                f"accepts the {'four' if before.fours == 1 else 'fours'} and loses "
                f"{counted(before.fours, 'turn')}."
            ]
        more = " more" if before.phase == "save" else ""
        return [
            f"{'takes' if before.war else 'draws'} {counted(taken, f'{more} card'.strip())}."
            if taken
            else "finds no card to draw."
        ]

    def _in_words(self, cards: Sequence[int]) -> str:
        suits = [suit for suit in range(SUITS) if sum(suit_of(card) == suit for card in cards) == RANKS]
        ranks = [rank for rank in range(RANKS) if sum(rank_of(card) == rank for card in cards) == SUITS]
        others = [
            self.art.name(card) for card in cards if suit_of(card) not in suits and rank_of(card) not in ranks
        ]
        return ", ".join(
            [*(SUIT_WORDS[suit] for suit in suits), *(_RANK_WORDS[rank] for rank in ranks), *others]
        )
