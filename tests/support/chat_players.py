"""Functions that stand in for language models. They know the table only from the prompt."""

import re


def legal_moves(messages):
    return re.search(r"Legal moves: (.*)", messages[-1]["content"])[1].split(", ")


def first_legal(messages):
    return f"I choose {legal_moves(messages)[0]}."


def like_the_dealer(messages):
    moves, total = (
        legal_moves(messages),
        re.search(r"(?:hard|soft) (\d+)\)?(?:,.*)?\n", messages[-1]["content"]),
    )
    return "I have too little, so I **hit**." if "hit" in moves and int(total[1]) < 17 else moves[0].upper()


class Counting:
    def __init__(self, function):
        self.function, self.asked = function, []

    def __call__(self, messages):
        self.asked.append(messages)
        return self.function(messages)
