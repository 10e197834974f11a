"""How good an agent is: exact grades, simulated matches, and their statistics."""

from cardpit.evaluate.functions import evaluate_blackjack, evaluate_macao, grade

__all__ = ["evaluate_blackjack", "evaluate_macao", "grade"]
