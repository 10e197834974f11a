"""Macao's scorer as a policy for a user's own MaskablePPO."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from cardpit import InputError, load_agent, sampled
from cardpit.evaluate import evaluate_game
from cardpit.train import SB3VecEnv, export_model, scorer_policy


def tables(**options):
    return SB3VecEnv(gymnasium.make_vec("Macao-v0", 8, **options))


def trained(env, **settings):
    return MaskablePPO(scorer_policy(env), env, n_steps=4, batch_size=32, seed=0, **settings).learn(32)


def test_the_model_its_file_and_its_zip_play_alike(tmp_path, run):
    # From step 150 on, a scorer's file samples.
    model = trained(tables(rules="polish", opponents=["greedy"] * 2, shaping=0.1, max_steps=140))
    export_model(model, tmp_path / "agent")
    model.save(saved := tmp_path / "model.zip")
    flags = "--game", "macao", "--rules", "polish", "--set", "num_players=3", "--set", "max_steps=140"
    assert run("export", saved, *flags, "--trust", "--out", tmp_path / "converted")[0] == 0
    players = model, MaskablePPO.load(saved), tmp_path / "agent", tmp_path / "converted"
    matches = [evaluate_game(each, ["greedy"] * 2, "polish", games=40, max_steps=140) for each in players]
    assert len({(each.mean, each.mean_steps) for each in matches}) == 1


def test_a_sampled_model_is_exported_with_its_probabilities(tmp_path):
    export_model(sampled(model := trained(env := gymnasium.make("Macao-v0"))), tmp_path / "agent")
    observation, info = env.reset(seed=0)
    own, stored = (
        load_agent(each, env).action_probabilities(observation, info["action_mask"])
        for each in (sampled(model), tmp_path / "agent")
    )
    assert own.max() < 1
    np.testing.assert_allclose(stored, own, atol=1e-5)


def test_a_model_that_was_changed_is_not_exported_as_a_scorer(tmp_path):
    model = trained(tables())
    model.policy.action_net.register_forward_hook(lambda _, __, logits: -logits)
    with pytest.raises(InputError, match="do not give its scores"):
        export_model(model, tmp_path / "agent")


def test_nor_is_one_that_does_not_make_its_best_scored_move(tmp_path):
    env = tables()

    class Contrary(scorer_policy(env)):
        def _predict(self, observation, deterministic=False, action_masks=None):
            return torch.as_tensor(action_masks).int().argmax(dim=-1)

    with pytest.raises(InputError, match="do not give its scores"):
        export_model(MaskablePPO(Contrary, env, seed=0), tmp_path / "agent")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: trained(gymnasium.make("CasinoBlackjack-v0")), "only Macao"),
        (lambda: trained(tables(jokers=2)), "without jokers"),
        (lambda: trained(tables(history=2)), "plain features"),
        (lambda: trained(VecFrameStack(tables(), 2)), "plain features"),
        (lambda: trained(VecNormalize(tables())), "not those of a Macao seat"),
        (lambda: trained(tables(), policy_kwargs={"net_arch": [8]}), "two widths"),
    ],
)
def test_what_a_scorer_cannot_read_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
