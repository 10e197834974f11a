"""The real TorchRL and Minari, which `make test-slow` installs."""

import gymnasium
import pytest

import cardpit

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]


@pytest.mark.parametrize("env_id", ["CasinoBlackjack-v0", "Macao-v0"])
def test_torchrl_makes_it_from_the_id_and_rolls_it_out(env_id):
    from torchrl.envs import GymEnv, check_env_specs

    env = GymEnv(env_id, categorical_action_encoding=True)
    check_env_specs(env)
    assert env.rollout(30, break_when_any_done=False)["next", "reward"].shape == (30, 1)


@pytest.mark.parametrize(
    ("env_id", "rules"),
    [
        ("CasinoBlackjack-v0", cardpit.BlackjackRules.load("casino", decks=2)),
        ("Macao-v0", cardpit.MacaoRules.load("polish")),
    ],
)
def test_minari_records_episodes_and_recovers_the_environment(env_id, rules, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env, paid = minari.DataCollector(gymnasium.make(env_id, rules=rules), record_infos=True), 0
    for seed in range(3):
        (_, info), over = env.reset(seed=seed), False
        while not over:
            _, reward, terminated, truncated, info = env.step(int(info["action_mask"].argmax()))
            over, paid = terminated or truncated, paid + reward
    env.create_dataset("cardpit/trial-v0")
    dataset = minari.load_dataset("cardpit/trial-v0")
    assert sum(episode.rewards.sum() for episode in dataset) == paid
    assert len(dataset[0].infos["action_mask"]) == len(dataset[0].observations)
    assert dataset.recover_environment().unwrapped.setup.rules == rules
