"""Macao at the full-screen table."""

from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from cardpit.core.cards import NONE, rank_of
from cardpit.core.macao.table import DRAW, REQUEST_RANK, REQUEST_SUIT
from cardpit.play.card_styles import FACE_DOWN
from cardpit.play.full_screen import card_drawing, macao_drawing
from cardpit.play.full_screen.card_drawing import Laid
from cardpit.play.full_screen.sheet import BAD, GOLD, GOOD, PLAIN, QUIET, Offer, Painted, Sheet, shortened
from cardpit.play.full_screen.table import TableScreen
from cardpit.play.sessions.macao.hints import hint
from cardpit.play.sessions.macao.rules_text import rules_text, title_of
from cardpit.play.sessions.macao.session import MacaoMoment, MacaoSession, Player, in_one_turn
from cardpit.play.sessions.session_options import SessionOptions
from cardpit.play.translation import tr

_LOGGED_MOVES, _LONGEST_NAMES = 60, 18
RANK_KEYS = "234567890jqka"
END_OF_CHOSEN = NONE  # in the place of an action: end the turn, if it has not ended by itself
_PAUSES_A_MOVE, _PAUSES_A_GAME = 1.5, 4  # a watcher has more to take in than a player
_REQUEST_KEYS = dict(enumerate("1234567890n", start=REQUEST_SUIT))  # the suits, 5 to 10, and nothing


class MacaoTable(TableScreen[MacaoMoment]):
    session: MacaoSession

    def __init__(self, session: MacaoSession, session_options: SessionOptions, pause: float) -> None:
        super().__init__(session, session_options, pause)
        self._at_keyboard: Player | None = session.people[0] if len(session.people) == 1 else None
        self._viewer = (session.people or session.players)[0]  # whose seat is at the bottom
        self._known: dict[Player, tuple[int, ...]] = {}  # each person's hand before their last move
        self._usable: list[int] = []  # in a person's turn
        self._chosen: list[int] = []
        self._pointed: int | None = None
        self._reason = ""  # for the hint, until the move is made
        self._title = title_of(session.env.setup.rules)
        self._last_game = session_options.games and session.finished + session_options.games

    def compose(self) -> ComposeResult:
        yield Painted(self._paint_header, "header")
        with Horizontal(id="middle"):
            yield Painted(self._paint_table, "felt")
            with Vertical(id="side"):
                with VerticalScroll(id="scroll", can_focus=False):
                    yield Static(id="log")
                yield Static(id="odds")
        yield Painted(
            lambda sheet: sheet.centre(sheet.width // 2, 0, self.prompt, self.prompt_style), "prompt"
        )
        yield Painted(self._paint_hand, "hand")
        yield Painted(self.paint_buttons, "buttons")

    def rules_text(self) -> list[str]:
        return rules_text(self.session.env.setup.rules, self.deck)

    def help_text(self) -> list[str]:
        return [
            tr("The raised cards can be played. Click one, or point at it with ← → and press Enter."),
            tr("Typing a rank points at it too; 0 is the ten. A dot marks the cards that are new."),
            tr(
                "Where several of a rank may go together, choose them with Space or the mouse, and then play."
            ),
            tr("D draws, or takes what is pending. ? gives a bot's move, with a reason."),
        ]

    def is_last_game(self) -> bool:
        return self.session.finished == self._last_game

    def watch_pause(self) -> float:
        return self.pause * (_PAUSES_A_GAME if self.moment.views[0].turn is None else _PAUSES_A_MOVE)

    # Drawing.

    def redraw(self) -> None:
        super().redraw()
        moment, recent = self.moment, self.history[max(self.cursor - _LOGGED_MOVES, 0) : self.cursor + 1]
        lines = [
            Text(line, PLAIN if each is moment else QUIET)
            for each in recent
            for line in each.lines(self.deck)
        ]
        lines += [Text(self._reason, GOLD)] * bool(self._reason)
        self.query_one("#log", Static).update(Text("\n").join(lines))
        self.query_one("#scroll").anchor()
        odds, before = self.query_one("#odds", Static), moment.before
        odds.display = self.session.is_watched
        shares = (
            Text()
            if before is None
            else self.probability_lines(
                moment.choice,
                lambda action: moment.story(self.deck).action_words(before, action),
            )
        )
        odds.border_title = Text(moment.seated[before.seat].name if before and shares else "")
        odds.update(shares)

    def _paint_header(self, sheet: Sheet) -> None:
        title = tr("{title}, game {number}", title=self._title, number=self.moment.game)
        room = sheet.width - sheet.put(1, 0, title, GOLD) - 3
        wins, players = dict(zip(self.moment.seated, self.moment.wins, strict=True)), self.session.players
        score = " · ".join(
            f"{shortened(each.name, room // len(players) - 7)}: {wins[each]}" for each in players
        )
        sheet.put(sheet.width - cell_len(score) - 1, 0, score)

    def _paint_table(self, sheet: Sheet) -> None:
        own = self.moment.seated.index(self._viewer)
        macao_drawing.paint_table(sheet, self.deck, self.moment, own, not self.session.is_watched)

    def _paint_hand(self, sheet: Sheet) -> None:
        if self.session.is_watched:
            macao_drawing.paint_open_hands(sheet, self.deck, self.moment)
            return
        hand = self.moment.views[self.moment.seated.index(self._viewer)].hand
        shown = self._at_keyboard is self._viewer
        macao_drawing.paint_hand(
            sheet, self.deck, [self._laid(card) if shown else Laid(FACE_DOWN) for card in hand]
        )

    def _laid(self, card: int) -> Laid:
        chosen, usable = card in self._chosen, card in self._usable
        paper = (
            card_drawing.CURSOR
            if card == self._pointed
            else card_drawing.CHOSEN
            if chosen
            else card_drawing.WHITE
        )
        dull = self._pointed is not None and not usable
        is_new = card not in self._known.get(self._viewer, [card])
        return Laid(card, card_drawing.GREY if dull else paper, usable + chosen, card, is_new)

    # A person's turn.

    async def persons_turn(self) -> None:
        session = self.session
        self.forget_keys()
        if session.needs_deal:
            await self._between_games()
        elif session.is_forced:
            await self.make(DRAW)
        else:
            await self._hand_over()
            player, hand = session.mover, session.view.hand
            if session.seen()[1][REQUEST_SUIT:].any():
                await self.make(await self._request())
            else:
                await self._play_cards()
            self._known[player] = hand
            if len(session.people) > 1 and (session.needs_deal or session.mover is not player):
                self._at_keyboard = None
            self.redraw()

    async def make(self, action: int) -> None:
        self._reason = ""
        await super().make(action)

    async def _between_games(self) -> None:
        self.tell(self.moment.story(self.deck).outcome(self.moment.views[0]), GOLD)
        if self.is_last_game():
            await self.ask([])
        await self.ask([Offer("enter", tr("Another game"), "again")])
        self._known.clear()
        self.show(await self.busy(self.session.deal))

    async def _hand_over(self) -> None:
        """Between people who share the keyboard."""
        self._viewer = player = self.session.mover
        if self._at_keyboard is not player:
            self.tell(tr("{name}, go on when only you can see the screen.", name=player.name), GOLD)
            await self.ask([Offer("enter", tr("Show my cards"), "show")])
            self._at_keyboard = player

    async def _hint(self) -> int:
        session = self.session
        story, view = self.moment.story(self.deck), session.view
        action, self._reason = await self.busy(lambda: hint(session.env.setup, story, view, *session.seen()))
        self.tell(tr("Hint: {move}.", move=story.action_words(view, action)), GOLD)
        return action

    async def _request(self) -> int:
        story, actions = self.moment.story(self.deck), np.flatnonzero(self.session.seen()[1]).tolist()
        signs = {
            action: f"{self.deck.sign(action - REQUEST_SUIT)} "
            for action in range(REQUEST_SUIT, REQUEST_RANK)
            if self.deck.signs
        }
        offers = [
            Offer(_REQUEST_KEYS[each], signs.get(each, "") + story.request_words(each), each)
            for each in actions
        ]
        self.tell(tr("What do you request?"), GOOD)
        while (answer := await self.ask([*offers, Offer("?", tr("Hint"), "hint")])) == "hint":
            await self._hint()
        return int(answer)

    async def _play_cards(self) -> None:
        session, story = self.session, self.moment.story(self.deck)
        view, mask = session.view, session.seen()[1]
        playable = [card for card in view.hand if mask[card]]
        self._pointed, self._chosen = playable[0] if playable else NONE, []
        self.tell(self._invitation(bool(playable)), GOOD)
        while True:
            self._usable = self._companions(self._chosen[0]) if self._chosen else playable
            answer = await self.ask(self._turn_offers(), clicks=[*view.hand, DRAW])
            if answer == "hint":
                action = await self._hint()
                self._pointed, self._chosen = action if action < DRAW else self._pointed, []
            elif answer == DRAW and not mask[DRAW]:
                self.tell(tr("A player who can play must."), BAD)
            elif answer in view.hand and answer not in {*self._usable, *playable}:
                self.tell(story.why_not(view, answer), BAD)
            elif actions := self._take_answer(answer):
                break
        self._pointed, self._usable, self._chosen = None, [], []
        for action in actions:
            if action != END_OF_CHOSEN:
                await self.make(action)
            elif not session.needs_deal and session.view.phase == "follow":
                await self.make(DRAW)

    def _take_answer(self, answer: Any) -> tuple[int, ...]:
        """Point, choose, or return the actions to make."""
        usable, pointed = self._usable, self._pointed
        if answer == DRAW:
            return (DRAW,)
        if answer == "play":
            assert pointed is not None
            return (
                (*(in_one_turn(self.session.env.batch, self._chosen) or ()), END_OF_CHOSEN)
                if self._chosen
                else (pointed,)
            )
        if isinstance(answer, tuple):  # a step, and the rank to stop at if there is one
            step, rank = answer
            at = usable.index(pointed) if pointed in usable else 0
            onward = [usable[(at + step * count) % len(usable)] for count in range(1, len(usable) + 1)]
            self._pointed = next((card for card in onward if rank in (None, rank_of(card))), pointed)
            return ()
        card = self._pointed = pointed if answer == "choose" else answer
        assert card is not None
        if len(self._companions(card)) == 1 and answer != "choose":
            return (card,)
        others = [each for each in self._chosen if each != card and rank_of(each) == rank_of(card)]
        chosen = others if card in self._chosen else [*others, card]
        self._chosen = chosen if in_one_turn(self.session.env.batch, chosen) else []
        self.tell(tr("Choose more of the rank, or play those chosen.") if self._chosen else "", GOOD)
        return ()

    def _companions(self, card: int) -> list[int]:
        """Those that may go with it in one turn, itself included."""
        batch, chosen = self.session.env.batch, self._chosen if card in self._chosen else [card]
        same = (each for each in self.session.view.hand if rank_of(each) == rank_of(card))
        return [each for each in same if each in chosen or in_one_turn(batch, [*chosen, each])]

    def _invitation(self, can_play: bool) -> str:
        view = self.session.view
        if view.phase == "follow":
            return tr("Add another of the rank, or end the turn.") if can_play else tr("End the turn.")
        if view.phase == "save" and can_play:
            return tr("You drew {card}, and may play it at once.", card=self.deck.name(view.drawn))
        words = tr("Your turn.") if can_play else tr("You have no card to play.")
        return f"{self._viewer.name}: {words}" if len(self.session.people) > 1 else words

    def _turn_offers(self) -> list[Offer]:
        session, offers, pointed = self.session, [], self._pointed
        if self._usable and pointed is not None:
            cards = " ".join(map(self.deck.name, self._chosen or [pointed]))
            offers += [
                Offer(
                    "enter",
                    tr("Play {cards}", cards=cards) if len(cards) < _LONGEST_NAMES else tr("Play them"),
                    "play",
                )
            ]
            offers += [Offer("left", "", (-1, None)), Offer("right", "", (1, None))]
            ranks = {rank_of(card) for card in self._usable}
            offers += [Offer(key, "", (1, rank)) for rank, key in enumerate(RANK_KEYS) if rank in ranks]
            if len(self._companions(pointed)) > 1:
                offers += [Offer("space", tr("Choose"), "choose", tr("Space")), Offer("up", "", "choose")]
        if session.seen()[1][DRAW]:
            words = self.moment.story(self.deck).action_words(session.view, DRAW)
            offers.append(Offer("d", words.capitalize(), DRAW))
        return [*offers, Offer("?", tr("Hint"), "hint")]
