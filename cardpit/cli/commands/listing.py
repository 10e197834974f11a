"""`cardpit list`."""

from cardpit import configs


def list_all() -> None:
    """List the rule presets, counting systems, recipes and bots."""
    from cardpit.agents.bots import bots_of
    from cardpit.core.registry import GAMES

    sections = {f"{game.capitalize()} rules": game for game in GAMES} | {
        "Counting systems": "counts",
        "Recipes": "recipes",
    }
    listings = {
        title: {name: configs.summary(path) for name, path in configs.bundled(kind).items()}
        for title, kind in sections.items()
    }
    for game, bots in zip(GAMES, map(bots_of, GAMES), strict=True):
        listings[f"{game.capitalize()} bots"] = {name: bot.summary for name, bot in bots.items()}
    for title, entries in filter(lambda listing: listing[1], listings.items()):
        width = max(map(len, entries))
        print(title, *(f"  {name:{width}}  {summary}" for name, summary in entries.items()), "", sep="\n")
