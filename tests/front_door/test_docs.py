"""The manual's examples run, its tables match the code, and its links lead somewhere."""

import io
import re
import runpy
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from cardpit.cli import app

ROOT = Path(__file__).parents[2]
every_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@every_page
def test_examples_run_and_print_what_their_comments_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("2\n" * 20))
    for text in blocks(page, "toml"):  # each begins with its file's name
        Path(text.split()[1]).write_text(text)
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
        printed = capsys.readouterr().out.splitlines()
        assert set(re.findall(r"  # -> (.*)", code)) <= set(printed)


@every_page
def test_commands_parse(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        if program.endswith("cardpit"):
            command = get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            assert command.make_context("cardpit", arguments).args == []


@every_page
def test_tables_are_fresh_and_links_resolve(page):
    text = page.read_text(encoding="utf-8")
    assert runpy.run_path(ROOT / "docs/tables.py")["refreshed"](text) == text, "run `make docs`"
    assert [
        link
        for link in re.findall(r"\]\(([^)#]+)", text)
        if "://" not in link and not (page.parent / link).exists()
    ] == []
