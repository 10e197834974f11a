"""An evening at the blackjack table: the menu, round after round, and the score."""

import string
from collections.abc import Callable, Sequence
from typing import Any

from cardpit.play.blackjack.coach import Coach
from cardpit.play.blackjack.screen import BlackjackScreen, amount
from cardpit.play.blackjack.seat import BlackjackSeat
from cardpit.play.blackjack.tables import Chooser, Rival, Rounds
from cardpit.play.recording import Recorder, Script
from cardpit.play.terminal import PlayerLeft, counted
from cardpit.support.errors import InputError, printable
from cardpit.support.records import Masks

_PLAY, _RULES, _EXIT = "play", "rules", "exit"
_MENU = {"1": _PLAY, "2": _RULES, "3": _EXIT, _PLAY: _PLAY, _RULES: _RULES}
_AGAIN, _LEAVE = "1", "0"
_YES, _NO = (_AGAIN, "y", "yes"), (_LEAVE, "n", "no")


class BlackjackSession:
    def __init__(self, rounds: Rounds, screen: BlackjackScreen, rivals: Sequence[Rival] = ()) -> None:
        self._rounds, self._screen, self._rivals = rounds, screen, rivals
        self._terminal, self._betting = screen.terminal, rounds.env.setup.betting
        self._reshuffles = rounds.view.reshuffles

    def play(self, recorder: Recorder, coach: Coach | None) -> None:
        seat = BlackjackSeat(self._rounds.env, self._screen, coach)

        def choose(observation: Any, mask: Masks) -> int:
            recorder.note(action := seat.act(observation, mask))
            return action

        def play_round() -> None:
            self._play_round(choose)
            recorder.save()

        try:
            (self._with_menu if self._betting else self._without_menu)(play_round)
        except (PlayerLeft, KeyboardInterrupt):
            pass
        finally:
            recorder.save()
        self._show_final_score()
        if coach:
            coach.sum_up(self._betting)

    def replay(self, script: Script) -> None:
        def choose(observation: Any, mask: Masks) -> int:
            action, view = script.act(observation, mask), self._rounds.view
            if view.phase != "decided":
                if view.phase != "bet":
                    self._screen.show_table(view)
                declines = view.phase == "insurance" and not action
                self._terminal.say(
                    f"> {'no insurance' if declines else self._rounds.env.setup.action_names[action]}"
                )
                self._terminal.pause()
            return action

        try:
            while script.left:
                self._play_round(choose)
        except (PlayerLeft, KeyboardInterrupt):
            pass
        self._show_final_score()

    def _with_menu(self, play_round: Callable[[], None]) -> None:
        while True:
            self._terminal.say("\nBlackjack", "bold")
            choice = self._terminal.choose("1 Play, 2 Rules, 3 Exit", _MENU, "Type 1, 2 or 3.")
            if choice == _EXIT:
                return
            if choice == _RULES:
                self._screen.show_rules(betting=True)
                continue
            answer = _AGAIN
            while answer == _AGAIN:
                play_round()
                if self._rounds.broke:
                    break
                answer = self._terminal.ask(
                    "1 another round, 0 leave, another digit for the menu", _one_digit
                )
            if answer == _LEAVE:
                return

    def _without_menu(self, play_round: Callable[[], None]) -> None:
        self._terminal.say("Blackjack. Type r for the rules, or q to quit.", "bold")
        answer = _AGAIN
        while answer in _YES:
            play_round()
            answer = self._terminal.read("Another game? 1 yes, 0 no")
        if answer not in _NO:
            self._terminal.say("That is not a valid answer, so the game ends here.", "yellow")

    def _play_round(self, choose: Chooser) -> None:
        def announced(observation: Any, mask: Masks) -> int:
            self._announce_reshuffle()
            return choose(observation, mask)

        self._screen.show_ending(self._rounds.play(announced))
        if not self._betting:
            self._terminal.say(f"Score: player {self._rounds.wins}, dealer {self._rounds.losses}.")
        for rival in self._rivals:
            rival.play()
        self._show_comparison()
        if self._rounds.broke:
            rules = self._rounds.env.setup.rules
            self._terminal.say(f"\n{' You are broke ':=^40}", "bold red")
            self._terminal.say(f"Your chips no longer cover the smallest bet, {rules.min_bet:,}.")
            self._terminal.say(f"Play starts you again with {rules.chips:,}.")

    def _announce_reshuffle(self) -> None:
        earlier, self._reshuffles = self._reshuffles, self._rounds.view.reshuffles
        if self._reshuffles != earlier and self._rounds.env.setup.rules.decks != "infinite":
            self._terminal.say("\nThe dealer reshuffles the cards.", "cyan")

    def _show_comparison(self) -> None:
        if not self._rivals:
            return
        results = [
            ("you", self._rounds.winnings, False),
            *((rival.name, rival.winnings, rival.rounds.broke) for rival in self._rivals),
        ]
        self._terminal.say(f"{'Chips' if self._betting else 'Bets'} won on the same shoes:")
        for name, winnings, broke in sorted(results, key=lambda result: -result[1]):
            self._terminal.say(f"  {amount(winnings, '+'):>8}  {printable(name)}{' (broke)' * broke}")

    def _show_final_score(self) -> None:
        rounds = self._rounds
        pushes = rounds.played - rounds.wins - rounds.losses
        self._terminal.say(
            f"\nFinal score after {counted(rounds.played, 'round')}: player {rounds.wins}, "
            f"dealer {rounds.losses}, pushes {pushes}.",
            "bold",
        )
        if self._betting:
            self._terminal.say(
                f"You leave with {amount(rounds.view.chips or 0)} chips ({amount(rounds.winnings, '+')} "
                "in all)."
            )


def _one_digit(answer: str) -> str:
    if not (len(answer) == 1 and answer in string.digits):
        raise InputError("Type one digit, or q to quit.")
    return answer
