"""A large batch is compiled for its own rules, and plays the same games as a small one."""

import gymnasium
import numpy as np
import pytest

import cardpit
from cardpit.core.setup import LARGE_BATCH

SMALL = 100
BLACKJACK = [
    {"rules": "six-deck", "observation": "tuple"},
    {"rules": "single-deck", "betting": True, "max_rounds": 5},
    {"rules": "casino", "betting": True, "max_rounds": 5, "early_surrender": "ten", "burn_cards": 2},
    {"rules": "sutton-barto", "charlie": 5},
]
SEVERAL_SEATS = [
    {"rules": "basic"},
    {"rules": "polish", "num_players": 4, "play_for_places": True, "history": 2},
    {"rules": "prsi", "num_players": 5, "jokers": 2, "reverse_cards": ["9"], "start_card_acts": True},
    {"rules": "mini"},
    {"game": "hearts"},
]


def chosen(masks, step):
    """Random legal actions, which are the same for a table in a batch of any size."""
    return (np.random.default_rng(step).random(masks.shape) * masks).argmax(axis=1)


def blackjack_steps(size, options):
    envs = gymnasium.make_vec("SixDeckBlackjack-v0", size, **options)
    info = envs.reset(seed=0)[1]
    for step in range(300):
        seen, *outcome, info = envs.step(chosen(info["action_mask"], step))
        yield envs.batch, [np.transpose(seen) if type(seen) is tuple else seen, *outcome, info["action_mask"]]


def all_seat_steps(size, options):
    games = cardpit.make_games(num_games=size, **{"game": "macao"} | options)
    turn = games.reset(seed=0)
    for step in range(300):
        turn = games.step(chosen(turn.action_mask, step))
        yield games.batch, [turn.observation, turn.action_mask, turn.player, turn.rewards, turn.terminated]


CASES = [(blackjack_steps, each) for each in BLACKJACK] + [(all_seat_steps, each) for each in SEVERAL_SEATS]


@pytest.mark.parametrize(("steps", "options"), CASES)
def test_play_changes_no_field_that_is_compiled_in(steps, options):
    for batch, _ in steps(SMALL, options):
        fixed = batch.setup.fixed_fields()
        assert fixed
        assert [name for name in fixed if (batch.tables[name] != fixed[name]).any()] == []


@pytest.mark.parametrize(("steps", "options"), CASES)
def test_a_large_batch_plays_as_a_small_one(steps, options):
    for (large, many), (small, few) in zip(
        steps(LARGE_BATCH + 5, options), steps(SMALL, options), strict=True
    ):
        assert all((one[:SMALL] == other).all() for one, other in zip(many, few, strict=True))
        assert (large.tables[:SMALL] == small.tables).all()


@pytest.mark.parametrize("options", [{}, {"betting": True, "bet_sizes": range(2, 200)}, {"betting": True}])
def test_random_draws_from_masks_of_any_width_as_its_probabilities_say(options):
    envs = gymnasium.make_vec("SixDeckBlackjack-v0", SMALL, **options)
    seen, agent = envs.reset(seed=0)[0], cardpit.load_agent("random", envs, seed=1)
    masks = np.random.default_rng(0).random((SMALL, envs.single_action_space.n)) < 0.3
    masks[:, -1] |= ~masks.any(axis=1)
    places = (np.random.default_rng(1).random(SMALL) * masks.sum(axis=1)).astype(int)
    expected = [np.flatnonzero(mask)[place] for mask, place in zip(masks, places, strict=True)]
    assert agent.act(seen, np.asfortranarray(masks)).tolist() == expected
    for row in (0, SMALL - 1):
        blank, outside = masks.copy(), seen.copy()
        blank[row], outside[row, -1] = False, -1
        with pytest.raises(cardpit.InputError, match=f"in row {row} allows no action"):
            agent.act(seen, blank)
        with pytest.raises(cardpit.InputError, match="rounds_left"):
            agent.act(outside, masks)
