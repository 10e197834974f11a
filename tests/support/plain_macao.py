"""Macao restated plainly and slowly, sharing no code with the core.

The game is a generator. It yields the seat to move and its legal actions by name, and is sent one.
"""

from shuffler import DECK, Shuffler

PLAIN = ["5", "6", "7", "8", "9", "10"]


def rank(card):
    return card[:-1]


def suit(card):
    return card[-1]


class PlainMacao:
    def __init__(self, rules, players, seed, deal=0):
        self.rules, self.players = rules, players
        self.shuffler, self.stock = Shuffler(seed, deal), list(DECK)
        self.hands, self.waits, self.out = [[] for _ in range(players)], [0] * players, []
        for seat in list(range(players)) * 5:
            self.hands[seat].append(self.shuffler.draw(self.stock))
        self.pile = [self.shuffler.draw(self.stock)]
        while rules.plain_start_card and rank(self.pile[-1]) not in PLAIN:
            self.pile.append(self.shuffler.draw(self.stock))
        self.war = 0 if self.pile[-1] == "KS" else self.strength(self.pile[-1])
        self.fours, self.request, self.requester = 0, None, None
        self.backwards, self.king_player = False, None

    def strength(self, card):
        if card == "KH" or (card == "KS" and self.rules.king_of_spades_attacks):
            return 5
        return {"2": 2, "3": 3}.get(rank(card), 0)

    def may_play(self, card):
        top = self.pile[-1]
        matches = rank(card) == rank(top) or suit(card) == suit(top)
        if card == "QH" and (self.war or self.fours or self.request):
            return True
        if self.war:
            return self.strength(card) > 0 and matches
        if self.fours:
            return rank(card) == "4"
        if self.request:
            return self.request in (rank(card), suit(card)) or rank(card) == (
                "J" if self.request in PLAIN else "A"
            )
        return matches or (self.rules.wild_queens and "Q" in (rank(card), rank(top)))

    def take(self, seat, count):
        taken = []
        for _ in range(count):
            if not self.stock:
                self.stock, self.pile = sorted(self.pile[:-1], key=DECK.index), self.pile[-1:]
            if self.stock:
                taken.append(self.shuffler.draw(self.stock))
        self.hands[seat] += taken
        return taken

    def choose(self, seat, cards):
        playable = {card for card in cards if self.may_play(card)}
        return (yield seat, playable | {"draw"} if self.rules.voluntary_draw or not playable else playable)

    def lay(self, seat, card):
        self.hands[seat].remove(card)
        self.pile.append(card)
        if not (self.rules.request_lasts_a_round and rank(card) == self.request):
            self.request = None
        if card == "QH":
            self.war = self.fours = 0
        if self.strength(card):
            self.war += self.strength(card)
            self.backwards = card == "KS"
            self.king_player = seat if self.backwards else self.king_player
        self.fours += rank(card) == "4"

    def turn(self, seat):
        """True if the turn ended with a new request."""
        if self.waits[seat]:
            self.take(seat, self.war)
            self.waits[seat] += self.fours - 1
            self.war = self.fours = 0
            return False
        move = yield from self.choose(seat, self.hands[seat])
        if move == "draw" and self.fours:
            self.waits[seat], self.fours = self.fours - 1, 0
            return False
        if move == "draw":
            first = self.take(seat, 1)
            if first and self.rules.first_card_saves:
                move = yield from self.choose(seat, first)
        if move == "draw":
            self.take(seat, self.war - 1)
            self.war = 0
            return False
        while move != "draw":
            self.lay(seat, move)
            if not self.hands[seat]:
                self.out.append(seat)
                return False
            same_rank = {card for card in self.hands[seat] if rank(card) == rank(move)}
            move = (yield seat, same_rank | {"draw"}) if self.rules.several_of_a_rank else "draw"
        wishes = {"J": PLAIN, "A": list("CDHS")}.get(rank(self.pile[-1]))
        if wishes:
            wish = yield (
                seat,
                {f"request {each}" for each in wishes + ["nothing"] * self.rules.optional_request},
            )
            self.request, self.requester = None if wish == "request nothing" else wish.split()[1], seat
        return bool(wishes)

    def game(self):
        seat = 0
        while True:
            requested = yield from self.turn(seat)
            if len(self.out) == (self.players - 1 if self.rules.play_for_places else 1):
                return
            if (
                self.rules.request_lasts_a_round
                and self.request in PLAIN
                and seat == self.requester
                and not requested
            ):
                self.request = None
            if not self.war:
                seat = seat if self.king_player is None else self.king_player
                self.backwards, self.king_player = False, None
            order = [
                (seat + step * (-1 if self.backwards else 1)) % self.players
                for step in range(1, self.players + 1)
            ]
            seat = next(each for each in order if each not in self.out)

    def rewards(self, finished):
        if not self.rules.play_for_places:
            return [
                finished * (1 if seat in self.out else -1 / (self.players - 1))
                for seat in range(self.players)
            ]
        order = self.out + [seat for seat in range(self.players) if seat not in self.out and finished]
        return [
            1 - 2 * order.index(seat) / (self.players - 1) if seat in order else 0
            for seat in range(self.players)
        ]
