"""Digests of seeded games for the ids, presets and bots that came after 65d043b. Never regenerate one."""

import json
import runpy
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

DIGESTS = json.loads(Path(__file__).with_name("later-digests.json").read_text())
games = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("test_seeded_games.py"))))


def cases():
    for env_id in ("ClassicBlackjack-v0", "CasinoBetting-v0"):
        yield env_id, partial(games.one_table, env_id)
        yield f"{env_id} batched", partial(games.many_tables, env_id)
    for rules in ("european", "six-to-five"):
        yield rules, partial(games.one_table, "CasinoBlackjack-v0", rules=rules, betting=True)
    yield (
        "blackjack counter-v1",
        partial(games.one_table, "CasinoBlackjack-v0", "counter-v1", 600, betting=True),
    )
    yield "blackjack counter-v1 simulated", partial(games.simulated, "counter-v1")
    for bot in ("shedder-v0", "champion-v1"):
        for rules in ("basic", "polish"):
            for players in (2, 3, 4):
                name = f"macao {rules} {players}"
                yield f"{name} {bot}", partial(games.every_seat, bot, num_players=players, rules=rules)
                rivals = [bot] * (players - 1)
                yield (
                    f"{name} against {bot}",
                    partial(games.many_tables, "Macao-v0", opponents=rivals, rules=rules),
                )
    for rules in ("mau-mau", "prsi", "crazy-eights"):
        yield f"macao {rules} shedder-v1", partial(games.every_seat, "shedder-v1", num_players=3, rules=rules)
    for bot in ("heuristic", "champion-v0"):
        yield f"hearts {bot}", partial(games.one_table, "cardpit/hearts-v0", bot, opponents=[bot] * 3)
    for game in ("hearts", "leduc", "goofspiel"):
        yield f"{game} batched", partial(games.many_tables, f"cardpit/{game}-v0")
    further = {"jokers": 3, "reverse_cards": "9", "start_card_acts": True, "wild_on_wild": False}
    yield (
        "macao further rules 6 greedy",
        partial(games.every_seat, "greedy", num_players=6, wild_cards="A", **further),
    )


CASES = dict(cases())


@pytest.mark.parametrize("name", sorted(CASES.keys() | DIGESTS.keys()))
def test_a_seed_plays_the_same_games_as_when_they_were_released(name):
    assert games.digest(CASES[name]()) == DIGESTS[name]
