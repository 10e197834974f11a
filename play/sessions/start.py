"""Setting a session's table up: a new one, or that of a recording."""

import contextlib
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cardpit.agents.bots import bots_of
from cardpit.core.macao.table import MIN_PLAYERS
from cardpit.core.registry import entry_of
from cardpit.play.sessions.blackjack.charts import open_chart
from cardpit.play.sessions.blackjack.coach import Coach
from cardpit.play.sessions.blackjack.session import BlackjackSession
from cardpit.play.sessions.preferences import remember_table
from cardpit.play.sessions.recording import Recording, Script
from cardpit.play.sessions.saved_games import RecordingFile, list_recording
from cardpit.play.sessions.session import Session
from cardpit.play.sessions.session_options import HUMAN, Seat, SessionOptions
from cardpit.play.translation import tr
from cardpit.support.errors import InputError, whole_number
from cardpit.support.files import check_output, is_stream
from cardpit.support.settings import as_choice

_SEEDS = 10**9  # short enough to type back in


def open_session(session_options: SessionOptions) -> Session[Any]:
    """The caller closes it. A game with a person is saved in the data folder, unless a file is named.

    A named file is written at once: a bad path is better found before the game than after it.
    """
    record = session_options.record
    with contextlib.ExitStack() as on_failure:
        file = RecordingFile(record) if record else None
        if file and file.path.parent.is_dir():  # before the file is read, so that no later move is missed
            file.hold()
            on_failure.callback(file.release)
        session = _set_up(session_options)
        if session_options.new_recording:  # a recording that is continued may name agent files too
            inputs = [*session_options.inputs, *session.recording.agents]
            check_output(session_options.new_recording, session_options.force, inputs)
        if session_options.language:
            session.recording = session.recording.model_copy(update={"language": session_options.language})
        if record and not is_stream(record):
            session.recording.save(record)
        on_failure.pop_all()
    session.file = file
    if not session.is_watched:
        session.file = file or RecordingFile.automatic(session.recording.game)
        if record:
            list_recording(record)
        if session_options.remembers and not session_options.earlier:
            remember_table(session_options)
    return session


def _set_up(session_options: SessionOptions) -> Session[Any]:
    if session_options.games is not None:
        whole_number("--games", session_options.games, 1)
    earlier = session_options.earlier and Recording.read(session_options.earlier)
    if earlier and session_options.game not in ("", earlier.game):
        raise InputError(
            f"{session_options.earlier} is a game of {earlier.game}, not {session_options.game}."
        )
    session: Session[Any]
    if not earlier:
        seed = (
            secrets.randbelow(_SEEDS)
            if session_options.seed is None
            else whole_number("seed", session_options.seed, 0)
        )
        session = entry_of(session_options.game).part("sessions").new_session(session_options, seed)
    elif session_options.replays:
        session = entry_of(earlier.game).part("sessions").replayed_session(earlier, script := Script(earlier))
        session.script = script
    else:
        table = replace(
            session_options, options=earlier.table, seats=_seats_of(earlier, session_options.seats)
        )
        session = entry_of(earlier.game).part("sessions").new_session(table, earlier.seed)
        session.take_up(earlier)
    return _with_coach(session, session_options)


def _with_coach(session: Session[Any], session_options: SessionOptions) -> Session[Any]:
    if isinstance(session, BlackjackSession):
        session.chart = open_chart(session_options.chart) if session_options.chart else None
        if session_options.standard and not session.is_watched:
            session.coach = Coach(
                session.setup, session_options.standard, session_options.system, session.chart
            )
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
    again = tr(
        "With the same rules and seats, --seed {seed} deals these cards again.", seed=session.recording.seed
    )
    return [tr("Final score {score}", score=first), *others, *[again] * (not session.script)]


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
