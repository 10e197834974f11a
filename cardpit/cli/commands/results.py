"""`cardpit results`: the tables of docs/results.md, as Markdown."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from cardpit import configs
from cardpit.cli.common import WorkerCount
from cardpit.support.errors import InputError

_BETTING_ROUNDS, _GAMES, _CLOSE_GAMES, _SEARCH_GAMES, _OWN_GAMES = 200_000_000, 20_000, 100_000, 2000, 6000
_FEWEST = 8
# How the names of recipes begin that are measured in other tables and pages, or are only there to be changed.
_ELSEWHERE = ("champion", "counter", "shedder", "mini", "recurrent-count", "hearts", "family", "self-play")
_BETTORS = ("basic", "hi-lo", "hi-lo-full", "ko", "hi-opt-ii", "zen", "halves", "counter-v0", "counter-v1")
_PAIRINGS = (
    ("heuristic", "greedy"),
    *itertools.product(("shedder-v0", "champion-v0", "champion-v1"), ("greedy", "heuristic")),
)
_OTHER_PAIRINGS = (("heuristic", "greedy"), ("shedder-v1", "heuristic"))
_PRESETS, _OTHER_PRESETS = ("basic", "polish"), ("mau-mau", "prsi", "crazy-eights")
_BY_SIZE = ("2 players", "3 players", "4 players")
_LARGE_HAND = 25  # cards

Rows = Iterator[Iterable[object]]


def results(
    runs: Annotated[
        Path | None,
        Option(metavar="DIR", help="Train every recipe into DIR/RECIPE too. Finished runs are reused."),
    ] = None,
    scale: Annotated[float, Option(help="Play this share of the usual rounds and games.")] = 1.0,
    workers: WorkerCount = 1,
) -> None:
    """Measure every bundled bot and, with --runs, every recipe."""
    if not 0 < scale <= 100:
        raise InputError(f"--scale must be above 0 and at most 100, not {scale}.")
    rounds, games, close, searched, own = (
        max(round(count * scale), _FEWEST)
        for count in (_BETTING_ROUNDS, _GAMES, _CLOSE_GAMES, _SEARCH_GAMES, _OWN_GAMES)
    )
    _print_table("Blackjack: exact regret, in bets a round", _regrets())
    _print_table(f"Blackjack: `casino` with betting, {rounds:,} rounds", _betting(rounds, workers))
    _print_table(f"Macao: win rates over {games:,} games", _win_rates(_PRESETS, _PAIRINGS, games, workers))
    title = f"Macao: win rates under the other presets, {games:,} games"
    _print_table(title, _win_rates(_OTHER_PRESETS, _OTHER_PAIRINGS, games, workers))
    title = f"Macao: `champion-v1` against `champion-v0`, {close:,} games, or {games:,} with two players"
    _print_table(title, _champions(games, close, workers))
    _print_table(f"Macao: `search`, two players, `basic`, {searched:,} games", _search(searched, workers))
    title = f"Macao: how the bots play against `heuristic`, two players, `basic`, {own:,} games"
    _print_table(title, _styles(own))
    _print_table(f"Macao: `champion-v1` against itself, unfinished games in {own:,}", _stalling(own, workers))
    if runs:
        _print_table("Recipes, seed 0", _recipes(runs, rounds, games, workers))


def _print_table(title: str, rows: Rows) -> None:
    header = list(next(rows))
    rule: Iterable[object] = ["---"] * len(header)
    print(f"## {title}\n")
    for cells in itertools.chain([header, rule], rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print()


def _plus_minus(value: float, ci95: tuple[float, float], form: str) -> str:
    return f"{value:{form}} ± {(ci95[1] - ci95[0]) / 2:{form.lstrip('+')}}"


def _regrets() -> Rows:
    from cardpit.evaluate import grade

    presets = ("six-deck", "single-deck", "sutton-barto", "casino")
    yield "agent", *(f"`{preset}`" for preset in presets)
    for bot in ("random", "dealer", "basic", "optimal"):
        grades = [grade(bot, preset) for preset in presets]
        yield f"`{bot}`", *(f"{round(each.regret, 7) + 0:.7f}" for each in grades)
    yield "value of best play", *(f"{each.best_ev:+.7f}" for each in grades)


def _betting(rounds: int, workers: int) -> Rows:
    from cardpit.evaluate import evaluate_blackjack

    yield "agent", "chips a round", "standard deviation", "SCORE", "N0"
    for bot in _BETTORS:
        played = evaluate_blackjack(bot, "casino", betting=True, rounds=rounds, workers=workers)
        mean, score, n0 = _plus_minus(played.mean, played.ci95, "+.4f"), "", ""
        if played.score and played.score_ci95:
            score, n0 = _plus_minus(played.score, played.score_ci95, ".1f"), f"{played.n0:,.0f}"
        yield f"`{bot}`", mean, f"{played.standard_deviation:.1f}", score, n0


def _match(bot: str | Path, rival: str, players: int, rules: Any, games: int, workers: int) -> Any:
    from cardpit.evaluate import evaluate_macao

    return evaluate_macao(bot, [rival] * (players - 1), rules, games=games, workers=workers)


def _win_rate(match: Any) -> str:
    return _plus_minus(match.mean, match.ci95, ".1%")


def _win_rates(presets: Iterable[str], pairs: Iterable[tuple[str, str]], games: int, workers: int) -> Rows:
    yield "bot", "against", "rules", *_BY_SIZE
    for rules, (bot, rival) in itertools.product(presets, pairs):
        matches = (_match(bot, rival, players, rules, games, workers) for players in (2, 3, 4))
        yield f"`{bot}`", f"`{rival}`", f"`{rules}`", *map(_win_rate, matches)


def _champions(games: int, close_games: int, workers: int) -> Rows:
    yield "rules", *_BY_SIZE
    for rules in _PRESETS:
        sizes = ((2, games), (3, close_games), (4, close_games))
        matches = (_match("champion-v1", "champion-v0", size, rules, count, workers) for size, count in sizes)
        yield f"`{rules}`", *map(_win_rate, matches)


def _styles(games: int) -> Rows:
    import gymnasium
    import numpy as np

    from cardpit.adapters.loading import load_agent

    yield "bot", "median steps", "median of its largest hand", f"games with {_LARGE_HAND} cards or more"
    envs: Any = gymnasium.make_vec("Macao-v0", games, opponents=["heuristic"])
    for bot in ("shedder-v0", "champion-v0", "champion-v1"):
        agent, (seen, info) = load_agent(bot, envs, seed=0), envs.reset(seed=0)
        playing, (steps, largest) = np.ones(games, np.bool_), np.zeros((2, games))
        while playing.any():
            actions = info["action_mask"].argmax(axis=1)
            actions[playing] = agent.act(seen[playing], info["action_mask"][playing])
            seen, _, terminated, truncated, info = envs.step(actions)
            held = envs.setup.layout.read("cards", seen[playing])[:, 0]
            largest[playing] = np.maximum(largest[playing], held)
            steps[playing] = envs.batch.tables["steps"][playing]
            playing &= ~(terminated | truncated)
        large = np.mean(largest >= _LARGE_HAND)
        yield f"`{bot}`", f"{np.median(steps):.0f}", f"{np.median(largest):.0f}", f"{large:.1%}"


def _search(games: int, workers: int) -> Rows:
    yield "bot", "against", "win rate"
    for bot, rival in (("search", "heuristic"), ("champion-v0", "search")):
        yield f"`{bot}`", f"`{rival}`", _win_rate(_match(bot, rival, 2, "basic", games, workers))


def _stalling(games: int, workers: int) -> Rows:
    yield "rules", *_BY_SIZE
    for rules in _PRESETS:
        matches = (_match("champion-v1", "champion-v1", size, rules, games, workers) for size in (2, 3, 4))
        yield f"`{rules}`", *(match.unfinished for match in matches)


def _recipes(runs: Path, rounds: int, games: int, workers: int) -> Rows:
    from cardpit.evaluate import evaluate_blackjack
    from cardpit.train.recipe import load_recipe
    from cardpit.train.run_folders.run import train

    yield "recipe", "seconds", "result"
    for name in configs.bundled("recipes"):
        if not name.startswith(_ELSEWHERE):
            run, recipe = train(name, runs / name, resume=True), load_recipe(name)
            result = f"{run.rating.name.replace('_', ' ')} {run.rating.value:.6f}"
            if run.rating.name == "chips_per_round":
                played = evaluate_blackjack(run.agent, rounds=max(rounds // 10, _FEWEST), workers=workers)
                result = f"{_plus_minus(played.mean, played.ci95, '+.3f')} chips a round"
                result += f", SCORE {played.score:.0f}" if played.score else ""
            if rival := getattr(recipe.settings, "rated_against", None):
                rate = _win_rate(_match(run.agent, rival, 2, recipe.setup.rules, games, workers))
                result = f"wins {rate} against `{rival}`"
            yield f"`{name}`", f"{run.seconds:.0f}", result
