"""A user's own code, named on the command line as FILE.py:NAME."""

import runpy
import sys
from pathlib import Path
from typing import Any

from cardpit.support.errors import InputError


def find_policy(name: str) -> Any:
    """The object that FILE.py:NAME stands for. Any other name is left for `load_agent`."""
    file, _, attribute = name.rpartition(":")
    if name.endswith(".py"):
        raise InputError(f"Name the function or model in that file too, as in {name}:policy.")
    if not file.endswith(".py"):
        return name
    if not Path(file).is_file():
        raise InputError(f"There is no file {file}.")
    sys.path.insert(0, str(Path(file).parent))  # as if it were run, so that it finds its neighbours
    defined = runpy.run_path(file)
    if attribute not in defined:
        raise InputError(f"{file} defines no {attribute!r}.")
    return defined[attribute]
