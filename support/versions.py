"""cardpit's version, and the one check of a file's format version."""

from cardpit.support.errors import InputError, quoted

VERSION = "0.2.0"


def check_version(version: object, newest: int) -> None:
    """The message goes on from one that names the file. People type 1 as "1" or 1.0 too."""
    if str(version).strip().removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise InputError(
            f"its format version is {quoted(version)}, and this cardpit reads "
            f"{'up to ' * (newest > 1)}version {newest}. A newer file needs a newer cardpit"
        )
