import gymnasium
import numpy as np
import pytest
from shuffler import STRIDE, derive, mix

from cardpit.core.rng import table_keys


def test_the_generator_is_splitmix64():
    """The first outputs of Vigna's reference code from the seed 1234567."""
    assert [mix(1234567 + STRIDE * step) for step in (1, 2, 3)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


@pytest.mark.parametrize("seed", [0, 1, 2**63, 2**64 - 1])
def test_compiled_keys_match_plain_integers(seed):
    assert table_keys(seed, 3).tolist() == [derive(seed, table) for table in range(3)]


def test_seeds_share_no_tables_however_near_or_large():
    keys = np.concatenate([table_keys(seed, 5000) for seed in (0, 1, 2, 2**64, 2**64 + 1, 10**5000)])
    assert len(set(keys.tolist())) == len(keys)


def test_every_card_is_equally_likely_in_every_place_of_the_deal():
    envs = gymnasium.make_vec("SingleDeckBlackjack-v0", num_envs=52_000)
    envs.reset(seed=0)
    for place in range(4):
        counts = np.bincount(envs.batch.tables["cards"][:, place], minlength=52)
        assert np.square(counts - 1000).sum() / 1000 < 100  # chi-squared with 51 degrees of freedom


def test_shoe_k_is_the_same_however_earlier_shoes_were_played():
    def first_deals(action):
        env = gymnasium.make("SingleDeckBlackjack-v0")
        env.reset(seed=5)
        deals = {}
        while len(deals) < 6:
            table = env.batch.tables[0]
            deals.setdefault(int(table["shoes"]), table["cards"][:4].tolist())
            while not env.step(action)[2]:
                pass
            env.reset()
        return deals

    assert first_deals(0) == first_deals(1)
