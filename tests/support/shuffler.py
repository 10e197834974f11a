"""The random order of cards, restated in Python integers."""

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
STRIDE, WORD = 0x9E3779B97F4A7C15, 2**64


def mix(bits):
    bits %= WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD
    return bits ^ bits >> 31


def derive(key, index):
    return mix(mix(key + STRIDE) + STRIDE * (index + 1))


class Shuffler:
    """Shoe or deal `number` of one table."""

    def __init__(self, seed, number, table=0):
        self.stream = derive(derive(seed, table), number)

    def below(self, limit):
        self.stream += STRIDE
        return (mix(self.stream) >> 11) * limit >> 53

    def draw(self, cards):
        picked = self.below(len(cards))
        cards[0], cards[picked] = cards[picked], cards[0]
        return cards.pop(0)
