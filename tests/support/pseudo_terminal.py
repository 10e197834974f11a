"""The command on a real pseudo-terminal, with a screen that the test can read."""

import os
import signal
import sys

import pexpect
import pyte

PROMPT = r" > (\x1b\[0m)?$"


def spawned(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    environment |= {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"} | variables
    command = ["-m", "cardpit", *map(str, arguments)]
    child = pexpect.spawn(
        sys.executable,
        command,
        env=environment,
        dimensions=(60, 80),
        encoding="utf-8",
        timeout=120,
        # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    child.delaybeforesend = None
    return child


class Screen:
    def __init__(self, *arguments, **variables):
        self.child = spawned(*arguments, **variables)
        self.screen, self.printed, self.ended = pyte.Screen(200, 60), "", False
        self._stream = pyte.Stream(self.screen)
        self._wait()

    def _wait(self):
        self.ended = self.child.expect([PROMPT, pexpect.EOF]) == 1
        text = self.child.before + ("" if self.ended else self.child.after)
        self.printed += text
        self._stream.feed(text)
        if self.ended:
            self.child.close()

    def type(self, line):
        self.child.sendline(line)
        self._wait()
        return self

    def press(self, control_key):
        self.child.sendcontrol(control_key)
        self._wait()
        return self

    @property
    def lines(self):
        return [line.rstrip() for line in self.screen.display if line.strip()]

    @property
    def text(self):
        return "\n".join(self.lines)
