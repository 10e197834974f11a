"""Blackjack restated plainly and slowly, sharing no code with the core.

A round is a generator. It yields the set of legal moves, is sent one, and returns the winnings.
"""

from dataclasses import dataclass, field
from fractions import Fraction

from shuffler import DECK, Shuffler


def value(card):
    return {"A": 1, "J": 10, "Q": 10, "K": 10}.get(card[:-1]) or int(card[:-1])


@dataclass
class Hand:
    cards: list = field(default_factory=list)
    stake: int = 1


class PlainBlackjack:
    def __init__(self, rules, seed):
        self.rules, self.seed, self.shoes = rules, seed, 0
        self.shuffle()

    def shuffle(self):
        self.shuffler = Shuffler(self.seed, self.shoes)
        self.shoes += 1
        self.shoe = DECK * (1 if self.rules.decks == "infinite" else self.rules.decks)
        self.discards, self.in_play = [], []
        burnt = 0 if self.rules.decks == "infinite" else self.rules.burn_cards
        self.burnt = [self.shuffler.draw(self.shoe) for _ in range(burnt)]

    def prepare(self):
        self.discards, self.in_play = self.discards + self.in_play, []
        if self.discards and (self.rules.decks == "infinite" or len(self.shoe) <= self.rules.reshuffle_at):
            self.shuffle()

    def draw(self):
        if self.rules.decks == "infinite":
            card = DECK[self.shuffler.below(52)]
        else:
            if not self.shoe:
                moved = len(self.in_play)  # the core makes room for these at the front
                self.shoe, self.discards = self.discards[moved:] + self.discards[:moved], []
            card = self.shuffler.draw(self.shoe)
        self.in_play.append(card)
        return card

    def is_soft(self, cards):
        values = [value(card) for card in cards]
        return self.rules.soft_aces and 1 in values and sum(values) <= 11

    def total(self, cards):
        values = [value(card) for card in cards]
        return sum(values) + 10 * (self.is_soft(cards) if self.rules.soft_aces else values.count(1))

    def moves(self, hand, can_pay):
        rules, cards, was_split = self.rules, hand.cards, len(self.hands) > 1
        split_ace = was_split and value(cards[0]) == 1
        frozen = split_ace and not rules.hit_split_aces
        if len(cards) == rules.charlie:
            return {"stand"}
        if self.total(cards) >= 21:
            waits = self.total(cards) == 21 and not rules.stands_at_21 and not frozen
            return {"stand", "hit"} if waits else {"stand"}
        doubles = {"none": (), "any": range(21), "9-11": (9, 10, 11), "10-11": (10, 11)}[rules.double]
        first_move = len(cards) == 2
        allowed = {
            "stand": True,
            "hit": not frozen,
            "double": first_move
            and self.total(cards) in doubles
            and not frozen
            and (rules.double_after_split or not was_split)
            and can_pay(1),
            "split": first_move
            and value(cards[0]) == value(cards[1])
            and len(self.hands) < rules.max_hands
            and (rules.resplit_aces or not split_ace)
            and can_pay(1),
            "surrender": first_move and not was_split and (rules.late_surrender or self.early == "in play"),
        }
        return {move for move, legal in allowed.items() if legal}

    def round(self, bet=1, chips=None):
        rules = self.rules
        first, up, second, hole = (self.draw() for _ in range(4))
        self.hands, self.dealer = [Hand([first, second])], [up, hole]
        self.hand, self.hole_shown = self.hands[0], rules.dealer_cards_shown == 2
        natural, dealer_natural = self.total([first, second]) == 21, self.total(self.dealer) == 21
        insurance, asked, surrendered = Fraction(0), False, False

        def can_pay(bets):
            return chips is None or (sum(hand.stake for hand in self.hands) + insurance + bets) * bet <= chips

        self.early = None
        if rules.early_surrender == "any" or (rules.early_surrender == "ten" and value(up) != 1):
            self.early = "before" if value(up) == 1 or (value(up) == 10 and rules.peek) else "in play"
        offers = {"insure"} if rules.insurance and value(up) == 1 and can_pay(Fraction(1, 2)) else set()
        if self.early == "before" and self.total([first, second]) < 21:
            offers.add("surrender")
        if offers:
            asked, move = True, (yield {"stand", *offers})
            if move == "surrender":
                self.hole_shown = True
                return Fraction(-bet, 2)
            insurance = Fraction(move == "insure", 2)
        peeked = rules.peek and dealer_natural
        if peeked or self.moves(self.hand, can_pay) == {"stand"}:
            self.hole_shown |= peeked
            if not asked:
                yield {"stand"}
        else:
            surrendered = yield from self.play_hands(can_pay)

        self.hole_shown = True
        natural = natural and len(self.hand.cards) == 2
        outright = natural and rules.natural != "plain"
        contested = any(
            self.total(hand.cards) <= 21 and len(hand.cards) != rules.charlie for hand in self.hands
        )
        if not surrendered and not outright and contested:
            while self.total(self.dealer) < rules.dealer_stands_on or (
                rules.dealer_hits_soft_17 and self.total(self.dealer) == 17 and self.is_soft(self.dealer)
            ):
                self.dealer.append(self.draw())
        won = sum(hand.stake * self.result(hand, surrendered, natural, dealer_natural) for hand in self.hands)
        if rules.original_bets_only and dealer_natural:
            won = max(won, -1)
        return bet * (won + insurance * (2 if dealer_natural else -1))

    def play_hands(self, can_pay):
        for position, self.hand in enumerate(self.hands):  # noqa: B020
            cards = self.hand.cards
            while True:
                if len(cards) == 1:
                    cards.append(self.draw())
                legal = self.moves(self.hand, can_pay)
                move = "stand" if legal == {"stand"} else (yield legal)
                if move == "surrender":
                    return True
                if move == "split":
                    self.hands.insert(position + 1, Hand([cards.pop()]))
                if move in ("hit", "double"):
                    cards.append(self.draw())
                self.hand.stake += move == "double"
                if move in ("stand", "double"):
                    break
        return False

    def result(self, hand, surrendered, natural, dealer_natural):
        rules, total, dealer = self.rules, self.total(hand.cards), self.total(self.dealer)
        if surrendered:
            return -1 if dealer_natural and self.early != "in play" else Fraction(-1, 2)
        if total > 21:
            return -1
        win = Fraction(str(rules.natural_pays)) if natural else 1
        if natural and rules.natural != "plain":
            return 0 if dealer_natural and rules.natural != "wins" else win
        if dealer_natural and rules.natural == "both":
            return -1
        if dealer > 21 or len(hand.cards) == rules.charlie:
            return win
        if total != dealer:
            return win if total > dealer else -1
        return {"push": 0, "dealer": -1, "player": win}[rules.ties]

    def unseen(self, in_round):
        cards = (
            self.shoe
            + self.burnt
            + self.dealer[1:2] * (in_round and not self.hole_shown and self.rules.decks != "infinite")
        )
        return [[value(card) for card in cards].count(each) for each in range(1, 11)]
