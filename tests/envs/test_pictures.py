"""`render_mode="rgb_array"`."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from tables import GYMNASIUM_IDS, Blackjack, Macao

import cardpit

IDS = [*GYMNASIUM_IDS, "ClassicBlackjack-v0", "CasinoBetting-v0"]


def frame_of(game):
    game.env.unwrapped.render_mode = "rgb_array"
    return game.env.render()


@pytest.mark.parametrize("env_id", IDS)
def test_every_id_draws_frames_of_one_size_that_follow_the_game(env_id):
    env, envs = (
        gymnasium.make(env_id, render_mode="rgb_array"),
        gymnasium.make_vec(env_id, 2, render_mode="rgb_array"),
    )
    info, _ = env.reset(seed=0)[1], envs.reset(seed=0)
    before = env.render()
    env.step(info["action_mask"].argmax())
    assert {(frame.shape, frame.dtype.name) for frame in (before, env.render(), *envs.render())} == {
        ((400, 640, 3), "uint8")
    }
    assert np.array_equal(before, envs.render()[0])
    assert not np.array_equal(before, env.render())


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
@pytest.mark.parametrize("env_id", IDS)
def test_a_list_mode_collects_a_frame_at_each_step(env_id, mode):
    listing, plain = (gymnasium.make(env_id, render_mode=each) for each in (f"{mode}_list", mode))
    listing.reset(seed=0)
    action, frames = plain.reset(seed=0)[1]["action_mask"].argmax(), [plain.render()]
    listing.step(action), plain.step(action)
    np.testing.assert_equal(listing.render(), [*frames, plain.render()])


def test_a_frame_shows_own_cards_by_rank_and_suit_and_no_hidden_one():
    assert np.array_equal(frame_of(Blackjack("10 9 6 5")), frame_of(Blackjack("10 9 6 K")))
    own, other, rivals = (
        frame_of(Macao(*hands, top="9S")) for hands in (("2C", "3C"), ("2S", "3C"), ("2C", "AH"))
    )
    assert np.array_equal(own, rivals)
    assert not np.array_equal(own, other)


def test_a_batch_of_every_seat_draws_each_game():
    games = cardpit.make_games("macao", 2, render_mode="rgb_array")
    games.reset(seed=0)
    assert [frame.shape for frame in games.render()] == [(400, 640, 3)] * 2


def test_a_whole_aec_game_can_be_drawn():
    env = pettingzoo.make("aec", "cardpit/macao-v0", num_players=4, max_steps=60, render_mode="rgb_array")
    env.reset(seed=0)
    for _ in env.agent_iter():
        assert env.render().shape == (400, 640, 3)
        env.step(None if any(env.last()[2:4]) else 52)


@pytest.mark.slow
@pytest.mark.parametrize("env_id", ["ClassicBlackjack-v0", "Macao-v0"])
def test_record_video_writes_a_film(env_id, tmp_path):
    with gymnasium.wrappers.RecordVideo(
        gymnasium.make(env_id, render_mode="rgb_array"), tmp_path / "films"
    ) as env:
        env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    assert (tmp_path / "films/rl-video-episode-0.mp4").stat().st_size > 2000
