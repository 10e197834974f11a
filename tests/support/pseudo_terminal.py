"""The command on a real pseudo-terminal, with a screen that the test can read."""

import os
import re
import signal
import sys

import pexpect
import pyte

PROMPT = r" > (\x1b\[0m)?$"


def spawned(*arguments, rows=60, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    environment |= {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"} | variables
    command = ["-m", "cardpit", *map(str, arguments)]
    child = pexpect.spawn(
        sys.executable,
        command,
        env=environment,
        dimensions=(rows, 80),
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


class FullScreen:
    """The full-screen table at 80 x 24."""

    def __init__(self, *arguments):
        self.child, self.screen = spawned(*arguments, rows=24), pyte.Screen(80, 24)
        self._stream = pyte.Stream(self.screen)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def until(self, pattern):
        while not re.search(pattern, self.text):
            try:
                self._stream.feed(self.child.read_nonblocking(1 << 16, self.child.timeout))
            except (pexpect.EOF, pexpect.TIMEOUT):
                raise AssertionError(f"No {pattern!r} in\n{self.text}") from None
        return self

    def send(self, keys):
        self.child.send(keys)
        return self
