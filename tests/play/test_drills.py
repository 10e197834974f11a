"""The drills of a counting system and of one's own chart, in both views."""

import math
import re

import pytest
from full_screen import awaited, opened

from cardpit import BlackjackRules, configs, solve
from cardpit.core.blackjack.hands import CARD_VALUES
from cardpit.core.blackjack.table import HIT, INSURE, STAND
from cardpit.play.full_screen.drill import DrillScreen
from cardpit.play.sessions.blackjack.counting_drills import DRILLS
from cardpit.play.sessions.blackjack.drill_progress import Progress, progress_file
from cardpit.play.sessions.blackjack.drills import DrillOptions
from cardpit.play.sessions.preferences import remember


@pytest.fixture
def system(tmp_path):
    own = '\n[indices]\n"16 v 10" = 2\ninsurance = 5\n[ramp]\n1 = 20\n4 = 100\n'
    (path := tmp_path / "mine.toml").write_text(configs.bundled("counts")["hi-lo"].read_text() + own)
    return str(path)


def exercises(kind, rules="casino", count=60, **options):
    drill = DRILLS[kind](DrillOptions(BlackjackRules.load(rules), seed=0, **options))
    return [drill.next_exercise() for _ in range(count)]


def numbers(text):
    return [float(each) for each in re.findall(r"[+-]?\d+(?:\.\d+)?", text)]


def test_the_true_count_is_rounded_down_below_zero_too():
    asked = [(each, *numbers(each.text)) for each in exercises("true-count")]
    for exercise, running, decks in asked:
        true = math.floor(running / decks)
        assert [exercise.mark(true + off).right for off in (-1, 0, 1)] == [False, True, False]
    assert any(running < 0 and running % decks for _, running, decks in asked)


def test_index_plays_are_the_players_own(system):
    met = set()
    for exercise in exercises("indices", count=300, system=system):
        (count,), view = numbers(exercise.text), exercise.view
        if INSURE in view.moves:
            right = INSURE if count >= 5 else STAND
        else:
            assert (view.hands[0].total, view.dealer.total) == (16, 10)
            right = STAND if count >= 2 else HIT
        assert [move for move in view.moves if exercise.mark(move).right] == [right]
        met.add((view.phase, right))
    assert len(met) == 4


def test_bets_are_the_players_own(system):
    for exercise in exercises("bets", system=system):
        count = numbers(exercise.text)[0]
        right = 100 if count >= 4 else 20 if count >= 1 else 10
        assert [bet for bet in (10, 20, 100) if exercise.mark(bet).right] == [right]
    assert "20 from +1, 100 from +4" in exercise.mark(7).remark


def test_a_drill_holds_the_player_to_their_own_chart(run, tmp_path):
    chart = solve("casino").chart
    rows = (f'"{row}",' + ",".join("S" * len(chart.columns)) for row in chart.rows)
    (path := tmp_path / "stands.csv").write_text("\n".join(["hand," + ",".join(chart.columns), *rows]))
    out = run("drill", "--chart", path, "--hands", 8, "--seed", 0, typed="t\n" + "s\n" * 8)[1]
    assert "8 right of 8." in out
    assert re.search(r"hard 11( +S){10}", out)
    assert "0 right of 8." in run("drill", "--chart", path, "--hands", 8, "--seed", 0, typed="h\n" * 8)[1]
    coached = run("play", "blackjack", "--rules", "casino", "--chart", path, "--seed", 7, typed="1\n20\nd\n")[
        1
    ]
    assert "3,8 v 2: stand, not double. Your own strategy says so" in coached
    assert "No hands yet" in run("drill", "progress")[1]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("true-count --system ko", "unbalanced"),
        ("bets --rules sutton-barto", "nothing to count"),
        ("--chart basic", "not a strategy chart"),
    ],
)
def test_a_drill_that_makes_no_sense_is_refused(run, line, words):
    code, _, error = run("drill", *line.split())
    assert (code, words in error) == (2, True)


def test_each_drill_runs_in_lines_and_shows_in_the_progress(run, system):
    for kind in ("true-count", "indices", "bets"):
        assert " right of 3." in run("drill", kind, "--system", system, "--hands", 3, typed="2\n" * 3)[1]
    shown = run("drill", "progress")[1]
    assert re.findall(r"(.*), mine: \d right of 3", shown) == ["The true count", "Index plays", "Bet sizes"]


@pytest.mark.parametrize("kind", DRILLS)
@awaited
async def test_each_drill_starts_from_the_lobby_with_the_players_system(kind, system, monkeypatch):
    remember(system=system)
    monkeypatch.setattr("cardpit.play.full_screen.drill._PACES", (0.001,))
    async with opened() as table:
        await table.click_on("Drills")
        await table.until(lambda: "Bet sizes" in table.text)
        await table.press(str(list(DRILLS).index(kind) + 1))
        await table.until(lambda: isinstance(table.screen, DrillScreen))
        await table.settled()
        if kind == "count":
            await table.press("+", "enter")
            values = [CARD_VALUES[card] for card in table.screen.exercise.cards]
            count = sum(int(2 <= value <= 6) - int(value in (1, 10)) for value in values)
            assert "Right." in (await table.press(*str(count), "enter")).text
        else:
            await (table.press("2") if table.screen.exercise.view else table.press("2", "enter"))
        assert "right of 1." in table.lines[0]
        await table.press("escape")
        await table.until(lambda: "Quit" in table.text and "right of 1." in table.text)
    (name,) = Progress.read(progress_file()).drills
    assert name.startswith("strategy" if kind == "strategy" else f"{kind} mine")
