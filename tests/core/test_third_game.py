"""The contract's proof: Kuhn poker, defined here alone, gets every interface that Macao has.

Each of two players antes 1 and gets one of J, Q, K. They check or bet 1, and fold or call.
"""

from typing import Annotated

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from cardpit import State, load_agent, make_games
from cardpit.agents.players import seated
from cardpit.core.cards import NONE
from cardpit.core.contract import AnyTable, Game
from cardpit.core.forms import Form
from cardpit.core.games import register
from cardpit.core.layout import Field, Layout
from cardpit.core.setup import Setup
from cardpit.core.shoe import draw, lay_out, next_stream
from cardpit.envs.aec import GameEnv
from cardpit.envs.seat import SeatBatch
from cardpit.envs.single import SingleEnv
from cardpit.evaluate.job import Job
from cardpit.evaluate.matches import match
from cardpit.evaluate.round_robin import round_robin
from cardpit.support.compiled.intrinsics import copy_fields
from cardpit.support.compiled.jit import kernel
from cardpit.support.records import Int8, Ints, record_dtype

JACK, QUEEN, KING = range(3)
PASS, BET = range(2)
DECK = 0b111


class Public:
    moves: Int8
    stakes: Annotated[Ints, np.int8, 2]


class Table(Public, AnyTable):
    hands: Annotated[Ints, np.int8, 2]
    cards: Annotated[Ints, np.int8, 3]


class Knowledge(Public):
    seat: Int8
    card: Int8


@kernel
def deal(table, cards, fresh):
    next_stream(table)
    lay_out(table, DECK)
    table.moves = 0
    for seat in range(2):
        table.hands[seat], table.stakes[seat] = draw(table), 1


@kernel
def mover(table):
    answers_a_bet = table.moves == 2 and table.stakes[1] > table.stakes[0]
    return table.moves % 2 if table.moves < 2 or answers_a_bet else NONE


@kernel
def is_legal(table, bets, action):
    return True


@kernel
def apply(table, bets, action):
    table.stakes[table.moves % 2] += action
    table.moves += 1


@kernel
def result(table, seat):
    if mover(table) != NONE:
        return 0
    wins = (table.stakes[seat], table.hands[seat]) > (table.stakes[1 - seat], table.hands[1 - seat])
    return table.stakes[1 - seat] if wins else -table.stakes[seat]


@kernel
def know(table, seat, known):
    copy_fields(table, known)
    known.seat, known.card = seat, table.hands[seat]


@kernel
def resample(known, table, infer):
    copy_fields(known, table)
    lay_out(table, DECK & ~(1 << known.card))
    table.hands[known.seat], table.hands[1 - known.seat] = known.card, draw(table)


@kernel
def observe(table, seat, bets, row):
    row[0], row[1], row[2], row[3] = (
        table.hands[seat],
        table.moves,
        table.stakes[seat],
        table.stakes[1 - seat],
    )


LAYOUT = Layout(
    {
        "card": Field("own card", most=KING),
        "moves": Field("made", most=3),
        "stakes": Field("own first", (2,), 2),
    }
)


@register
class Kuhn(Setup):
    game = Game(
        "kuhn",
        record_dtype(Table),
        record_dtype(Knowledge),
        deal,
        mover,
        is_legal,
        apply,
        result,
        know,
        resample,
    )
    num_players, action_names, form = 2, ("pass", "bet"), Form(LAYOUT, observe)


def nash(seen):
    """Kuhn's equilibrium in which the first player never bluffs. It is worth -1/18 to that player."""
    card, moves, _, theirs = map(int, seen)
    first, after_check, after_bet = (0, 0, 0), (1 / 3, 0, 1), (0, 1 / 3, 1)
    bets = (after_bet if theirs == 2 else after_check if moves else first)[card]
    return [1 - bets, bets]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_gets_an_aec_environment(capsys):
    api_test(GameEnv("kuhn"), num_cycles=100)
    seed_test(lambda: GameEnv("kuhn"), num_cycles=20)
    assert "Passed API test" in capsys.readouterr().out
    env = GameEnv("kuhn", render_mode="ansi")
    env.reset(seed=0)
    env.step(BET)
    assert "stakes: [1 2]" in env.render()
    env.step(PASS)
    assert env.rewards == {"player_0": 1, "player_1": -1}


def test_it_gets_many_games_at_once_and_they_have_the_games_known_value():
    games = make_games("kuhn", 2000)
    agent, turn, paid, played = load_agent(nash, games, seed=0), games.reset(seed=0), 0, 0
    for _ in range(30):
        turn = games.step(agent.act(turn.observation, turn.action_mask))
        paid, played = paid + turn.rewards.sum(axis=0), played + turn.terminated.sum()
    assert paid / played == pytest.approx([-1 / 18, 1 / 18], abs=0.025)


def test_it_gets_a_state():
    env = GameEnv("kuhn")
    env.reset(seed=next(seed for seed in range(99) if env.reset(seed) or env.state()[0] == QUEEN))
    state = State.of(env)
    assert {state.resample(0, seed).observe(1)[0] for seed in range(20)} == {JACK, KING}
    assert state.rollouts(lambda seen: BET, 4000, seed=0, seat=0) == pytest.approx([0, 0], abs=0.1)
    twin = state.clone()
    twin.apply(BET)
    assert (state.player, twin.player, twin.legal_actions()) == (0, 1, [PASS, BET])
    assert twin.rollouts(lambda seen: PASS, 3).tolist() == [1, -1]


def test_it_gets_a_seat_against_opponents():
    env = SingleEnv(
        SeatBatch(Kuhn(), 1, [seated(load_agent(lambda seen: PASS, Kuhn()))], None), "raise", None
    )
    assert isinstance(env, gymnasium.Env)
    for seed in range(6):
        env.reset(seed=seed)
        assert env.step(BET)[1:3] == (1, True)


def test_it_gets_matches_and_tournaments():
    setup, entrants = Kuhn(), {"bets": lambda seen: BET, "random": "random", "passes": lambda seen: PASS}
    bets, _, passes = (load_agent(entrant, setup) for entrant in entrants.values())
    assert match([bets, passes], setup, 100, Job()).mean == 1
    assert match([passes, passes], setup, 100, Job()).mean == 0.5
    assert [each.name for each in round_robin(entrants, setup, 400, Job()).standings] == list(entrants)
