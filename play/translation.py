"""What the table says, in English or in Polish. The English text is the key to its translation."""

import tomllib
from pathlib import Path
from typing import Any

from cardpit.support.errors import one_of

LANGUAGES = {"english": "English", "polish": "Polski"}
_translations: dict[str, str] = {}


def use_language(language: str) -> None:
    _translations.clear()
    if one_of("language", language, LANGUAGES) != "english":
        _translations.update(tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8")))


def tr(text: str, /, **values: Any) -> str:
    """Forms between bars go by `count`: English has two, and Polish three."""
    forms = _translations.get(text, text).split("|")
    return forms[min(_plural(values.get("count", 1)), len(forms) - 1)].format(**values)


def _plural(count: int) -> int:
    """One; few, as for 2 to 4 and 22 to 24; or many."""
    return 0 if count == 1 else 1 if count % 10 in (2, 3, 4) and count % 100 not in (12, 13, 14) else 2
