"""Training leaves the caller's global random generators and torch's thread count as they were."""

import random

import numpy as np
import pytest
import torch

from cardpit.train import exploit, train

pytestmark = pytest.mark.filterwarnings("ignore:.*degenerating")

PPO = {"steps": 256, "stages": 2, "num_envs": 8, "n_steps": 8, "batch_size": 32}
SCORER = {"steps": 64, "stages": 1, "rollout": 64, "rating_games": 2, "max_steps": 40}
JOBS = {
    "ppo": lambda out, **given: train("blackjack-ppo", out, changes=PPO, **given),
    "scorer": lambda out, **given: train("exploiter", out, changes=SCORER, **given),
    "exploit": lambda _, **given: exploit("greedy", steps=1, games=2, max_steps=40, **given),
}


@pytest.fixture(autouse=True)
def with_three_threads_and_no_pictures(monkeypatch):
    monkeypatch.setattr("cardpit.train.run_folders.run._write_pictures", lambda *_: None)
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def seed_all():
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(5)


def drawn():
    return random.random(), np.random.random(), torch.rand(1).item(), torch.get_num_threads()  # noqa: NPY002


@pytest.mark.parametrize("job", JOBS)
def test_the_caller_draws_the_same_numbers_during_and_after_training(job, tmp_path):
    seed_all()
    seen = []
    JOBS[job](tmp_path, progress=lambda *_: seen.append(drawn()))
    seen.append(drawn())
    seed_all()
    assert len(seen) > 1
    assert seen == [drawn() for _ in seen]


def test_the_state_is_restored_after_an_interruption(tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    seed_all()
    expected = drawn()
    seed_all()
    with pytest.raises(KeyboardInterrupt):
        JOBS["ppo"](tmp_path, progress=stop)
    assert drawn() == expected


def test_what_the_caller_draws_does_not_change_the_agent(tmp_path):
    quiet, drawing = JOBS["ppo"](tmp_path / "a"), JOBS["ppo"](tmp_path / "b", progress=lambda *_: drawn())
    assert quiet.agent.read_bytes() == drawing.agent.read_bytes()
