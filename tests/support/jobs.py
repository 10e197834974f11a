"""Jobs whose results must not depend on where they run. Run as a script, it checks them on Ray."""

import os
import shutil
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
import pytest

from cardpit import InputError, load_agent
from cardpit.agents.bots import BUNDLED
from cardpit.evaluate import evaluate_blackjack, evaluate_macao, tournament, workers
from cardpit.train import train_seeds


def dying_once(marker):
    """A policy that kills the first worker to call it. It is a closure, so it has to travel with the job."""
    home = os.getpid()

    def policy(observation, mask):
        if os.getpid() != home and not marker.exists():
            marker.touch()
            psutil.Process().kill()
        return mask / np.sum(mask)

    return policy


def results(folder, **where):
    folder.mkdir()
    runs = train_seeds(
        "blackjack-q-learning", folder / "runs", [3, 4], changes={"steps": 2000, "stages": 2}, **where
    )
    return [
        evaluate_macao(dying_once(folder / "killed"), ["greedy"], games=2100, max_steps=4, seed=1, **where),
        evaluate_macao("heuristic", ["greedy"], games=2100, seed=1, **where),
        evaluate_blackjack("random", rounds=600_000, seed=1, **where),
        evaluate_blackjack(runs.runs[3].agent, rounds=1_100_000, seed=1, **where),
        tournament(["greedy", "heuristic"], games=20, **where),
        (runs.mean, runs.ci95, load_agent(folder / "runs/seed-4").plays.tolist()),
    ]


def check_faults_on_ray(folder, address):
    import ray

    (folder / "away").mkdir()
    os.chdir(folder / "away")  # where the workers are not, so that they cannot find this file
    shutil.copy(BUNDLED / "champion-v0.safetensors", "rival.safetensors")
    tiny = {"steps": 64, "stages": 1, "rollout": 64, "rating_games": 2, "max_steps": 40}
    files = dict.fromkeys(("rival", "start", "rated_against"), "rival.safetensors")
    train_seeds("exploiter", "runs", [0, 1], changes=tiny | files, ray=address)
    assert 'rival = "rival.safetensors"' in Path("runs/seed-1/recipe.toml").read_text()

    with (
        mock.patch.object(workers, "VERSION", "9.9"),
        pytest.raises(InputError, match=r"Install cardpit 9\.9"),
    ):
        evaluate_macao("greedy", games=2, ray=address)

    def fails_or_hangs(part):
        time.sleep(600 * part)
        raise InputError("failed")

    with pytest.raises(InputError, match="failed"):
        list(workers.Workers(2, address).run(fails_or_hangs, [1, 0, 1]))
    assert ray.get(ray.remote(num_cpus=2)(lambda: "all free").remote(), timeout=60) == "all free"


def check_on_ray(folder):
    import ray
    from ray.cluster_utils import Cluster

    expected = results(folder / "here")
    cluster = Cluster(
        initialize_head=True,
        head_node_args={"num_cpus": 2, "include_dashboard": False, "node_ip_address": "127.0.0.1"},
    )
    try:
        assert evaluate_macao("heuristic", ["greedy"], games=2100, seed=1, ray=cluster.address) == expected[1]
        assert not ray.is_initialized()
        ray.init(cluster.address, log_to_driver=False)  # the user's own Ray is used, and left running
        assert results(folder / "cluster", ray=cluster.address) == expected
        assert (folder / "cluster/killed").exists()
        check_faults_on_ray(folder, cluster.address)
        assert ray.is_initialized()
    finally:
        ray.shutdown()
        cluster.shutdown()
    assert evaluate_macao("heuristic", ["greedy"], games=2100, seed=1, ray="local") == expected[1]
    print("same on Ray")


if __name__ == "__main__":
    check_on_ray(Path(sys.argv[1]))
