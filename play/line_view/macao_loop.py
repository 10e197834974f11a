"""A session of Macao in the line interface."""

from collections import defaultdict

from cardpit.core.macao.table import DRAW
from cardpit.play.line_view.macao_display import MacaoScreen
from cardpit.play.line_view.macao_prompt import MacaoSeat
from cardpit.play.line_view.terminal import Terminal
from cardpit.play.sessions.choices import Choice
from cardpit.play.sessions.macao.session import MacaoMoment, MacaoSession, Player
from cardpit.play.sessions.session_options import SessionOptions

_AGAIN = {"": True, "1": True, "y": True, "yes": True, "0": False, "n": False, "no": False}


class MacaoLines:
    def __init__(self, session: MacaoSession, terminal: Terminal, session_options: SessionOptions) -> None:
        self._session, self._terminal, self._session_options = session, terminal, session_options
        self._screen = MacaoScreen(terminal, [], session_options.card_style)
        self._seat = MacaoSeat(self._screen, self._show_score)
        self._at_keyboard: Player | None = None
        self._unread: dict[Player, list[str]] = defaultdict(list)  # since each person last had the screen
        self._shown: MacaoMoment | None = None

    def play(self) -> None:
        session = self._session
        games = self._session_options.games or (session.is_watched and not session.script)
        last = session.finished + games if games else None
        if not session.needs_deal:  # taken up from a recording
            self._show(session.moments[-1])
        while not session.has_ended:
            if session.needs_deal:
                self._terminal.say()
            self._show(
                session.advance() if session.needs_deal or session.chooser else session.apply(self._ask())
            )
            if session.needs_deal:
                if session.finished == last or session.has_ended:
                    return
                self._show_score()
                remind = "Press Enter or type 1 for another game, or type 0 to leave."
                if not (
                    games
                    or session.script
                    or self._terminal.choose("Another game? 1 yes, 0 no", _AGAIN, remind)
                ):
                    return

    def _ask(self) -> Choice:
        session, player = self._session, self._session.mover
        if session.is_forced:
            return Choice(DRAW)
        if len(session.people) > 1 and self._at_keyboard is not player:
            prompt = f"{player.name}, press Enter when only you can see the screen"
            self._terminal.read(
                prompt, "Your cards show once you press Enter, so ask the others to look away."
            )
            self._terminal.clear()
            for line in self._unread[player]:
                self._terminal.say(line)
            self._at_keyboard = player
        self._unread[player].clear()
        return Choice(self._seat.choose(session.env.batch, session.view, *session.seen()))

    def _show(self, moment: MacaoMoment) -> None:
        session, deck, earlier = self._session, self._screen.art.deck, self._shown
        self._screen.story, self._shown, lines = moment.story(deck), moment, moment.lines(deck)
        if moment.before:
            mover = moment.seated[moment.before.seat]
            if self._at_keyboard is mover and moment.views[0].turn != moment.before.seat:
                self._terminal.clear()
                self._at_keyboard = None
            if lines and mover.chooser:
                self._terminal.pause()
        for line in lines:
            self._terminal.say(line, "bold" if line.endswith(("!", '!"')) else "")
        for person in session.people:
            self._unread[person] += lines
        if session.is_watched:
            self._screen.show_open_hands(moment, earlier)
        elif moment.before and session.people == [mover]:
            drawn = sorted(set(moment.views[moment.before.seat].hand) - set(moment.before.hand))
            if drawn:
                self._terminal.say(f"New in your hand: {' '.join(map(deck.name, drawn))}", "cyan")

    def _show_score(self) -> None:
        self._terminal.say(f"Score {self._session.score()[0]}", "bold")
