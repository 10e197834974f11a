"""A small instruction model from Hugging Face is scored through a server, and trained with TRL."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from chat_server import serving

import cardpit

pytestmark = pytest.mark.slow
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_real_model_is_scored_and_its_transcript_is_scored_again(run, monkeypatch, tmp_path):
    transformers = pytest.importorskip("transformers")
    generate = transformers.pipeline("text-generation", MODEL, dtype="float32", device="cpu")

    def reply(messages):
        return generate(messages, max_new_tokens=16, do_sample=False)[0]["generated_text"][-1]["content"]

    transcript = tmp_path / "run.jsonl"
    command = ["evaluate", "blackjack", "--agent", "openai:small", "--rounds", 6, "--concurrency", 1]
    with serving(reply, monkeypatch) as server:
        first, again = (json.loads(run(*command, "--transcript", transcript, "--json")[1]) for _ in range(2))
    assert first["calls"] == len(server.requests) >= 4
    assert again == first | {"calls": 0}
    assert first["regret_ci95"][0] <= first["regret"] <= first["regret_ci95"][1]
    assert first["regret"] > 0.05  # a model of this size does not know basic strategy
    words = {json.loads(line)["reply"] for line in transcript.read_text().splitlines()[1:]}
    assert {each["reply"] for each in first["mistakes"] + first["invalid"]} <= words - {""}


def test_trls_grpo_trainer_takes_the_dataset_and_the_reward(run, tmp_path):
    datasets, transformers, trl = map(pytest.importorskip, ("datasets", "transformers", "trl"))
    (tmp_path / "prompt.txt").write_text("{table}")
    run(
        "dataset",
        "blackjack",
        "--rows",
        4,
        "--prompt",
        tmp_path / "prompt.txt",
        "--out",
        tmp_path / "rows.jsonl",
    )
    rows = datasets.Dataset.from_json(str(tmp_path / "rows.jsonl"), cache_dir=str(tmp_path))
    settings = trl.GRPOConfig(
        str(tmp_path),
        max_steps=1,
        per_device_train_batch_size=2,
        num_generations=2,
        max_completion_length=3,
        use_cpu=True,
        bf16=False,
        save_strategy="no",
        report_to="none",
        logging_steps=1,
    )
    untrained = transformers.AutoModelForCausalLM.from_config(
        transformers.LlamaConfig(
            vocab_size=49152, hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=1
        )
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    trainer = trl.GRPOTrainer(untrained, cardpit.regret_reward, settings, rows, processing_class=tokenizer)
    trainer.train()
    logged = trainer.state.log_history[0]
    assert logged["rewards/regret_reward/mean"] < -1
    assert logged["invalid_replies"] == 1


def test_the_fine_tuning_example_runs(monkeypatch, capsys):
    pytest.importorskip("trl")
    monkeypatch.setattr(sys, "argv", ["finetune_chat_model.py", "--steps", "2", "--test-rows", "4"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/finetune_chat_model.py"), run_name="__main__")
    regrets = dict(re.findall(r"(Before|After): held-out regret ([\d.]+)", capsys.readouterr().out))
    assert float(regrets["After"]) < float(regrets["Before"])
