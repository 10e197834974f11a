"""Setting an evening's table up: a new one, or that of a recording."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cardpit.agents.bots import bots_of
from cardpit.agents.loading import load_agent
from cardpit.agents.sources import agent_path, open_source
from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import MAX_PLAYERS, MIN_PLAYERS
from cardpit.envs.blackjack.env import BlackjackEnv
from cardpit.envs.macao_v0 import MacaoEnv
from cardpit.play.blackjack.coach import Coach
from cardpit.play.blackjack.session import BlackjackSession
from cardpit.play.blackjack.tables import Rival, Rounds, persons_env
from cardpit.play.choices import Bot
from cardpit.play.evening import HUMAN, Evening, Seat
from cardpit.play.levels import LEVELS
from cardpit.play.macao.session import MacaoSession, Player
from cardpit.play.recording import Recording, Script
from cardpit.play.session import Session
from cardpit.play.words import tr
from cardpit.support.errors import InputError, printable, whole_number
from cardpit.support.files import check_output
from cardpit.support.settings import as_choice

_SEEDS = 10**9  # short enough to type back in


def open_session(evening: Evening) -> Session[Any]:
    """It writes `evening.record` at once: a bad path is better found before the game than after it."""
    if evening.games is not None:
        whole_number("--games", evening.games, 1)
    earlier = evening.earlier and Recording.read(evening.earlier)
    if earlier and evening.game not in ("", earlier.game):
        raise InputError(f"{evening.earlier} is a game of {earlier.game}, not {evening.game}.")
    if not earlier:
        seed = secrets.randbelow(_SEEDS) if evening.seed is None else whole_number("seed", evening.seed, 0)
        session = _NEW[evening.game](evening, seed)
    elif evening.replays:
        session = _REPLAYS[earlier.game](earlier, script := Script(earlier))
        session.script = script
    else:
        table = replace(evening, options=earlier.table, seats=_seats_of(earlier, evening.seats))
        session = _NEW[earlier.game](table, earlier.seed)
        session.take_up(earlier)
    if isinstance(session, BlackjackSession) and evening.standard and not session.is_watched:
        session.coach = Coach(session.setup, evening.standard, evening.system)
    if evening.new_recording:  # a recording that is continued may name agent files too
        check_output(evening.new_recording, evening.force, [*evening.inputs, *session.recording.agents])
    session.recording.autosave(evening.record)
    return session


def warning_for(session: Session[Any]) -> str:
    """What a person should know before the first card."""
    agents = {as_choice(agent) for agent in session.recording.agents}
    champion = {agent.partition("-")[0] for agent in map(str, agents)} == {HUMAN, "champion"}
    return tr(
        "At a table of two the champion draws most of the deck, and then unloads it in a chain that you "
        "cannot answer. Expect long games, and to lose them. The level hard plays as a person does."
    ) * (champion and len(session.recording.players) == MIN_PLAYERS)


def farewell(session: Session[Any]) -> list[str]:
    first, *others = session.score()
    again = [tr("--seed {seed} deals these cards again.", seed=session.recording.seed)] * (not session.script)
    return [tr("Final score {score}", score=first), *others, *again]


def _is_human(seat: Seat) -> bool:
    return as_choice(seat.source) == HUMAN


def _agent_of(seat: Seat) -> Any:
    return LEVELS.get(str(as_choice(seat.source)), seat.source) if seat.policy is None else seat.policy


def _recorded(seat: Seat) -> str:
    """So that it means the same bot or file later, and from any folder."""
    if seat.policy is not None or _is_human(seat):
        return HUMAN if _is_human(seat) else seat.source
    return str(path.absolute()) if (path := agent_path(agent := _agent_of(seat))) else str(agent)


def _seats_of(recording: Recording, given: Sequence[Seat]) -> tuple[Seat, ...]:
    """A recording never runs code, so a seat that the user's code played must be `given` again."""
    # The first release noted only the players' names, which for bots are the bots' own.
    guessed = (name.split(" ")[0] for name in recording.players)
    sources = recording.agents or [
        name if name.partition(":")[0] in bots_of(recording.game) or "." in name or "/" in name else HUMAN
        for name in guessed
    ]
    own, seats = {seat.source: seat.policy for seat in given}, []
    for number, source in enumerate(sources):
        if source.rpartition(":")[0].endswith(".py") and source not in own:
            raise InputError(f"Your own code played in that game. To run it again, add --opponents {source}.")
        seats.append(
            Seat(
                source, recording.players[number] if number < len(recording.players) else "", own.get(source)
            )
        )
    return tuple(seats)


def _distinct(names: Sequence[str]) -> list[str]:
    """Names that several players share get a number each."""
    return [
        printable(name) + (f" {names[: seat + 1].count(name)}" if names.count(name) > 1 else "")
        for seat, name in enumerate(names)
    ]


def _new_macao(evening: Evening, seed: int) -> Session[Any]:
    keywords, seats = MacaoSetup.keywords(evening.options), evening.seats
    if "history" in keywords:
        raise InputError("history is for a policy in your own loop or in an evaluation, not for play.")
    whole_number("The number of players", len(seats), MIN_PLAYERS, MAX_PLAYERS)
    if keywords.setdefault("num_players", len(seats)) != len(seats):
        raise InputError(
            f"num_players={keywords['num_players']}, but --opponents makes a table of {len(seats)}."
        )
    env = MacaoEnv(**keywords, on_illegal="raise")
    names = _distinct([seat.name or (tr("Player") if _is_human(seat) else seat.source) for seat in seats])
    players = [
        Player(
            name,
            None if _is_human(seat) else Bot(load_agent(open_source(_agent_of(seat)), env, seed + number)),
        )
        for number, (name, seat) in enumerate(zip(names, seats, strict=True))
    ]
    agents = list(map(_recorded, seats))
    return MacaoSession(
        env,
        players,
        Recording(
            game="macao", table=env.setup.options(), seed=seed, players=names, actions=[], agents=agents
        ),
    )


def _new_blackjack(evening: Evening, seed: int) -> Session[Any]:
    keywords, (player, *others) = BlackjackSetup.keywords(evening.options), evening.seats
    for name in keywords.keys() & {"bet_sizes", "max_rounds", "observation"} if not evening.earlier else ():
        raise InputError(f"{name} is for agents. A person may place any whole bet, for as long as they like.")
    if any(map(_is_human, others)):
        raise InputError("Blackjack seats one person. The others must be bots.")
    keywords.setdefault("betting", as_choice(keywords.get("rules")) != "single-deck")
    setup = BlackjackSetup(**keywords)
    rivals = [Rival(seat.name or seat.source, _agent_of(seat), setup, seed) for seat in others]
    if _is_human(player):
        rounds, bot, table = (
            Rounds(persons_env(setup.rules, setup.betting), seed),
            None,
            dict(setup.rules) | {"betting": setup.betting},
        )
    else:
        watched = Rival(player.source, _agent_of(player), setup, seed)
        rounds, bot, table = watched.rounds, watched.bot, watched.rounds.env.setup.options()
    name, agents = (
        player.name or ("player" if bot is None else player.source),
        list(map(_recorded, evening.seats)),
    )
    recording = Recording(game="blackjack", table=table, seed=seed, players=[name], actions=[], agents=agents)
    return BlackjackSession(rounds, bot, rivals, recording)


def _replay_macao(recording: Recording, script: Script) -> Session[Any]:
    env = MacaoEnv(**MacaoSetup.keywords(recording.table))
    if len(recording.players) != env.setup.num_players:
        raise InputError(
            f"The recording names {len(recording.players)} players for {env.setup.num_players} seats."
        )
    return MacaoSession(
        env, [Player(name, script) for name in _distinct(recording.players)], recording.emptied()
    )


def _replay_blackjack(recording: Recording, script: Script) -> Session[Any]:
    setup = BlackjackSetup.from_settings(recording.table)
    env = (
        BlackjackEnv(**setup.options())
        if "observation" in recording.table
        else persons_env(setup.rules, setup.betting)
    )
    named = recording.model_copy(update={"players": recording.players or ["player"]})
    return BlackjackSession(Rounds(env, recording.seed), script, [], named.emptied())


_NEW = {"blackjack": _new_blackjack, "macao": _new_macao}
_REPLAYS = {"blackjack": _replay_blackjack, "macao": _replay_macao}
