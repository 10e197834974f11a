"""What tools built on Gymnasium count on."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from tables import GYMNASIUM_IDS

import cardpit

every_env = pytest.mark.parametrize("env_id", ["CasinoBlackjack-v0", "Macao-v0"])
single_and_batched = pytest.mark.parametrize(
    "make", [gymnasium.make, lambda *given, **options: gymnasium.make_vec(*given, 3, **options)]
)


def episodes(env, seed=None):
    return [env.reset(seed=seed)[0].tolist(), *(env.reset()[0].tolist() for _ in range(3))]


@pytest.mark.parametrize("env_id", GYMNASIUM_IDS)
@single_and_batched
def test_an_unknown_keyword_is_pythons_own_type_error_too(make, env_id):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as refused:
        make(env_id, frameskip=1)
    assert isinstance(refused.value, cardpit.InputError)


@every_env
@single_and_batched
def test_reset_and_step_give_the_same_info_keys(make, env_id):
    env = make(env_id)
    assert env.reset(seed=0)[1].keys() == env.step(env.action_space.sample())[4].keys()


def test_a_spec_with_a_rules_object_goes_to_json_and_back(tmp_path):
    rules = cardpit.BlackjackRules.load("casino", decks=2)
    env = gymnasium.make(
        "SixDeckBlackjack-v0", rules=rules, betting=True, bet_sizes=np.arange(10, 13), max_episode_steps=9
    )
    again = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert again.unwrapped.setup.options() == env.unwrapped.setup.options()
    (tmp_path / "house.toml").write_text("wild_queens = true")
    for given in (cardpit.MacaoRules(wild_queens=True), tmp_path / "house.toml"):
        spec = EnvSpec.from_json(gymnasium.make_vec("Macao-v0", 2, rules=given).spec.to_json())
        assert gymnasium.make_vec(spec).setup.rules.wild_queens


def test_a_spec_keeps_the_cut_card_that_its_keywords_imply():
    env = gymnasium.make("SixDeckBlackjack-v0", rules=cardpit.BlackjackRules.load("casino"), decks=2)
    again = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert again.unwrapped.setup.rules.reshuffle_at == env.unwrapped.setup.rules.reshuffle_at == 26


def test_a_dict_serves_as_rules_as_a_file_does():
    rules = {"preset": "casino", "Decks": 2}
    assert gymnasium.make("SixDeckBlackjack-v0", rules=rules).setup.rules == cardpit.BlackjackRules.load(
        "casino", decks=2
    )
    assert rules == {"preset": "casino", "Decks": 2}
    with pytest.raises(cardpit.InputError, match="Did you mean 'decks'"):
        cardpit.solve({"dekcs": 2})


@every_env
@single_and_batched
def test_np_random_seed_replays_an_unseeded_run(make, env_id):
    env = make(env_id)
    assert episodes(env) == episodes(make(env_id), env.np_random_seed) != episodes(make(env_id))


@every_env
@single_and_batched
def test_setting_np_random_takes_effect_and_a_copy_goes_on(make, env_id):
    env, runs = make(env_id), []
    env.reset(seed=0)
    for seed in (1, 1, 2):
        env.np_random = np.random.default_rng(seed)
        runs.append(episodes(env))
    assert runs[0] == runs[1] != runs[2]
    assert episodes(pickle.loads(pickle.dumps(env))) == episodes(env)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("env_id", ["CasinoBlackjack-v0", "SixDeckBlackjackBetting-v0", "Macao-v0"])
def test_a_batch_takes_max_episode_steps_as_time_limit_does(env_id, mode):
    native = gymnasium.make_vec(env_id, 3, max_episode_steps=2, autoreset_mode=mode)
    singles = gymnasium.vector.SyncVectorEnv(
        [lambda: gymnasium.make(env_id, max_episode_steps=2)] * 3, autoreset_mode=mode
    )
    native.reset(seed=[1, 2, 3]), singles.reset(seed=[1, 2, 3])
    generator, cut = np.random.default_rng(0), 0
    for _ in range(60):
        ours, theirs = native.step(actions := generator.integers(2, size=3))[:4], singles.step(actions)[:4]
        assert data_equivalence(ours, theirs, exact=True)
        cut += ours[3].sum()
        if mode is AutoresetMode.DISABLED and (done := ours[2] | ours[3]).any():
            native.reset(options={"reset_mask": done}), singles.reset(options={"reset_mask": done})
    assert cut
