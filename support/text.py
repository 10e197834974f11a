"""Files that people write, as text."""

import json
from pathlib import Path

from cardpit.support.errors import InputError


def read_text(path: Path, most_bytes: int, what: str) -> str:
    """However an editor encoded it and ended its lines. Messages call the file `what`."""
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > most_bytes:
        raise InputError(f"{path} is larger than {most_bytes:,} bytes, the limit for {what}.")
    # Keys, names and moves are ASCII, so a legacy code page can only spoil a comment or a title.
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
