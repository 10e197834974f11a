"""The line interface, for named games, pipes and screen readers."""

from typing import Any

from cardpit.play.blackjack.lines import BlackjackLines
from cardpit.play.evening import Evening
from cardpit.play.macao.lines import MacaoLines
from cardpit.play.start import farewell, open_session, warning_for
from cardpit.play.terminal import PlayerLeft, Terminal

_VIEWS: dict[str, Any] = {"blackjack": BlackjackLines, "macao": MacaoLines}


def play_in_lines(evening: Evening, terminal: Terminal) -> None:
    session = open_session(evening)
    if not session.script and (warning := warning_for(session)):
        terminal.say(warning, "yellow")
    try:
        _VIEWS[session.recording.game](session, terminal, evening).play()
    except (PlayerLeft, KeyboardInterrupt):
        pass
    finally:
        session.recording.save(evening.record)
    score, *more = farewell(session)
    terminal.say(f"\n{score}", "bold")
    for line in more:
        terminal.say(line)
