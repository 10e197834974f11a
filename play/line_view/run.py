"""The line interface, for named games, pipes and screen readers."""

import contextlib
import shlex
import sys

from cardpit.core.registry import entry_of
from cardpit.play.line_view.terminal import PlayerLeft, Terminal
from cardpit.play.sessions.saved_games import game_to_continue, games_folder
from cardpit.play.sessions.session_options import SessionOptions
from cardpit.play.sessions.start import farewell, open_session, warning_for
from cardpit.support.errors import printable

_CONTINUES = dict.fromkeys(("", "1", "y", "yes"), True) | dict.fromkeys(("0", "n", "no"), False)


def play_in_lines(session_options: SessionOptions, terminal: Terminal) -> None:
    try:
        session_options = _with_saved_game(session_options, terminal)
    except PlayerLeft:
        return
    with contextlib.closing(open_session(session_options)) as session:
        if not session.script and (warning := warning_for(session)):
            terminal.say(warning, "yellow")
        with contextlib.suppress(PlayerLeft, KeyboardInterrupt):
            entry_of(session.recording.game).part("line_view")(session, terminal, session_options).play()
    score, *more = farewell(session)
    terminal.say(f"\n{score}", "bold")
    for line in more:
        terminal.say(line)
    file, recording = session.file, session.recording
    if file and file.path.parent == games_folder() and recording.actions and not file.problem:
        command = f"cardpit play {recording.game} --resume {shlex.quote(str(file.path))}"
        print(printable(f"The game is saved. To continue it: {command}"), file=sys.stderr)


def _with_saved_game(session_options: SessionOptions, terminal: Terminal) -> SessionOptions:
    if not (session_options.offers_saved and (saved := game_to_continue(session_options.game))):
        return session_options
    terminal.say(f"You left a game unfinished: {saved.label()}.")
    remind = "Press Enter or type 1 to continue it, or type 0 for a new game. It is kept either way."
    if terminal.choose("Continue it? 1 yes, 0 a new game", _CONTINUES, remind):
        return session_options.continuing(saved.path)
    return session_options
