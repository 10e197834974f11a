"""What a batch takes, and what happens when that is more than there is."""

import contextlib
import tracemalloc
from types import SimpleNamespace

import gymnasium
import pytest
from gymnasium.vector.utils import batch_space

import cardpit
from cardpit.support import memory

MAKERS = {
    "num_envs": lambda count: gymnasium.make_vec("SixDeckBlackjack-v0", num_envs=count),
    "num_games": lambda count: cardpit.make_games("macao", num_games=count),
}


@pytest.mark.parametrize("keyword", MAKERS)
def test_a_batch_that_cannot_fit_is_refused(keyword, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100_000_000))
    with pytest.raises(cardpit.InputError, match=rf"{keyword}=1,000,000 would take about \d\.\d GB"):
        MAKERS[keyword](1_000_000)
    MAKERS[keyword](1000)


@pytest.mark.parametrize(("name", "most"), [("SixDeckBlackjack-v0", 1500), ("Macao-v0", 4000)])
def test_a_table_takes_little_beyond_its_observations(name, most):
    def step(count):
        envs = gymnasium.make_vec(name, num_envs=count)
        envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))

    step(4096)  # compiles
    tracemalloc.start()
    step(4096)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / 4096 < most


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("SixDeckBlackjack-v0", {}),
        ("SixDeckBlackjack-v0", {"observation": "tuple"}),
        ("Macao-v0", {"history": 3}),
    ],
)
def test_the_batched_space_is_gymnasiums_own(name, keywords):
    envs = gymnasium.make_vec(name, num_envs=5, **keywords)
    space, expected = envs.observation_space, batch_space(envs.single_observation_space, 5)
    assert space == expected
    assert space.sample() in expected
    assert envs.reset(seed=0)[0] in space


CGROUP_FILES = {
    "v2": ("0::/job/step", "job", "memory.max", "memory.current", "inactive_file"),
    "v1": (
        "4:memory:/job/step",
        "memory/job",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
    "v2 in a container": ("0::/", ".", "memory.max", "memory.current", "inactive_file"),
}


@pytest.mark.parametrize("layout", CGROUP_FILES)
@pytest.mark.parametrize(("used", "cached", "fits"), [(100, 0, True), (950, 0, False), (950, 500, True)])
def test_what_a_container_already_uses_counts_against_its_limit(
    layout, used, cached, fits, tmp_path, monkeypatch
):
    own, folder, limit, usage, cache = CGROUP_FILES[layout]
    (group := tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (tmp_path / "own").write_text(f"7:cpu,cpuacct:/\n{own}\n")
    (group / limit).write_text(f"{1000 << 20}\n")
    (group / usage).write_text(f"{used << 20}\n")
    (group / "memory.stat").write_text(f"anon 1\n{cache} {cached << 20}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    with contextlib.nullcontext() if fits else pytest.raises(cardpit.InputError, match="would take about"):
        memory.check_room("A job", 100 << 20)
