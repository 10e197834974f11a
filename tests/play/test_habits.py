"""What is remembered between starts, and what the lobby offers."""

import os
import shutil
from pathlib import Path

import pytest
from full_screen import awaited, choose, opened, play, session_options
from pseudo_terminal import Screen
from tables import Macao

from cardpit import MacaoRules
from cardpit.core.macao.view import view_table
from cardpit.play.card_styles import DECKS
from cardpit.play.sessions.macao.narration import Story
from cardpit.play.sessions.preferences import LastTable, preferences, remember
from cardpit.play.sessions.session_options import SessionOptions

OLA_AND_EASY = (("human", "Ola"), ("easy", ""))


@pytest.mark.slow
@awaited
async def test_the_lobby_remembers_the_language_game_and_seats_and_a_flag_wins():
    async with opened() as table:
        await choose(table, game="macao:prsi", seat_1="easy", seat_2="normal", language="polish")
        first = await play(table)
    async with opened() as table:
        second = await play(table)
        assert "Prší, partia 1" in table.lines[0]
    assert [each.label for each in second.players] == ["Gracz", "Gucio (łatwy)", "Bolek (średni)"]
    assert second.env.setup.rules == first.env.setup.rules == MacaoRules.load("prsi")
    async with opened(language="english") as table:
        assert "Bot: easy" in table.text


@pytest.mark.slow
@awaited
async def test_a_game_of_mau_mau_leaves_macaos_house_rules_and_seats_alone():
    remember(tables={"macao": LastTable(rules="polish", changes={"hand_size": 6}, seats=OLA_AND_EASY)})
    async with opened() as table:
        await choose(table, game="macao:mau-mau", seat_1="normal")
        assert (await play(table)).setup.rules == MacaoRules.load("mau-mau")
    assert preferences().last_table("macao", None).changes == {"hand_size": 6}
    assert preferences().last_table("macao", "Mau_Mau").seats[1][0] == "normal"
    async with opened() as table:
        assert "Mau-Mau" in table.text
        await choose(table, game="macao")
        session = await play(table)
    assert session.setup.rules == MacaoRules.load("polish", hand_size=6)
    assert session.recording.players == ["Ola", "Ben"]


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
@awaited
async def test_stored_settings_open_whole_and_stay_so_when_they_are_written(data_folder, version):
    data_folder.mkdir()
    shutil.copy(Path(__file__).parents[1] / f"stored/v{version}/settings.json", data_folder)
    kept = preferences()
    assert (kept.language, kept.card_style, kept.standard, kept.system) == (
        "polish",
        "german",
        "count",
        "zen",
    )
    assert kept.last_table("blackjack", None).options == {"rules": "european", "decks": 2}
    assert kept.last_table("macao", None) == kept.tables["macao:mau-mau"]
    remember(chart="")
    assert preferences().model_dump() == kept.model_dump()
    async with opened() as table:
        session = await play(table)
    assert session.setup.rules == MacaoRules.load("mau-mau", hand_size=7)
    assert session.recording.players == ["Ola", "Gucio", "Bolek"]


@awaited
async def test_the_lobby_takes_a_rule_file_and_finds_it_again_from_another_folder(tmp_path, monkeypatch):
    (tmp_path / "ours.toml").write_text("hand_size = 3")
    monkeypatch.chdir(tmp_path)
    async with opened() as table:
        await choose(table, preset="own", seat_1="easy")
        assert "Give the path of your rule file" in (await table.click_on("House rules")).text
        await choose(table, rule_file="ours.toml")
        assert len((await play(table)).view.hand) == 3
    monkeypatch.chdir(tmp_path.parent)
    async with opened() as table:
        assert len((await play(table)).view.hand) == 3


@pytest.mark.slow
@awaited
async def test_the_fullest_lobby_fits_the_smallest_screen(run):
    run("play", "macao", "--level", "easy", typed="d\n")
    async with opened() as table:
        await choose(table, game="blackjack", preset="own", system="own")
        await table.click_on("Play  ")
        assert all(words in table.text for words in ("c a r d p i t", "Saved games", "Quit", "Give the path"))


@awaited
async def test_a_game_goes_on_in_its_own_language_unless_another_is_chosen(tmp_path):
    path = tmp_path / "game.json"
    async with opened(session_options("macao", "human", "easy", record=path), language="polish") as table:
        await table.press("d")
    remember(language="english")
    for language, title in ((None, "partia 1"), ("english", "game 1")):
        async with opened(SessionOptions().continuing(path), language=language) as table:
            assert title in table.lines[0]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_at_a_terminal_the_rules_and_seats_come_back_but_never_for_a_seed_or_a_pipe(run):
    def table(*flags):
        return Screen("play", "macao", "--fast", *flags).type("r").type("quit").text

    table("--rules", "mau-mau", "--opponents", "easy,normal", "--names", "Ola")
    assert "(hard): 5 cards" in run("play", "macao")[1]
    again = table("--level", "normal")
    assert ("Skip cards: 8s" in again, "(normal):" in again, "easy" in again) == (True, True, False)
    again = table("--rules", "basic")
    assert ("Skip cards: 4s" in again, "(normal):" in again) == (True, True)
    assert "(hard): 5 cards" in table("--seed", 1)


@pytest.mark.parametrize(
    "text", ["", "\0", "[]", '{"format_version": 3}', '{"format_version": 1, "language": "elvish"}']
)
@awaited
async def test_damaged_settings_get_a_message_and_are_kept(data_folder, text):
    data_folder.mkdir()
    (path := data_folder / "settings.json").write_text(text)
    async with opened() as table:
        assert "Your settings are not used" in table.text
        await choose(table, language="polish")
    assert (path.read_text(), preferences().language) == (text, "english")


def test_only_the_person_who_must_answer_is_asked_to():
    game, story = Macao("2S", "2H", top="9S").play("2S"), Story(DECKS["french"], ("Ola", "Jan"))
    waiting, answering = (view_table(game.env.batch.tables, 0, seat) for seat in (0, 1))
    assert story.demand(answering) == "War! Add a war card, or take 2 cards."
    assert story.demand(waiting) == story.demand(answering, False) == "Jan must answer a war of 2 cards."
