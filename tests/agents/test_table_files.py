"""Q-tables as people save them."""

import json
import tracemalloc
import warnings

import numpy as np
import pytest

from cardpit import InputError, solve
from cardpit.evaluate import evaluate_blackjack, grade

STATES = [(total, up, soft) for total in range(4, 22) for up in range(1, 11) for soft in (False, True)]
HITS_BELOW_17 = pytest.approx(0.0334859, abs=1e-7)


def values(state):
    return [-0.2, 0.1 if state[0] < 17 else -0.9]


def lines(header, row):
    return "\n".join([header, *map(row, STATES)])


FILES = {
    "wide.csv": lines("total,up_card,soft,stand,hit", lambda s: "{},{},{:d},{},{}".format(*s, *values(s))),
    "hit first.csv": lines(
        "Player sum;Dealer card;Usable ace;Q(hit);Q(stick)",
        lambda s: "{};{};{};{};{}".format(*s, *values(s)[::-1]).replace(".", ","),
    ),
    "by state.tsv": lines("state\taction", lambda s: f"{s}\t{'hit' if s[0] < 17 else 'stand'}"),
    "long.csv": lines(
        "total,up_card,soft,action,value",
        lambda s: "\n".join("{},{},{},{},{}".format(*s, *each) for each in enumerate(values(s))),
    ),
    "tuples.json": json.dumps({str(state): values(state) for state in STATES}),
    "commas.json": json.dumps({"{},{},{:d}".format(*state): int(state[0] < 17) for state in STATES}),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_in_text_gets_its_grade(name, encoding, tmp_path):
    (tmp_path / name).write_text(FILES[name], encoding, newline="\r\n")
    assert grade(tmp_path / name, "six-deck").regret == HITS_BELOW_17


def test_a_layout_follows_the_files_name(tmp_path):
    hits = np.broadcast_to((np.arange(12, 22) < 17)[:, None, None], (10, 10, 2))
    np.save(tmp_path / "q.npy", ~hits)
    assert grade(f"{tmp_path}/q.npy:textbook:action=hit/stand", "six-deck").regret == HITS_BELOW_17
    with pytest.raises(InputError, match="'textbook'"):
        grade(tmp_path / "q.npy", "six-deck")
    with pytest.raises(InputError, match="Did you mean 'textbook'"):
        grade(f"{tmp_path}/q.npy:textbok", "six-deck")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.csv", FILES["wide.csv"] + "\n16,10,0,1,0", "line 362, this state comes twice"),
        ("q.csv", FILES["wide.csv"] + "\n22,10,0,x,0", "line 362, 'x' is not a number"),
        ("q.csv", FILES["wide.csv"][:-10], "line 361"),
        ("q.json", FILES["tuples.json"][:-5], "Cannot read the table"),
        ("q.json", '{"name": "mine"}', "'name' is not a whole number"),
    ],
)
def test_a_damaged_table_is_named_with_its_fault(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        grade(tmp_path / name, "six-deck")


def test_a_huge_array_is_refused_by_its_shape_before_it_is_read(tmp_path):
    np.lib.format.open_memmap(tmp_path / "q.npy", "w+", np.float64, (2000, 2000, 2, 2)).flush()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="does not fit the layout"):
            grade(tmp_path / "q.npy", "six-deck")
        assert tracemalloc.get_traced_memory()[1] < (tmp_path / "q.npy").stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_other_options_do_not_silence_the_guess_and_a_solved_chart_needs_none(tmp_path):
    (tmp_path / "q.csv").write_text(FILES["wide.csv"])
    with pytest.warns(UserWarning, match="is a guess"):
        grade(tmp_path / "q.csv", decks=2)
    (tmp_path / "chart.csv").write_text(solve("casino", decks=2).chart.as_csv())
    with warnings.catch_warnings(action="error"):
        played = evaluate_blackjack(tmp_path / "chart.csv", betting=True, chips=200, rounds=10)
        assert grade(tmp_path / "chart.csv").rules == solve("casino", decks=2).rules
    assert (played.rules.decks, played.rules.chips) == (2, 200)
