import ast
import string
import tomllib
from pathlib import Path
from typing import Literal, get_args, get_origin

from cardpit import BlackjackRules, MacaoRules
from cardpit.core.blackjack.table import MOVE_NAMES
from cardpit.play import translation as words
from cardpit.play.card_styles import DECKS
from cardpit.play.full_screen.house_rules import option_label
from cardpit.play.sessions.macao.narration import RANK_WORDS

PLAY = Path(words.__file__).parent
POLISH = tomllib.loads((PLAY / "polish.toml").read_text(encoding="utf-8"))


def everything_said():
    for source in PLAY.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if (
                isinstance(node, ast.Call)
                and getattr(node.func, "id", "") == "tr"
                and isinstance(node.args[0], ast.Constant)
            ):
                yield node.args[0].value
    for name, field in (BlackjackRules.model_fields | MacaoRules.model_fields).items():
        yield from (option_label(name), field.description)
        yield from get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    yield from (*MOVE_NAMES, *RANK_WORDS, *(suit for deck in DECKS.values() for suit in deck.suits))


def fields(text):
    return {field for _, field, _, _ in string.Formatter().parse(text) if field}


def test_everything_that_is_said_has_its_polish_with_the_same_blanks():
    assert set(everything_said()) == POLISH.keys()
    assert [
        text
        for text, polish in POLISH.items()
        if any(fields(form) != fields(text) for form in polish.split("|"))
    ] == []


def test_polish_has_three_forms_by_the_count():
    try:
        words.use_language("polish")
        said = [words.tr("{count} card|{count} cards", count=count) for count in (1, 2, 5, 12, 22, 0)]
    finally:
        words.use_language("english")
    assert said == ["1 karta", "2 karty", "5 kart", "12 kart", "22 karty", "0 kart"]
