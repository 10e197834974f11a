"""Policies with a memory: each table and seat has its own, which starts blank in each episode."""

import gymnasium
import numpy as np
import pettingzoo
import pytest

import cardpit
from cardpit import InputError, State, load_agent
from cardpit.evaluate import compare_blackjack, evaluate_macao, grade, tournament

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@cardpit.recurrent(np.zeros(1, int))
def hits_once(observations, masks, memory):
    return (memory[:, 0] == 0) & (masks[:, 1] == 1), memory + 1


def test_memory_is_kept_for_each_table_and_starts_blank_in_each_round():
    def by_its_cards(seen, mask):
        return int(seen[26:36].sum() * 4 == 2 and mask[1])

    assert compare_blackjack(hits_once, by_its_cards, "six-deck", rounds=3000).ci95 == (0, 0)
    with pytest.raises(InputError, match="no exact grade"):
        grade(hits_once)


def test_in_macao_each_seat_has_a_memory_of_its_own_for_each_game():
    @cardpit.recurrent([0])
    def counts_its_moves(observations, masks, memory):
        own_moves = (observations["history"][:, :, 0] == 0).sum(axis=1)
        assert (memory[:, 0] == own_moves).all()
        checked.append(own_moves.max())
        return masks.argmax(axis=1), memory + 1

    checked, table = [], {"history": 30, "max_steps": 30}
    agent = load_agent(counts_its_moves, gymnasium.make("Macao-v0", opponents=["greedy"] * 2, **table))
    evaluate_macao(agent, [agent, agent.act], games=9)
    tournament({"a": counts_its_moves, "b": "greedy"}, games=6, num_players=3, **table)
    envs = gymnasium.make_vec("Macao-v0", 5, opponents=[agent, agent], threads=2, **table)
    for _ in range(2):
        _, info = envs.reset(seed=0)
        for _ in range(25):
            info = envs.step(info["action_mask"].argmax(axis=1))[4]
    env = pettingzoo.make("aec", "cardpit/macao-v0", **table)
    env.reset(seed=0)
    State.of(env).rollouts(counts_its_moves, 1030)
    assert max(checked) > 8


def test_in_a_users_loop_act_moves_the_memory_on_until_a_reset():
    agent, rows, masks = (
        load_agent(hits_once, gymnasium.make("Blackjack-v1")),
        np.ones((2, 3)),
        np.ones((2, 2)),
    )
    assert agent.action_probabilities(rows, masks)[:, 1].tolist() == agent.act(rows, masks).tolist() == [1, 1]
    agent.reset([False, True])
    assert agent.act(rows, masks).tolist() == [0, 1]
    with pytest.raises(InputError, match="remembers 2 rows"):
        agent.act(rows[0], masks[0])
    agent.reset()
    assert [agent.act(rows[0], masks[0]) for _ in range(2)] == [1, 0]


def test_the_command_simulates_an_agent_with_memory_and_says_why_it_has_no_grade(run):
    with pytest.warns(UserWarning, match="no exact grade"):
        code, printed, _ = run("evaluate", "blackjack", "--agent", f"{__file__}:hits_once", "--rounds", 200)
    assert (code, "bets a round" in printed, "Measured regret" in printed) == (0, True, True)


def test_a_recurrent_policy_must_hand_its_memory_back():
    for answer, message in (
        (lambda memory: [0], r"\(answers, memory\)"),
        (lambda memory: ([0] * len(memory), memory / 2), "int64"),
    ):
        policy = cardpit.recurrent([0])(lambda rows, masks, memory, answer=answer: answer(memory))
        with pytest.raises(InputError, match=message):
            load_agent(policy, gymnasium.make("Blackjack-v1"))
