"""Exact values by brute force, to check the solver by."""

from fractions import Fraction

from plain_blackjack import PlainBlackjack


class ShoeRanOut(Exception):
    pass


def enumerated(rules, shoe, choose):
    """The exact value of a policy, from playing the plain rules through every order of a small shoe."""
    names = ["AS", *(f"{value}S" for value in range(2, 11))]

    def value_after(drawn):
        plain, cards = PlainBlackjack(rules, 0), list(drawn)

        def draw():
            if not cards:
                raise ShoeRanOut
            return names[cards.pop(0)]

        plain.draw, game = draw, plain.round()
        try:
            legal = next(game)
            while True:
                legal = game.send(choose(plain, legal))
        except StopIteration as end:
            return end.value
        except ShoeRanOut:
            left = {index: count - drawn.count(index) for index, count in enumerate(shoe)}
            return sum(
                Fraction(count, sum(left.values())) * value_after([*drawn, index])
                for index, count in left.items()
                if count
            )

    return value_after([])
