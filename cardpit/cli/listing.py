"""`cardpit list`."""

from cardpit import configs


def list_all() -> None:
    """List the rule presets, counting systems, recipes and bots."""
    from cardpit.agents.bots import BOTS

    sections = {f"{game.capitalize()} rules": game for game in BOTS} | {
        "Counting systems": "counts",
        "Recipes": "recipes",
    }
    listings = {
        title: {name: configs.summary(path) for name, path in configs.bundled(kind).items()}
        for title, kind in sections.items()
    }
    for game, bots in BOTS.items():
        listings[f"{game.capitalize()} bots"] = {name: bot.summary for name, bot in bots.items()}
    for title, entries in listings.items():
        width = max(map(len, entries))
        print(title, *(f"  {name:{width}}  {summary}" for name, summary in entries.items()), "", sep="\n")
