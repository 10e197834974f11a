"""What the line interface shows of a Macao table."""

from collections.abc import Sequence

from cardpit.core.macao.rules import MacaoRules
from cardpit.core.macao.view import MacaoView
from cardpit.play.line_view.cards import CardArt
from cardpit.play.line_view.terminal import Terminal, counted
from cardpit.play.sessions.macao.narration import Story
from cardpit.play.sessions.macao.rules_text import rules_text
from cardpit.play.sessions.macao.session import MacaoMoment
from cardpit.support.records import Masks


class MacaoScreen:
    def __init__(self, terminal: Terminal, names: Sequence[str], card_style: str = "french") -> None:
        self.terminal, self.art = terminal, CardArt(terminal, card_style)
        self.story = Story(self.art.deck, tuple(names))

    def show_rules(self, rules: MacaoRules) -> None:
        self.terminal.show_list("The rules", rules_text(rules, self.art.deck))

    def show_table(self, view: MacaoView, mask: Masks) -> None:
        self.terminal.say()
        self.art.show("Top card", [view.top])
        if pending := self.story.pending(view):
            self.terminal.say(f"Pending: {pending}.", "bold yellow")
        for seat, name in enumerate(self.story.names):
            self.terminal.say(
                f"{'>' if seat == view.seat else ' '} {name}: {self.story.standing(view, seat)}"
            )
        self.terminal.say(f"  Stock: {counted(view.stock, 'card')}")
        self.art.show_hand("Your hand (* can be played)", view.hand, [bool(mask[card]) for card in view.hand])

    def show_open_hands(self, moment: MacaoMoment, earlier: MacaoMoment | None) -> None:
        """For a watcher: the probabilities of the last move, and every hand that has changed."""
        if moment.before and moment.choice and len(moment.choice.probabilities) > 1:
            shares = moment.choice.probabilities.items()
            told = (
                f"{self.story.action_words(moment.before, action)} {share:.0%}" for action, share in shares
            )
            self.terminal.say(f"  ({', '.join(told)})", "dim")
        for seat, view in enumerate(moment.views):
            if not (moment.before and earlier and earlier.views[seat].hand == view.hand):
                cards = " ".join(map(self.art.name, view.hand))
                self.terminal.say(
                    f"  {self.story.names[seat]}, {self.story.standing(view, seat)}: {cards}".rstrip(": "),
                    "dim",
                )
