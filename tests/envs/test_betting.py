"""`CasinoBetting-v0`, and its agents at whole sittings."""

import copy
import dataclasses

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import cardpit
from cardpit import InputError, load_agent
from cardpit.evaluate import evaluate_blackjack, grade


@cardpit.batched
def raises_on_tens(shoes):
    return np.where(shoes[:, 9] > 1, 4, 0)


@pytest.mark.parametrize("player", ["counter-v1", "optimal"])
def test_a_step_is_a_round_of_the_casino_game_in_minimum_bets_and_an_episode_is_a_shoe(player):
    env = gymnasium.make("CasinoBetting-v0", player=player)
    sitting = gymnasium.make("CasinoBlackjack-v0", betting=True, chips=10**6)
    bot, (shoe, _), (seen, info) = load_agent(player, sitting), env.reset(seed=5), sitting.reset(seed=5)
    lengths = [0]
    for bet in np.random.default_rng(0).integers(5, size=150):
        unseen = sitting.decode(seen)["unseen"]
        deck = np.array([4] * 9 + [16])
        assert shoe == pytest.approx([*(52 * unseen / unseen.sum() - deck), unseen.sum() / 156 - 1], abs=1e-5)
        seen, chips, *_, info = sitting.step(6 + bet)
        while not info["action_mask"][6:].any():
            seen, chips, *_, info = sitting.step(bot.act(seen, info["action_mask"]))
        shoe, reward, terminated, truncated, _ = env.step(bet)
        assert (reward, truncated) == (pytest.approx(chips / 10), False)
        lengths[-1] += 1
        if terminated:
            shoe, lengths = env.reset()[0], [*lengths, 0]
    assert len(lengths) == 4
    assert min(lengths[:-1]) > 35


def test_it_passes_gymnasiums_checks_and_can_be_copied():
    env = gymnasium.make("CasinoBetting-v0", player="basic")
    check_env(env.unwrapped)
    env.reset(seed=0)
    np.testing.assert_equal(copy.deepcopy(env).step(2)[:4], env.step(2)[:4])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_batch_plays_as_single_tables_do_with_any_threads(mode):
    mode = gymnasium.vector.AutoresetMode(mode)
    batch = gymnasium.make_vec("CasinoBetting-v0", 3, threads=2, autoreset_mode=mode)
    singles = gymnasium.make_vec("CasinoBetting-v0", 3, "sync", {"autoreset_mode": mode})
    np.testing.assert_equal(batch.reset(seed=[4, 5, 6])[0], singles.reset(seed=[4, 5, 6])[0])
    for actions in np.random.default_rng(0).integers(5, size=(100, 3)):
        np.testing.assert_equal(batch.step(actions)[:4], singles.step(actions)[:4])


def test_a_bot_bets_there_as_it_does_at_a_sitting():
    envs = gymnasium.make_vec("CasinoBetting-v0", 512, player="counter-v0")
    bot, (shoes, info), bets = load_agent("counter-v0", envs), envs.reset(seed=0), []
    for _ in range(30):
        bets.append(bot.act(shoes, info["action_mask"]))
        assert np.array_equal(
            bets[-1] == 4,
            bot._agent.edge[0]
            + shoes[:, :10] / 52 @ bot._agent.edge[1:11]
            + bot._agent.edge[11] / (156 * (shoes[:, 10] + 1))
            > 0,
        )
        shoes, *_, info = envs.step(bets[-1])
    assert set(np.ravel(bets)) == {0, 4}


def test_a_policy_for_it_is_evaluated_at_whole_sittings_with_its_player():
    env = gymnasium.make("CasinoBetting-v0", player="basic")
    flat, raised = (
        evaluate_blackjack(policy, env, rounds=20_000) for policy in (lambda shoe: 0, raises_on_tens)
    )
    basic = evaluate_blackjack("basic", "casino", betting=True, rounds=20_000)
    assert flat == dataclasses.replace(basic, reading=flat.reading)  # a function without a mask is unmasked
    assert raised.by_true_count[-1].mean_bet > 100 > 12 > raised.by_true_count[0].mean_bet
    assert evaluate_blackjack(load_agent(raises_on_tens, env), rounds=20_000) == raised
    with pytest.raises(InputError, match="only bets"):
        grade(raises_on_tens, env, betting=False)
    with pytest.raises(InputError, match="Unknown observation of CasinoBetting-v0 'tuple'"):
        gymnasium.make("CasinoBetting-v0", observation="tuple")


def test_a_model_trained_there_is_exported_with_its_player(tmp_path):
    pytest.importorskip("stable_baselines3")
    from stable_baselines3 import PPO

    from cardpit.train import SB3VecEnv, export_model

    envs = SB3VecEnv(gymnasium.make_vec("CasinoBetting-v0", 16, player="hi-lo"))
    model = PPO("MlpPolicy", envs, n_steps=8, seed=0).learn(128)
    export_model(model, tmp_path / "bets.safetensors")
    assert evaluate_blackjack(tmp_path / "bets.safetensors", rounds=3000) == evaluate_blackjack(
        model, rounds=3000
    )
