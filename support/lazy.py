"""Public names that are imported on first use, so that a package's import loads neither Numba nor torch."""

import importlib
import sys
from collections.abc import Callable
from typing import Any

from cardpit.support.errors import needs_extra


def lazy_names(package: str, **homes: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Make a package's `__getattr__` and `__dir__`, given the module that is or defines each public name."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with needs_extra("train", name):
            home = importlib.import_module(homes[name])
        return home if homes[name] == f"{package}.{name}" else getattr(home, name)

    def public_names() -> list[str]:
        names = vars(sys.modules[package])
        return [*names["__all__"], *(name for name in names if name.startswith("__"))]

    return find, public_names
