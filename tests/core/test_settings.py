import codecs

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardpit import BlackjackRules, InputError, MacaoRules

CLEAN = 'version = 1\npreset = "casino"\ndecks = 2\nties = "dealer"\ndealer_hits_soft_17 = true\n'
MEANT = BlackjackRules.load("casino", decks=2, ties="dealer", dealer_hits_soft_17=True)


def loaded(tmp_path, content, **options):
    path = tmp_path / "rules.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return BlackjackRules.load(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.removeprefix("version = 1\n"),
        codecs.BOM_UTF8 + CLEAN.encode(),
        *(CLEAN.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be")),
        ("# zażółć\n" + CLEAN).encode("cp1250"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("_", "-"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.upper().replace("TRUE", "true"),
        CLEAN.replace("2", '" 2 "').replace("true", '"yes"').replace("= 1\n", '= "1"\n'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert loaded(tmp_path, content) == MEANT


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dekcs = 2", "Did you mean 'decks'"),
        ("decks = 2\nties = ", "line 2"),
        ("decks = 2\nDECKS = 3", "twice"),
        ("", "holds no settings"),
        ("version = 2", "newer cardpit"),
        ('preset = "kasino"', "Did you mean 'casino'"),
        ("decks = " + "[" * 5000, "nested too deeply"),
        ("#" * 70_000, "larger than 65,536 bytes"),
        ("decks = " + "9" * 5000, "not a valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, content)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"peek": True}, "peek.*natural"),
        ({"early_surrender": "ten"}, "early_surrender.*natural"),
        ({"original_bets_only": True, "natural": "both", "dealer_cards_shown": 2}, "original.*cards_shown"),
        ({"charlie": 4}, "5, 6 or 7"),
        ({"burn_cards": 40, "decks": 1}, "burn_cards.*decks"),
        ({"natural_pays": "6:0"}, "natural_pays"),
        ({"peek": True, "natural": "both", "dealer_cards_shown": 2}, "peek.*dealer_cards_shown"),
        ({"insurance": True}, "insurance.*natural"),
        ({"late_surrender": True}, "late_surrender.*natural"),
        ({"min_bet": 600}, "min_bet.*max_bet"),
        ({"min_bet": 20, "chips": 10}, "min_bet.*chips"),
        ({"decks": 9}, 'decks=9.*1 to 8, or "infinite"'),
        ({"decks": True}, "decks"),
        ({"max_hands": 2.5}, "max_hands"),
        ({"natural": "wins", "natural_pays": float("nan")}, "natural_pays"),
        ({"natural": "wins", "natural_pays": 1.234567}, "exactly"),
    ],
)
def test_contradictions_and_bad_values_name_their_options(options, names):
    with pytest.raises(InputError, match=names):
        BlackjackRules.load(**options)


def test_turning_peek_off_takes_along_what_the_user_did_not_set(tmp_path):
    rules = BlackjackRules.load("casino", peek="no")
    assert (rules.insurance, rules.late_surrender) == (False, False)
    rules = loaded(tmp_path, 'preset = "casino"\ninsurance = true', peek=False)
    assert (rules.insurance, rules.late_surrender) == (True, False)
    assert BlackjackRules.load("european", peek=False).insurance


@pytest.mark.parametrize(
    ("odds", "pays"), [("6:5", 1.2), (" 3 to 2 ", 1.5), ("7/5", 1.4), ("2:1", 2), ("1.2", 1.2)]
)
def test_a_naturals_pay_may_be_given_as_odds(odds, pays):
    assert BlackjackRules.load(natural_pays=odds).natural_pays == pays


def test_rules_objects_and_numpy_numbers_are_taken_but_not_the_other_games():
    assert BlackjackRules.load(MEANT, decks=np.int64(3)).decks == 3
    with pytest.raises(InputError, match="macao rules"):
        BlackjackRules.load(MacaoRules())


@given(
    st.sampled_from(list(BlackjackRules.model_fields)),
    st.none() | st.integers() | st.floats() | st.text() | st.lists(st.integers()),
)
def test_any_value_gives_sound_rules_or_an_error_that_names_the_option(option, value):
    try:
        outcome = BlackjackRules.load(**{option: value})
    except InputError as error:
        outcome = str(error)
    assert option in outcome if isinstance(outcome, str) else BlackjackRules(**dict(outcome)) == outcome


@pytest.mark.parametrize(
    ("preset", "decks", "cut_card"),
    [("casino", 2, 26), ("casino", "8", 104), ("casino", 6, 78), ("six-deck", 1, 12), ("single-deck", 2, 28)],
)
def test_the_cut_card_keeps_the_presets_share_of_the_shoe(tmp_path, preset, decks, cut_card):
    for rules in (
        BlackjackRules.load(preset, decks=decks),
        BlackjackRules.load(BlackjackRules.load(preset), decks=decks),
        BlackjackRules.load({"preset": preset, "decks": decks}),
        loaded(tmp_path, f'preset = "{preset}"\ndecks = {decks}'),
        loaded(tmp_path, f'preset = "{preset}"', decks=decks),
    ):
        assert rules.reshuffle_at == cut_card


def test_rules_with_no_share_of_their_own_take_the_default_one():
    assert BlackjackRules(decks=2).reshuffle_at == 25
    assert BlackjackRules.load("sutton-barto", decks=2).reshuffle_at == 25


def test_a_cut_card_that_the_user_set_stays(tmp_path):
    assert BlackjackRules.load("casino", decks=2, reshuffle_at=78).reshuffle_at == 78
    assert BlackjackRules(decks=2, reshuffle_at=78).reshuffle_at == 78
    assert loaded(tmp_path, 'preset = "casino"\nreshuffle_at = 60', decks=2).reshuffle_at == 60


@pytest.mark.parametrize(
    ("preset", "changes", "label"),
    [
        ("six-to-five", {}, "six-to-five"),
        ("casino", {"decks": 2}, "casino with decks=2"),
        ("casino", {"decks": 2, "reshuffle_at": 78}, "casino with decks=2, reshuffle_at=78"),
        ("six-to-five", {"natural_pays": 1.5}, "casino with dealer_hits_soft_17=True, late_surrender=False"),
        ("six-deck", {"decks": 2}, "defaults with decks=2"),
    ],
)
def test_a_label_names_no_preset_whose_name_is_untrue(preset, changes, label):
    assert BlackjackRules.load(preset, **changes).brief() == label


@given(
    st.sampled_from(["casino", "european", "single-deck", "six-deck", "six-to-five", "sutton-barto"]),
    st.fixed_dictionaries(
        {},
        optional={
            "decks": st.sampled_from([1, 2, 6, "infinite"]),
            "reshuffle_at": st.sampled_from([14, 75, 78]),
            "natural_pays": st.sampled_from([1, 1.2, 1.5]),
            "peek": st.just(False),
        },
    ),
)
def test_a_label_gives_its_rules_back(preset, changes):
    rules = BlackjackRules.load(preset, **changes)
    name, _, listed = rules.brief().partition(" with ")
    options = dict(each.split("=") for each in listed.split(", ") if each)
    assert BlackjackRules.load(None if name == "defaults" else name, **options) == rules
