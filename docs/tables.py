"""Rewrites the tables in these pages that are made from the code: `make docs`.

Each lies between `<!-- table: NAME -->` and `<!-- end -->`.
"""

import importlib
import inspect
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

from cardpit import BlackjackRules, configs
from cardpit.agents.bots import ANY_GAME, bots_of
from cardpit.core.blackjack import observation as blackjack
from cardpit.core.blackjack.betting import SHOE
from cardpit.core.engine.layout import Layout
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.macao import observation as macao
from cardpit.core.macao.rules import HOUSE_RULES, MacaoRules
from cardpit.core.rules import Rules
from cardpit.core.setup import Setup
from cardpit.train.learner import MethodSettings
from cardpit.train.recipe import load_recipe

PAGES = sorted(Path(__file__).parent.glob("*.md"))
PUBLIC_MODULES = (
    "cardpit",
    "cardpit.game",
    "cardpit.envs.macao_v0",
    "cardpit.evaluate",
    "cardpit.train",
    "cardpit.play",
)
INTERNAL = (Setup, TableBatch)  # classes that public objects hold for the package's own use


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def options(rules: type[Rules], only: Sequence[str] = (), presets: Sequence[str] = ()) -> str:
    names = presets or sorted(configs.bundled(rules.game), key=lambda name: name != rules.default_preset)
    loaded = [rules.load(name) for name in names]
    rows = (
        (f"`{option}`", *(json.dumps(getattr(preset, option)) for preset in loaded), field.description)
        for option, field in rules.model_fields.items()
        if option in only or not only
    )
    return table(("option", *(f"`{name}`" for name in names), "meaning"), rows)


def features(layout: Layout, only: Collection[str] = ()) -> str:
    def stored(name: str) -> str:
        field = layout.fields[name]
        if field.one_hot_from is not None:
            return f"one-hot from {field.one_hot_from}"
        if field.share_of:
            return f"share of `{field.share_of}`"
        return "" if field.unit == 1 else f"÷ {field.unit}"

    rows = (
        (
            f"`{name}`",
            layout.slices[name].start,
            "×".join(map(str, field.shape)) or 1,
            stored(name),
            field.meaning,
        )
        for name, field in layout.fields.items()
        if name in only or not only
    )
    return table(("field", "starts at", "shape", "encoding", "meaning"), rows)


def bots() -> str:
    groups = {"Any game": ANY_GAME} | {
        game.capitalize(): {name: bot for name, bot in bots_of(game).items() if name not in ANY_GAME}
        for game in ("blackjack", "macao", "hearts")
    }
    return (
        "".join(
            f"\n## {title}\n\n"
            + table(("bot", "description"), ((f"`{name}`", bot.summary) for name, bot in group.items()))
            for title, group in groups.items()
        )
        + "\n"
    )


def settings() -> str:
    """A table for each method, or for several methods that have the same settings."""
    recipes = {recipe.method: recipe for recipe in map(load_recipe, configs.bundled("recipes"))}
    methods: dict[str, list[str]] = {}
    for method, recipe in sorted(recipes.items()):
        rows = [
            (f"`{name}`", f"`{json.dumps(field.default)}`", " ".join(str(field.description).split()))
            for name, field in type(recipe.settings).model_fields.items()
            if name not in MethodSettings.model_fields
        ]
        methods.setdefault(table(("setting", "default", "meaning"), rows), []).append(f"`{method}`")
    return "".join(f"\n### {', '.join(names)}\n\n{rows}" for rows, names in methods.items()) + "\n"


def public_objects() -> dict[str, Any]:
    modules = map(importlib.import_module, PUBLIC_MODULES)
    return {f"{each.__name__}.{name}": getattr(each, name) for each in modules for name in each.__all__}


def returned_classes() -> dict[str, type]:
    """Those of cardpit's that the public names return, and that these hold or return in turn."""
    found = list(public := public_objects().values())
    for each in found:
        for hint in _hints(each):
            found += [kind for kind in _classes_in(hint) if kind not in found]
    return {f"{kind.__module__}.{kind.__name__}": kind for kind in found[len(public) :]}


def _hints(thing: Any) -> Iterator[Any]:
    if not callable(thing):
        return
    if inspect.isfunction(thing):
        yield thing.__annotations__.get("return")
        return
    fields = inspect.get_annotations(thing)
    yield from (hint for name, hint in fields.items() if not name.startswith("_"))
    for name, member in vars(thing).items():
        function = getattr(member, "fget", getattr(member, "func", member))
        if inspect.isfunction(function) and not name.startswith("_"):
            yield from _hints(function)


def _classes_in(hint: Any) -> Iterator[type]:
    kind = get_origin(hint) or hint
    if isinstance(kind, type) and kind.__module__.startswith("cardpit.") and not issubclass(kind, INTERNAL):
        yield kind
    for argument in get_args(hint):
        yield from _classes_in(argument)


def api() -> str:
    sections = {
        f"`{module}`": [name for name in public_objects() if name.rpartition(".")[0] == module]
        for module in PUBLIC_MODULES
    }
    text = "".join(
        f"\n## {title}\n\n" + "".join(f"::: {name}\n" for name in names) for title, names in sections.items()
    )
    returned = "".join(
        f"::: {name}\n    options: {{show_root_full_path: false}}\n" for name in returned_classes()
    )
    return f"{text}\n## What they return\n\n{returned}\n"


TABLES = {
    "api": api,
    "blackjack options": lambda: options(BlackjackRules),
    "blackjack features": lambda: features(blackjack.FEATURES),
    "macao house rules": lambda: options(MacaoRules, HOUSE_RULES, ("basic", "polish")),
    "macao features": lambda: features(macao.FEATURES),
    "macao joker features": lambda: features(macao.LARGE_FEATURES, macao.JOKER_FEATURES.fields),
    "betting features": lambda: features(SHOE),
    "blackjack tuple": lambda: table(
        ("entry", "meaning"), ((f"`{name}`", field.meaning) for name, field in blackjack.TUPLE.fields.items())
    ),
    "bots": bots,
    "recipes": lambda: table(
        ("recipe", "method", "what it trains"),
        (
            (f"`{name}`", load_recipe(name).method, configs.summary(path))
            for name, path in configs.bundled("recipes").items()
        ),
    ),
    "settings": settings,
}


def refreshed(text: str) -> str:
    return re.sub(
        r"(<!-- table: (.+?) -->\n).*?(<!-- end -->)",
        lambda found: found[1] + TABLES[found[2]]() + found[3],
        text,
        flags=re.S,
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
