"""A transcript resumes a run, scores it again, and is never mixed with another's."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
from chat_players import Counting, first_legal, legal_moves
from chat_server import completion

from cardpit import InputError, chat, evaluate, load_agent


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def at_random(messages):
    return f"Żółw \ud800 says:\n{random.choice(legal_moves(messages))}"


def never(messages):
    raise AssertionError("It was called.")


def measure(function, path, rules="casino", rounds=60, seed=0, **options):
    agent = chat(function, **{"name": "model", "transcript": path} | options)
    return evaluate.measure_regret(agent, rules, rounds=rounds, seed=seed)


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_stopped_run_resumes_and_a_finished_one_is_scored_with_no_call(path, concurrency):
    answered = []

    def failing(messages):
        if len(answered) >= 30:
            raise ConnectionError
        answered.append(messages)
        return at_random(messages)

    with pytest.raises(ConnectionError):
        measure(failing, path, concurrency=concurrency)
    assert len(path.read_text().splitlines()) == 1 + len(answered)
    finished = measure(resumed := Counting(at_random), path, concurrency=concurrency)
    assert len(answered) + len(resumed.asked) == finished.replies
    assert measure(never, path) == finished


def test_a_longer_run_builds_on_a_shorter_one_and_another_seed_does_not(path):
    short = measure(first_legal, path)
    long = measure(more := Counting(first_legal), path, rounds=300)
    assert len(more.asked) == long.replies - short.replies
    assert measure(other := Counting(first_legal), path, seed=1).replies == len(other.asked)


def test_a_match_is_scored_again_with_no_call(path):
    first, again = (
        evaluate.evaluate_macao(chat(function, name="model", transcript=path), games=4)
        for function in (at_random, never)
    )
    assert first == again


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "other"}, "another model, model"),
        ({"rules": {"preset": "casino", "decks": 2}}, "other rules, with decks=6"),
        ({"prompt": "{rules} {table} {moves}"}, "another prompt"),
        ({"prompt": lambda rules, table, moves: table}, "another prompt"),
    ],
)
def test_another_model_prompt_or_rules_is_refused(path, change, message):
    measure(first_legal, path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        measure(never, path, **change)
    assert path.read_bytes() == before


def test_joined_transcripts_of_two_models_are_refused(path):
    measure(first_legal, path)
    measure(first_legal, other := path.with_name("other.jsonl"), name="other")
    path.write_bytes(path.read_bytes() + other.read_bytes())
    with pytest.raises(InputError, match="another model, other"):
        measure(never, path)


def test_a_line_that_a_kill_cut_short_is_asked_again(path):
    whole = measure(first_legal, path)
    content = path.read_bytes()
    path.write_bytes(content[:-20])
    assert measure(function := Counting(first_legal), path) == whole
    assert (len(function.asked), path.read_bytes()) == (1, content)


def test_it_survives_an_editor(path):
    whole = measure(at_random, path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert measure(never, path) == whole


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: ["my notes"], "is not a transcript"),
        (lambda lines: [*lines[:3], lines[3][:50], *lines[4:]], "Line 4 .* is damaged"),
        (lambda lines: [json.dumps(json.loads(lines[0]) | {"version": 3})], "newer cardpit"),
    ],
)
def test_another_file_is_left_alone(path, spoil, message):
    measure(first_legal, path)
    path.write_text(text := "\n".join(spoil(path.read_text().splitlines())))
    with pytest.raises(InputError, match=message):
        measure(never, path)
    assert path.read_text() == text


def test_a_place_that_cannot_be_written_is_refused_before_any_call(path):
    for place, message in ((path / "run.jsonl", "no folder"), (path.parent, "is a folder")):
        with pytest.raises(InputError, match=message):
            measure(never, place)


def test_a_stored_transcript_of_version_1_is_scored_as_it_was(path):
    """This also holds the default prompt and the deals still, since a change would orphan users' files."""
    shutil.copy(Path(__file__).with_name("transcript-v1.jsonl"), path)
    measured = measure(never, path, rounds=6)
    assert (measured.replies, round(measured.mean, 6)) == (5, 0.298316)


def test_a_stored_transcript_of_version_2_is_scored_as_it_was(path):
    shutil.copy(Path(__file__).parents[1] / "stored/v2/transcript.jsonl", path)
    measured = evaluate.measure_regret(chat(never, name="model", transcript=path), rounds=3)
    assert (measured.replies, round(measured.mean, 6)) == (2, 0.133426)


def test_a_stored_macao_transcript_of_version_1_is_scored_as_it_was(path):
    shutil.copy(Path(__file__).parents[1] / "stored/v1/macao-transcript.jsonl", path)
    before, model = path.read_bytes(), chat(never, name="model", transcript=path)
    assert evaluate.evaluate_macao(model, games=1).illegal_moves == 0
    assert (model.usage.replayed, path.read_bytes()) == (before.count(b"\n") - 1, before)


def test_version_1_goes_on_as_version_2_which_keeps_why_a_reply_ended(path):
    shutil.copy(Path(__file__).with_name("transcript-v1.jsonl"), path)
    before = path.read_bytes()
    with pytest.warns(UserWarning, match="cut off"):
        first, again = (
            measure(function, path, rounds=12) for function in (lambda _: completion("hit", "length"), never)
        )
    assert first == again
    assert first.problems["cut_off"] == first.replies - 5 > 0
    assert path.read_bytes().startswith(before)
    lines = map(json.loads, path.read_text().splitlines())
    assert [line["version"] for line in lines if "format" in line] == [1, 2]


def test_a_second_run_on_a_transcript_is_refused_before_any_call(path):
    (link := path.with_name("link.jsonl")).symlink_to(path)
    env, tried = gymnasium.make("CasinoBlackjack-v0"), []
    observation, info = env.reset(seed=0)

    def first_run(messages):
        if not tried:
            tried.append(True)
            own_loop = load_agent(chat(never, name="model", transcript=path), env)
            for second_run in (
                lambda: measure(never, path),
                lambda: measure(never, link),
                lambda: own_loop.act(observation, info["action_mask"]),
            ):
                with pytest.raises(InputError, match="Another run is using the transcript"):
                    second_run()
        return first_legal(messages)

    assert measure(first_run, path) == measure(never, path)
    assert sorted(each.name for each in path.parent.iterdir()) == ["link.jsonl", "run.jsonl"]


@pytest.mark.slow
def test_a_run_in_another_process_holds_the_transcript_until_it_is_killed(path):
    script = (
        "import sys, cardpit.evaluate as e, cardpit\n"
        "model = cardpit.chat(lambda _: input('asked\\n'), name='model', transcript=sys.argv[1])\n"
        "e.measure_regret(model, 'casino', rounds=60)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], text=True, **pipes) as other:
        assert other.stdout.readline() == "asked\n"
        with pytest.raises(InputError, match="Another run"):
            measure(never, path)
        other.kill()
    assert measure(first_legal, path).replies > 0
