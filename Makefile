PYTHON ?= python3
BIN := .venv/bin
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
PIN_PYTHONS ?= 3.11.0

.PHONY: demo test test-slow test-rllib lint check-pins rllib benchmark docs install

demo: .venv/demo-installed
	$(BIN)/python -m cardpit.demo

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile

test-slow: .venv/slow-installed
	$(BIN)/pytest -q -n 2 --dist loadfile -m 'slow or ray'

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Unlike `pip install --dry-run`, `pip download` holds each wheel's Requires-Python to --python-version.
check-pins: install
	wheels=$$(mktemp -d); trap 'rm -r "$$wheels"' EXIT; for version in $(PIN_PYTHONS); do \
		$(BIN)/pip download --quiet --python-version $$version --only-binary :all: --dest "$$wheels" \
			--constraint requirements/main.txt '.[train,dev]' || exit 1; \
	done

docs: install
	$(BIN)/python docs/tables.py
	$(BIN)/mkdocs build --strict

rllib: .venv-rllib/installed
	.venv-rllib/bin/python examples/rllib_macao.py

test-rllib: .venv-rllib/installed
	.venv-rllib/bin/pytest -q -m 'not slow' tests/envs tests/examples

benchmark: .venv-benchmark/installed
	.venv-benchmark/bin/python benchmarks/against_release.py
	.venv-benchmark/bin/python benchmarks/against_peers.py
	.venv-benchmark/bin/python benchmarks/limits.py
	.venv-benchmark/bin/python benchmarks/scaling.py
	.venv-benchmark/bin/python benchmarks/network.py
	.venv-benchmark/bin/python benchmarks/game_tree.py
	.venv-benchmark/bin/python benchmarks/hearts_search.py
	.venv-benchmark/bin/python benchmarks/sampling.py
	.venv-benchmark/bin/python benchmarks/self_play.py

install: .venv/installed

NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
TOO_OLD := cardpit needs Python 3.11 or newer, and $(PYTHON) is not that. Name one: make PYTHON=python3.13

# $(call new-venv,VENV), in the place of one that is broken or too old
define new-venv
{ $(PYTHON) -c '$(NEW_ENOUGH)' || { echo '$(TOO_OLD)' >&2; exit 1; }; $(PYTHON) -m venv --clear $(1); }
endef

# $(call cpu-torch,VENV,PINS). On Linux, PyPI's torch brings CUDA libraries, which cardpit never uses.
# Only torch is taken from TORCH_INDEX, and only if the user has not told pip where to look.
define cpu-torch
test "$$(uname)" != Linux || $(1)/bin/pip config list | grep -E '\.(index-url|extra-index-url|find-links|no-index)=' >/dev/null \
	|| $(1)/bin/pip install --quiet --no-deps --index-url $(TORCH_INDEX) --constraint requirements/$(2).txt torch \
	|| echo 'No CPU build of torch came from $(TORCH_INDEX), so pip will fetch the much larger CUDA build.' >&2
endef

# $(call install-into,VENV,EXTRAS,PINS)
define install-into
	@$(1)/bin/python -c '$(NEW_ENOUGH)' 2>/dev/null && test -x $(1)/bin/pip || $(call new-venv,$(1))
	@$(call cpu-torch,$(1),$(3))
	$(1)/bin/pip install --quiet --constraint requirements/$(3).txt --editable '.[$(2)]'
	touch $@
endef
comma := ,

.venv/demo-installed: pyproject.toml requirements/main.txt
	@echo "Installing into .venv; the first time takes a few minutes."
	$(call install-into,.venv,train,main)

.venv/installed: .venv/demo-installed
	$(call install-into,.venv,train$(comma)dev,main)

.venv/slow-installed: .venv/installed
	$(call install-into,.venv,ray$(comma)interop$(comma)finetune,main)

.venv-rllib/installed: pyproject.toml requirements/rllib.txt
	$(call install-into,.venv-rllib,rllib$(comma)test,rllib)

.venv-benchmark/installed: pyproject.toml requirements/benchmark.txt
	$(call install-into,.venv-benchmark,train$(comma)benchmark,benchmark)
