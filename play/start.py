"""Setting a table up for play, or for replaying a recorded game."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cardpit.agents.loading import AgentSource, load_agent
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MAX_PLAYERS, MIN_PLAYERS
from cardpit.envs.macao_v0 import MacaoEnv
from cardpit.play.blackjack.coach import Coach
from cardpit.play.blackjack.screen import BlackjackScreen
from cardpit.play.blackjack.session import BlackjackSession
from cardpit.play.blackjack.tables import Rival, Rounds, persons_env
from cardpit.play.macao.seat import ADVISER
from cardpit.play.macao.session import MacaoSession, Player, distinct_names
from cardpit.play.recording import Recorder, Recording, Script
from cardpit.play.terminal import Terminal
from cardpit.support.errors import InputError, whole_number
from cardpit.support.settings import as_choice

HUMAN = "human"
Opponents = Sequence[tuple[str, AgentSource]]  # each with the name to show
_SEEDS = 10**9  # short enough to type back in


def play_blackjack(
    terminal: Terminal,
    options: Mapping[str, Any],
    opponents: Opponents,
    seed: int | None,
    record: Path | None,
    *,
    card_style: str,
    totals: bool,
    coached: bool,
) -> None:
    keywords = BlackjackSetup.keywords(options)
    for name in keywords.keys() & {"bet_sizes", "max_rounds", "observation"}:
        raise InputError(f"{name} is for agents. A person may place any whole bet, for as long as they like.")
    keywords.setdefault("betting", as_choice(keywords.get("rules")) != "single-deck")
    setup = BlackjackSetup(**keywords)
    seed = _chosen(seed)
    rounds = Rounds(persons_env(setup.rules, setup.betting), seed)
    rivals = [Rival(name, agent, setup, seed) for name, agent in opponents]
    options = dict(setup.rules) | {"betting": setup.betting}
    recorder = Recorder(
        record, Recording(game="blackjack", table=options, seed=seed, players=["player"], actions=[])
    )
    screen = BlackjackScreen(terminal, setup.rules, card_style=card_style, totals=totals)
    BlackjackSession(rounds, screen, rivals).play(recorder, Coach(terminal, setup.rules) if coached else None)
    terminal.say(f"--seed {seed} deals these cards again.", "dim")


def play_macao(
    terminal: Terminal,
    options: Mapping[str, Any],
    opponents: Opponents,
    seed: int | None,
    record: Path | None,
    *,
    names: Sequence[str],
    watch: bool,
    games: int | None,
) -> None:
    keywords, own_seats = MacaoSetup.keywords(options), [] if watch else [(HUMAN, HUMAN)]
    if "history" in keywords:
        raise InputError("history is for a policy in your own loop or in an evaluation, not for play.")
    size = MacaoSetup(**keywords).num_players
    seats = [*own_seats, *(opponents or [(ADVISER, ADVISER)] * (size - len(own_seats)))]
    whole_number(
        "The number of players" + (" in --opponents" if watch else ", with you,"),
        len(seats),
        MIN_PLAYERS,
        MAX_PLAYERS,
    )
    if keywords.setdefault("num_players", len(seats)) != len(seats):
        raise InputError(f"num_players={size}, but --opponents makes a table of {len(seats)}.")
    people = [seat for seat, (name, _) in enumerate(seats) if as_choice(name) == HUMAN]
    if len(names) > len(people) or (watch and people):
        raise InputError(
            "--watch seats bots only."
            if watch
            else f"--names has {len(names)} names for {len(people)} at the keyboard."
        )
    if games is not None:
        whole_number("--games", games, 1)
    env, seed = MacaoEnv(**keywords, on_illegal="raise"), _chosen(seed)
    shown = [name for name, _ in seats]
    for order, seat in enumerate(people):
        shown[seat] = names[order] if order < len(names) else "Player"
    bots = {
        seat: load_agent(agent, env, seed + seat)
        for seat, (_, agent) in enumerate(seats)
        if seat not in people
    }
    players = [
        Player(name, bots[seat].act, bots[seat].reset) if seat in bots else Player(name, None)
        for seat, name in enumerate(distinct_names(shown))
    ]
    recording = Recording(
        game="macao",
        table=env.setup.options(),
        seed=seed,
        players=[player.name for player in players],
        actions=[],
    )
    goes_on = (lambda finished: finished < (games or 1)) if games or watch else None
    MacaoSession(env, players, terminal, Recorder(record, recording)).play(goes_on)
    terminal.say(f"--seed {seed} deals these cards again.", "dim")


def replay(terminal: Terminal, path: Path) -> None:
    recording = Recording.read(path)
    _REPLAYS[recording.game](terminal, recording, Script(recording), path)


def _replay_blackjack(terminal: Terminal, recording: Recording, script: Script, path: Path) -> None:
    setup = BlackjackSetup.from_settings(recording.table)
    rounds = Rounds(persons_env(setup.rules, setup.betting), recording.seed)
    BlackjackSession(rounds, BlackjackScreen(terminal, setup.rules, totals=True)).replay(script)


def _replay_macao(terminal: Terminal, recording: Recording, script: Script, path: Path) -> None:
    env = MacaoEnv(**MacaoSetup.keywords(recording.table))
    if len(recording.players) != env.setup.num_players:
        raise InputError(
            f"Cannot replay {path}: "
            f"it names {len(recording.players)} players for {env.setup.num_players} seats."
        )
    players = [Player(name, script.act) for name in distinct_names(recording.players)]
    MacaoSession(env, players, terminal, Recorder(None, recording.model_copy(update={"actions": []}))).play(
        lambda _: script.left > 0
    )


_REPLAYS = {"blackjack": _replay_blackjack, "macao": _replay_macao}


def _chosen(seed: int | None) -> int:
    return secrets.randbelow(_SEEDS) if seed is None else whole_number("seed", seed, 0)
