"""The Macao rules in force, in words."""

from cardpit.core.macao.rules import MacaoRules
from cardpit.play.translation import tr


def rules_text(rules: MacaoRules) -> list[str]:
    house = [
        tr(str(field.description)) if getattr(rules, name) else tr("A player who can play must.")
        for name, field in MacaoRules.model_fields.items()
        if getattr(rules, name) != field.default
    ]
    return [
        tr(
            "Be the first with no cards. In your turn, play a card of the top card's suit or rank, "
            "or draw one."
        ),
        tr(
            "A 2, a 3 or the king of hearts starts a war of 2, 3 or 5 cards. "
            "The next player adds a matching war card or takes them all."
        ),
        tr("A 4 makes the next player add a 4, or lose a turn for each. A waiting player cannot defend."),
        tr(
            "A jack requests a rank from 5 to 10, and an ace a suit. Another jack, or another ace, "
            "changes the request."
        ),
        tr("The queen of hearts cancels any war, fours or request."),
        *(tr("House rule: {rule}", rule=rule) for rule in house),
    ]
