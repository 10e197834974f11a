"""Rule presets, counting systems and training recipes, as TOML files."""

from pathlib import Path


def bundled(kind: str) -> dict[str, Path]:
    """The files of one kind ("blackjack", "macao", "counts" or "recipes"), by name."""
    files = (Path(__file__).parent / kind).glob("*.toml")
    return dict(sorted((path.stem, path) for path in files))


def summary(path: Path) -> str:
    """What a bundled file is for, as its first line says."""
    return path.read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")
