"""How good an agent is: exact grades, simulated matches, and their statistics."""

from cardpit.evaluate.functions import (
    compare_blackjack,
    compare_macao,
    evaluate_blackjack,
    evaluate_macao,
    grade,
    tournament,
)

__all__ = [
    "compare_blackjack",
    "compare_macao",
    "evaluate_blackjack",
    "evaluate_macao",
    "grade",
    "tournament",
]
