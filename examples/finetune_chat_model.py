"""Fine-tune a small language model on blackjack with TRL: `python examples/finetune_chat_model.py`.

It writes a dataset, trains on its best moves, and prices the model's replies in held-out situations before
and after. It needs cardpit's `finetune` extra, and downloads the model from Hugging Face.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import datasets
import numpy as np
import torch
import transformers
import trl

import cardpit

# The rules are the same in every row, so leaving them out loses nothing and saves most of the tokens.
PROMPT = "{table}\nLegal moves: {moves}"
SYSTEM = {"role": "system", "content": "Name the best blackjack move."}
LONGEST_REPLY, BATCH, TRAINED_LAYERS = 24, 8, 12

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--rules", default="casino")
parser.add_argument("--steps", type=int, default=180, help=f"of {BATCH} rows each")
parser.add_argument("--test-rows", type=int, default=400)
parser.add_argument("--bf16", action="store_true", help="much quicker on a processor or GPU that has it")
parser.add_argument("--out", type=Path, help="a new folder, to keep checkpoints and the trained model in")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
if args.out and args.out.exists():
    parser.error(f"{args.out} exists already")


class CpuTrainer(trl.SFTTrainer):
    """The same loss. On a CPU, TRL also works out the logits of the prompt's tokens, which is slow."""

    def compute_loss(self, model, inputs, **unused):
        labels = inputs["labels"][:, 1:]
        with torch.autocast("cpu", torch.bfloat16, enabled=args.bf16):
            hidden = model.base_model(inputs["input_ids"], inputs["attention_mask"], use_cache=False)[0]
            logits = model.get_output_embeddings()(hidden[:, :-1][labels >= 0])
        return torch.nn.functional.cross_entropy(logits.float(), labels[labels >= 0])


def load_split(split, rows, folder):
    (prompt := folder / "prompt.txt").write_text(PROMPT)
    options = {"rules": args.rules, "split": split, "rows": rows, "seed": args.seed, "prompt": prompt}
    command = [sys.executable, "-m", "cardpit", "dataset", "blackjack", "--out", folder / f"{split}.jsonl"]
    subprocess.run([*command, *(f"--{name}={value}" for name, value in options.items())], check=True)
    loaded = datasets.Dataset.from_json(str(command[-1]), cache_dir=str(folder), keep_in_memory=True)
    return loaded.map(lambda row: {"prompt": [SYSTEM, *row["prompt"]]})


def replies(model, tokenizer, prompts):
    """Greedy decoding, so a prompt that comes twice is answered once."""
    texts = tokenizer.apply_chat_template(prompts, tokenize=False, add_generation_prompt=True)
    distinct, answers = sorted(set(texts), key=lambda text: (len(text), text)), []
    for first in range(0, len(distinct), 8 * BATCH):
        batch = distinct[first : first + 8 * BATCH]
        inputs = tokenizer(batch, return_tensors="pt", padding=True, padding_side="left").to(model.device)
        with torch.autocast(model.device.type, torch.bfloat16, enabled=args.bf16):
            tokens = model.eval().generate(
                **inputs, max_new_tokens=LONGEST_REPLY, do_sample=False, use_cache=True
            )
        answers += tokenizer.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
    return list(map(dict(zip(distinct, answers, strict=True)).get, texts))


def report(name, completions, test):
    shares = {}
    rewards = np.array(cardpit.regret_reward(completions=completions, log_metric=shares.__setitem__, **test))
    print(
        f"{name}: held-out regret {-rewards.mean():.3f} bets a move, {np.mean(rewards == 0):.0%} best moves, "
        f"{shares['invalid_replies']:.0%} invalid replies",
        flush=True,
    )


with tempfile.TemporaryDirectory() as scratch:
    train = load_split("train", args.steps * BATCH, Path(scratch))
    test = load_split("test", args.test_rows, Path(scratch)).to_dict()
    for move in ("stand", "hit"):  # what a model scores that learns only the form of a reply
        report(f"Always {move}", [move if move in legal else legal[0] for legal in test["legal_moves"]], test)

    tokenizer = transformers.AutoTokenizer.from_pretrained(args.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32)
    model.requires_grad_(False).base_model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    settings = trl.SFTConfig(
        output_dir=str(args.out or scratch),
        max_steps=args.steps,
        per_device_train_batch_size=BATCH,
        learning_rate=3e-4,
        warmup_steps=args.steps // 15,
        bf16=args.bf16,
        use_cpu=not torch.accelerator.is_available(),
        activation_checkpointing=False,
        save_strategy="steps" if args.out else "no",
        save_steps=50,
        save_total_limit=1,
        report_to="none",
        seed=args.seed,
    )
    columns = train.select_columns(["prompt", "completion"])
    trainer_class = CpuTrainer if settings.use_cpu else trl.SFTTrainer
    trainer = trainer_class(model, settings, train_dataset=columns, processing_class=tokenizer)

    report("Before", replies(model, tokenizer, test["prompt"]), test)
    trainer.train()
    report("After", replies(model, tokenizer, test["prompt"]), test)
    if args.out:
        trainer.save_model()
