"""The line interface, for named games, pipes and screen readers."""

from cardpit.core.registry import entry_of
from cardpit.play.line_view.terminal import PlayerLeft, Terminal
from cardpit.play.sessions.session_options import SessionOptions
from cardpit.play.sessions.start import farewell, open_session, warning_for


def play_in_lines(session_options: SessionOptions, terminal: Terminal) -> None:
    session = open_session(session_options)
    if not session.script and (warning := warning_for(session)):
        terminal.say(warning, "yellow")
    try:
        entry_of(session.recording.game).part("line_view")(session, terminal, session_options).play()
    except (PlayerLeft, KeyboardInterrupt):
        pass
    finally:
        session.recording.save(session_options.record)
    score, *more = farewell(session)
    terminal.say(f"\n{score}", "bold")
    for line in more:
        terminal.say(line)
