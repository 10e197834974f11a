"""The deck and the effects as options: how they are written, what is refused, and what each does."""

import json
import re
import tomllib
from pathlib import Path

import pettingzoo
import pytest
from hypothesis import given
from tables import Macao, random_family_rules, seeds

from cardpit import InputError, MacaoRules, configs
from cardpit.cli.common import parse_changes
from cardpit.core.macao.setup import MacaoSetup

FAMILY = {"war_cards": {"7": 2, "KS": 4}, "skip_cards": ["8", "10H"], "suits": ["H", "S"], "cancel_cards": []}


@pytest.mark.parametrize(
    "written",
    [
        {"war_cards": {7: 2, "ks": 4}, "skip_cards": (8, "10 h"), "suits": {"s", "h"}, "cancel_cards": ()},
        {
            "war_cards": "{7 = 2, ks = 4}",
            "skip_cards": '["8", "10h"]',
            "suits": "[h, s]",
            "cancel_cards": "[]",
        },
        {"war_cards": '{"K♠": 4, "7": 2}', "skip_cards": "10♥ 8 8", "suits": "♥ ♠", "cancel_cards": ""},
        {
            "war_cards": "7:2,KS:4",
            "skip_cards": "8,10H",
            "suits": "H,S",
            "cancel_cards": "None",
            "ranks": "all",
        },
    ],
)
def test_cards_may_be_written_in_any_of_the_usual_ways(written):
    assert MacaoRules.load(**written) == MacaoRules.load(**FAMILY)


def test_a_rule_file_may_hold_the_war_cards_as_a_table_of_their_own(tmp_path):
    path = tmp_path / "ours.toml"
    path.write_text(
        'skip_cards = [8, "10h"]\nsuits = ["h", "s"]\ncancel-cards = []\n[war_cards]\n7 = 2\nks = 4'
    )
    assert MacaoRules.load(path) == MacaoRules.load(**FAMILY)
    assert dict(MacaoRules.load(path).war_cards) == FAMILY["war_cards"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"skip_cards": ["2"]}, "war_cards and skip_cards give 2 two effects"),
        ({"suit_request_cards": "j"}, "rank_request_cards and suit_request_cards give J"),
        ({"cancel_cards": "KH"}, "war_cards and cancel_cards give KH"),
        ({"skip_cards": "KS", "king_of_spades_attacks": True}, "skip_cards and king_of_spades_attacks"),
        ({"war_cards": {"KS": 4}, "king_of_spades_attacks": True}, "war_cards and king_of_spades_attacks"),
        ({"hand_size": 26}, "hand_size=26 .* ranks and suits make a deck of 52"),
        ({"rules": "tiny", "num_players": 3}, "hand_size=2 with num_players=3 needs 7 cards"),
        ({"ranks": "2 J Q K A"}, "rank_request_cards needs a rank from 5 to 10 .* ranks=2,J,Q,K,A"),
        ({"ranks": "2 Q K A", "plain_start_card": True}, "plain_start_card needs .* ranks="),
        ({"wild_cards": ["1H"]}, "wild_cards=.*'1H' is not a rank"),
        ({"wild_cards": True}, "wild_cards=True"),
        ({"war_cards": {"joker": 5}}, "war_cards=.*'joker' is not a rank"),
        ({"war_cards": ["10", "KH"]}, "war_cards=.*should give each card a number"),
        ({"war_cards": {"2": 0}}, "2 should add 1 to 52 cards"),
        ({"war_cards": {"2": 2.5}}, "2 should add 1 to 52 cards"),
        ({"war_cards": {"kh": 4, "KH": 5}}, "KH is given two different numbers"),
        ({"ranks": ["KH"]}, "ranks=.*not one of 2, 3"),
        ({"suits": []}, "suits=.*should not be empty"),
        ({"skip_answer": "maybe"}, "skip_answer='maybe'"),
        ({"hand_size": 0}, "hand_size=0"),
    ],
)
def test_a_contradiction_or_an_unknown_card_is_refused_by_name(options, words):
    with pytest.raises(InputError, match=words):
        MacaoSetup(**options)


def test_cards_outside_the_deck_are_ignored_by_the_effects_and_cannot_be_stacked():
    assert MacaoSetup("mau-mau", war_cards={2: 2}, skip_cards=[2]).effects.war_cards == 0
    with pytest.raises(InputError, match="cards has 2C"):
        pettingzoo.make("aec", "cardpit/macao-v0", rules="prsi").reset(options={"cards": ["2C"]})


@pytest.mark.filterwarnings("ignore:.* has no effect on")
@given(seeds)
def test_rules_come_back_whole_from_their_label_and_from_json_and_toml(seed):
    rules = random_family_rules(seed)
    preset, _, listed = rules.brief().partition(" with ")
    assert MacaoRules.load(preset, **parse_changes(listed.split(", "))) == rules
    as_toml = "".join(f"{name} = {json.dumps(value)}\n" for name, value in rules)
    assert {rules, MacaoRules.load(tomllib.loads(as_toml))} == {rules}


def test_labels_are_short():
    assert [MacaoRules.load(name).brief() for name in configs.bundled("macao")] == [*configs.bundled("macao")]
    assert MacaoRules.load("prsi", war_cards={7: 2, "KS": 4}).brief() == "prsi with war_cards=7:2,KS:4"


def test_a_full_name_wins_over_a_rank_within_an_option_and_between_options():
    kings = {"war_cards": {"K": 1, "KH": 5}, "skip_cards": ["KD"]}
    for king, war, skips in (("KC", 1, 0), ("KH", 5, 0), ("KD", 0, 1)):
        game = Macao(king, "", top=f"5{king[1]}", **kings).play(king)
        assert (game.seen("war"), game.seen("fours")) == (war, skips)


def test_in_mau_mau_an_eight_skips_unanswered_and_a_jack_is_wild_but_no_defence():
    game = Macao("8S JD 7H", "8H JC", top="9S", rules="mau-mau").play("8S")
    assert (game.turn, game.seen("fours")) == (0, 0)
    assert game.play("JD").legal == {f"request {suit}" for suit in "CDHS"}
    assert {"8H", "JC"} <= game.play("request H").legal
    assert "JC" not in game.play("draw", "draw", "7H").legal


def test_in_prsi_an_ace_hands_one_lost_turn_on():
    game = Macao("AS AD", "AH", top="9S", rules="prsi").play("AS", "AH", "AD")
    assert (game.turn, game.seen("fours"), game.legal) == (1, 1, {"draw"})
    assert (game.play("draw").turn, game.seen("waits"), game.cards) == (0, [0] * 4, [2, 3])


def test_in_crazy_eights_a_player_draws_until_they_can_play():
    game = Macao("2D 3D 4D 5D 6D", "", top="9S", stock="KC 8H", rules="crazy-eights")
    assert (game.play("draw").turn, game.legal) == (0, {"draw"})
    assert (game.play("draw").turn, game.legal) == (0, {"8H"})


def test_only_ranks_and_suits_of_the_deck_can_be_requested():
    deck = {"ranks": "7 9 J Q K A", "suits": "H S", "hand_size": 2}
    assert Macao("JS 7H", "QS KS", top="9S", **deck).play("JS").legal == {"request 7", "request 9"}
    assert Macao("AS 7H", "QS KS", top="9S", **deck).play("AS").legal == {"request H", "request S"}


def test_a_card_cannot_follow_if_it_would_leave_a_second_effect_pending():
    game = Macao("KH KS KD", "", top="9H", several_of_a_rank=True, skip_cards=["KS"])
    assert game.play("KH").legal == {"KD", "draw"}


def test_more_than_four_pending_skip_cards_stay_inside_the_observations_bounds():
    game = Macao("4S 4H AS", "4D 4C", top="9S", skip_cards=["4", "A"], suit_request_cards=[])
    game.play("4S", "4D", "4H", "4C", "AS")
    assert game.seen("fours") == 5
    assert game.env.observe("player_1") in game.env.observation_space("player_1")


@pytest.mark.parametrize(
    ("hands", "top", "moves", "options", "rewards"),
    [
        (("7H 7S", "AH AS"), "2H", ["draw"], {"rules": "tiny"}, [-1, 1]),
        (("7H AS", "AH 2S"), "7S", ["draw", "draw"], {"rules": "tiny"}, [0, 0]),
        (("7H 7S", "AH AS", "4H 4S"), "2H", ["draw"], {"rules": "mini"}, [-1, 0.5, 0.5]),
        (("7H 2S", "AH AS", "4H 4S"), "7S", ["2S", "draw"], {"rules": "mini"}, [1, -0.5, -0.5]),
        (
            ("7H 2S", "AH AS", "4H 4S"),
            "7S",
            ["2S", "draw"],
            {"rules": "mini", "play_for_places": True},
            [1, -1, 0],
        ),
    ],
)
def test_without_a_reshuffle_the_cards_owed_count_and_the_fewest_win(hands, top, moves, options, rewards):
    env = Macao(*hands, top=top, **options).play(*moves).env
    assert (list(env.rewards.values()), all(env.terminations.values())) == (rewards, True)
    assert "The stock ran out" in env.render()


def test_the_manuals_tables_give_every_option_of_every_preset():
    page, stated = Path(__file__).parents[2] / "docs/macao-reference.md", {}
    for table in re.findall(r"^\| option .*?\n(?!\|)", page.read_text(encoding="utf-8"), re.S | re.M):
        header, _, *rows = (
            [cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.strip().split("\n")
        )
        for row in rows:
            for preset, cell in zip(header[1:], row[1:], strict=True):
                if cell and preset != "meaning":
                    stated.setdefault(preset, {})[row[0]] = cell
    assert stated["basic"].keys() == MacaoRules.model_fields.keys()
    assert {name: MacaoRules.load(options) for name, options in stated.items()} == {
        name: MacaoRules.load(name) for name in configs.bundled("macao")
    }
