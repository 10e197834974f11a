PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow test-rllib lint rllib benchmark docs install

demo: install
	$(BIN)/python -m cardpit.demo

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile

test-slow: .venv/slow-installed
	$(BIN)/pytest -q -m 'slow or ray'

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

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
	.venv-benchmark/bin/python benchmarks/scaling.py
	.venv-benchmark/bin/python benchmarks/network.py

install: .venv/installed

NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
TOO_OLD := cardpit needs Python 3.11 or newer, and $(PYTHON) is not that. Name one: make PYTHON=python3.13

# $(call new-venv,VENV), in the place of one that is broken or too old
define new-venv
{ $(PYTHON) -c '$(NEW_ENOUGH)' || { echo '$(TOO_OLD)' >&2; exit 1; }; $(PYTHON) -m venv --clear $(1); }
endef

# $(call install-into,VENV,EXTRAS,PINS)
define install-into
	@$(1)/bin/python -c '$(NEW_ENOUGH)' 2>/dev/null && test -x $(1)/bin/pip || $(call new-venv,$(1))
	$(1)/bin/pip install --quiet --constraint requirements/$(3).txt --editable '.[$(2)]'
	touch $@
endef
comma := ,

.venv/installed: pyproject.toml requirements/main.txt
	@echo "Installing into .venv; the first time takes a few minutes."
	$(call install-into,.venv,train$(comma)dev,main)

.venv/slow-installed: .venv/installed
	$(call install-into,.venv,ray$(comma)interop,main)

.venv-rllib/installed: pyproject.toml requirements/rllib.txt
	$(call install-into,.venv-rllib,rllib$(comma)test,rllib)

.venv-benchmark/installed: pyproject.toml requirements/benchmark.txt
	$(call install-into,.venv-benchmark,train$(comma)benchmark,benchmark)
