"""The public names, their parameters and the commands' flags from 0.2.0 on. Never take one out."""

import importlib
import inspect
import json
from pathlib import Path

import pytest
import typer

from cardpit.cli import app

RELEASED = json.loads(Path(__file__).with_name("later-names.json").read_text())


def parameters(name):
    module, _, attribute = name.partition(":")
    thing = importlib.import_module(module)
    for part in attribute.split("."):
        thing = getattr(thing, part)
    return list(inspect.signature(thing).parameters.values()) if inspect.isroutine(thing) else []


def flags(words):
    command = typer.main.get_command(app)
    for word in words.split()[1:]:
        command = command.commands[word]
    return [flag for option in command.params for flag in option.opts if flag.startswith("-")]


def released_form(parameter):
    return "*" * (parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)) + parameter.name


@pytest.mark.parametrize("name", RELEASED["names"])
def test_a_name_still_takes_its_arguments(name):
    """A star marks an argument that was only ever given by keyword, and so may move."""
    now, then = parameters(name), RELEASED["names"][name].split()
    positional = [each for each in then if not each.startswith("*")]
    assert [released_form(each) for each in now[: len(positional)]] == positional
    assert {each.lstrip("*") for each in then} <= {each.name for each in now}


@pytest.mark.parametrize("words", RELEASED["commands"])
def test_a_command_still_takes_its_flags(words):
    assert set(RELEASED["commands"][words].split()) <= set(flags(words))
