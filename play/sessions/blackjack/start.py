"""Setting a blackjack table up."""

from typing import Any

from cardpit.core.blackjack.setup import BlackjackSetup
from cardpit.envs.blackjack.env import BlackjackEnv
from cardpit.play.sessions.blackjack.rounds import Rival, Rounds, persons_env
from cardpit.play.sessions.blackjack.session import BlackjackSession
from cardpit.play.sessions.recording import Recording, Script
from cardpit.play.sessions.seats import is_human, recorded_source, source_of
from cardpit.play.sessions.session import Session
from cardpit.play.sessions.session_options import SessionOptions
from cardpit.support.errors import InputError
from cardpit.support.settings import as_choice


def new_session(session_options: SessionOptions, seed: int) -> Session[Any]:
    keywords, (player, *others) = BlackjackSetup.keywords(session_options.options), session_options.seats
    for name in (
        keywords.keys() & {"bet_sizes", "max_rounds", "observation"} if not session_options.earlier else ()
    ):
        raise InputError(f"{name} is for agents. A person may place any whole bet, for as long as they like.")
    if any(map(is_human, others)):
        raise InputError("Blackjack seats one person. The others must be bots.")
    keywords.setdefault("betting", as_choice(keywords.get("rules")) != "single-deck")
    setup = BlackjackSetup(**keywords)
    rivals = [Rival(seat.name or seat.source, source_of(seat), setup, seed) for seat in others]
    if is_human(player):
        rounds, bot, table = (
            Rounds(persons_env(setup.rules, setup.betting), seed),
            None,
            dict(setup.rules) | {"betting": setup.betting},
        )
    else:
        watched = Rival(player.source, source_of(player), setup, seed)
        rounds, bot, table = watched.rounds, watched.bot, watched.rounds.env.setup.options()
    name, agents = (
        player.name or ("player" if bot is None else player.source),
        list(map(recorded_source, session_options.seats)),
    )
    recording = Recording(game="blackjack", table=table, seed=seed, players=[name], actions=[], agents=agents)
    return BlackjackSession(rounds, bot, rivals, recording)


def replayed_session(recording: Recording, script: Script) -> Session[Any]:
    setup = BlackjackSetup.from_settings(recording.table)
    env = (
        BlackjackEnv(**setup.options())
        if "observation" in recording.table
        else persons_env(setup.rules, setup.betting)
    )
    named = recording.model_copy(update={"players": recording.players or ["player"]})
    return BlackjackSession(Rounds(env, recording.seed), script, [], named.emptied())
