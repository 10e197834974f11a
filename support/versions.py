"""cardpit's version, and the one check of a file's format version."""

from cardpit.support.errors import InputError, quoted

VERSION = "0.3.0"


def check_version(version: object, newest: int) -> None:
    """Refuse a format version that is too new. The caller puts the file's name before the message."""
    if str(version).strip().removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise InputError(
            f"its format version is {quoted(version)}, and this cardpit reads "
            f"{'up to ' * (newest > 1)}version {newest}. A newer file needs a newer cardpit"
        )
