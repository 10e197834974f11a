"""Asking a rival about all the shards' games at once logs what the usual turn loop would log."""

import copy

import numpy as np
import pytest

import cardpit
from cardpit.adapters.loading import load_for_setup
from cardpit.core.engine.turns import new_seatings, play_turns
from cardpit.train.macao_learners import scorer_learner
from cardpit.train.macao_learners.scorer_games import Log
from cardpit.train.recipe import load_recipe


@cardpit.batched
def lowest_card(observations, masks):
    return masks.argmax(axis=1)


@cardpit.batched
def any_legal_move(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


@cardpit.batched
def often_illegal(observations):
    return observations[:, :52].argmax(axis=1)


@cardpit.recurrent([0])
def alternates(observations, masks, memory):
    return np.where(memory[:, 0] % 2, masks.argmax(axis=1), 63 - masks[:, ::-1].argmax(axis=1)), memory + 1


@cardpit.batched
def reads_history(seen, masks):
    after_a_draw = seen["history"][:, -1, 2] > 0
    return np.where(after_a_draw, masks.argmax(axis=1), 63 - masks[:, ::-1].argmax(axis=1))


def in_order(batch, shards, rival, likely_games):
    """The same games, a shard at a time, in the loop that every other rival plays in."""
    for games in shards:
        seatings = new_seatings(batch.size, [0])
        games.seat(seatings, 0, 1)
        while games.cast.decisions[0] < 0.75 * games.wanted and len(which := games.next_tables(likely_games)):
            batch.deal(which)
            play_turns(batch, which, seatings, [games, rival])


def few_at_a_time(batch, shards, rival, likely_games):
    for games in shards:
        games.play(batch)


def decisions_of(shard):
    """All that is logged of each decision, in an order that does not depend on the order of play."""
    log, found = shard.log, []
    for at, advantage in enumerate(shard.advantages):
        first, end = log.first_action[at : at + 2]
        parts = log.positions[at], log.actions[first:end], log.choices[at] - first, log.log_probabilities[at]
        found.append(b"".join(each.tobytes() for each in (*parts, log.needless_draws[at], advantage)))
    return sorted(found)


def logs(policy, changes, table):
    """Of three rollouts. The logs start so small that they must grow in the middle of a game."""
    recipe = load_recipe("exploiter", {"rollout": 4096, "batch_size": 4096, "max_steps": 80} | changes)
    setup = type(recipe.setup)(**recipe.setup.options() | table)
    learner = recipe.learner(setup, recipe.settings, 0, load_for_setup(policy, setup, is_scored=True))
    generator, found = np.random.default_rng(0), []
    for _ in range(3):
        for shard in learner.shards:
            shard.log = Log.with_room(300)
        learner._play(generator)
        found += [(decisions_of(shard), shard.tables.tobytes()) for shard in learner.shards]
    return found


@pytest.mark.parametrize(
    ("policy", "changes", "table"),
    [
        (lowest_card, {}, {}),
        (any_legal_move, {}, {"num_players": 3}),
        (often_illegal, {}, {}),
        (alternates, {}, {"num_players": 3}),
        (reads_history, {}, {"history": 1}),
        (lowest_card, {"rival_share": 0.5, "past_share": 0.5, "heuristic_share": 0.25}, {}),
    ],
)
def test_the_log_is_that_of_playing_in_order(monkeypatch, policy, changes, table):
    together = logs(policy, changes, table)
    monkeypatch.setattr(scorer_learner, "play_in_large_batches", in_order)
    assert together == logs(policy, changes, table)
    assert all(0.75 * 2048 <= len(decisions) < 1.5 * 2048 for decisions, _ in together)


def test_the_rival_is_called_far_less_often_and_about_few_games_more(monkeypatch):
    sizes = []

    @cardpit.batched
    def counted(observations, masks):
        sizes.append(len(masks))
        return masks.argmax(axis=1)

    logs(counted, {"rollout": 16384}, {})
    calls, rows, sizes[:] = len(sizes), sum(sizes), []
    monkeypatch.setattr(scorer_learner, "play_in_large_batches", few_at_a_time)
    logs(counted, {"rollout": 16384}, {})
    assert calls < len(sizes) / 10
    assert rows < sum(sizes) * 1.25


def test_a_restored_learner_goes_on_as_the_saved_one_does():
    recipe = load_recipe("exploiter", {"rollout": 2048, "batch_size": 2048, "steps": 4000, "stages": 2})
    rival = load_for_setup(lowest_card, recipe.setup, is_scored=True)
    saved, restored = (recipe.learner(recipe.setup, recipe.settings, 0, rival) for _ in range(2))
    saved.train_stage(0, print)
    restored.restore(copy.deepcopy(saved.state()))
    assert saved.train_stage(1, print) == restored.train_stage(1, print)
