"""Hearts, Leduc poker and Goofspiel at the table, against their default opponents."""

import json
import re

import pytest
from full_screen import awaited, opened, session_options

from cardpit.core.cards import CARD_NAMES
from cardpit.play.sessions.session_options import SessionOptions

HEARTS = ("play", "hearts", "--seed", 3, "--record")  # the person sits first, and passes across
PASS = "5c\nKC\n2♦\n"


def every_card(times):
    """An illegal card is refused and the question is asked again, so these answers play any hand."""
    return "\n".join(CARD_NAMES * times) + "\n"


@pytest.mark.slow
def test_a_game_of_hearts_is_saved_continued_and_replayed_with_the_passes_hidden_until_its_end(run, tmp_path):
    begun = run(*HEARTS, path := tmp_path / "game.json", typed=f"qs\n2\n{PASS}")[1]
    assert "Pass three cards across, to champion 2." in begun
    assert "QS is not a legal move now." in begun
    actions = json.loads(path.read_text())["actions"]
    assert [CARD_NAMES[card] for card in actions[:3]] == ["5C", "KC", "2D"]
    unseen = {CARD_NAMES[card] for card in {*actions[3:6], *actions[9:12]} - set(actions[12:])}
    for shown in (begun, run("play", "hearts", "--resume", path)[1], run("replay", path)[1]):
        assert not unseen & set(re.findall(r"\w+", shown.replace("QS is not", "")))
        assert re.findall(r"champion (\d) makes a secret move", shown)[-2:] == ["2", "3"]
    ended = run("play", "hearts", "--resume", path, "--games", 1, typed=every_card(13))[1]
    assert re.search(r"^champion 1 {4} *\d+ +\w+( won)?$", ended, re.M)
    assert sum(map(int, re.findall(r"\+(\d+)", re.search("Result: .*", ended)[0]))) in (78, 26)
    assert "secret" not in run("replay", path)[1]


@pytest.mark.parametrize(
    ("game", "typed"), [("leduc", "call\n" * 4), ("goofspiel", "".join(f"{bid}\n" for bid in range(1, 14)))]
)
@pytest.mark.slow
def test_the_other_classics_are_played_against_search(run, game, typed):
    code, out, _ = run("play", game, "--seed", 1, "--games", 1, typed=typed)
    assert code == 0
    assert re.search(r"Result: Player \S+, ismcts \S+\.", out)


@pytest.mark.slow
@awaited
async def test_on_the_full_screen_a_card_is_typed_or_clicked_and_a_whole_game_fits():
    async with opened(session_options("hearts", "human", *["ismcts:50"] * 3, seed=3)) as table:
        session = table.screen.session
        await table.press("q", "s")
        assert "QS is not a legal move now." in table.text
        assert "Enter" not in table.text
        await table.press("K", "S", "enter", "t", "h", "enter")
        await table.click(CARD_NAMES.index("2D"))
        assert [CARD_NAMES[card] for card in session.recording.actions[:3]] == ["KS", "10H", "2D"]
        while not session.needs_deal:
            assert re.search(
                r"Points +Last trick +This trick.*You passed 2♦ 10♥ K♠.*Your hand", table.text, re.S
            )
            await table.press("enter")
        assert "Result: Player" in table.text


@awaited
async def test_the_full_screen_replay_of_an_unfinished_game_shows_only_the_persons_view(run, tmp_path):
    run(*HEARTS, path := tmp_path / "game.json", typed=PASS)
    async with opened(SessionOptions(earlier=path, replays=True), size=(120, 80)) as table:
        await table.until(lambda: "That is the end." in table.text)
        assert (table.text.count("Your hand"), table.text.count("makes a secret move")) == (1, 3)


@awaited
async def test_r_raises_and_does_not_open_the_rules():
    async with opened(session_options("leduc", "human", "ismcts:20")) as table:
        await table.press("r", "enter")
        assert table.screen.session.recording.actions[0] == 2
        assert "A raise is 2" in (await table.press("f2")).text
