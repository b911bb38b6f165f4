PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test test-slow lint lock

setup: .venv/installed
	$(BIN)/ecr download

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements.lock --editable .
	touch $@

demo: setup
	rm -rf build/demo
	$(BIN)/ecr run examples/articles.jsonl examples/follow-ups.jsonl --output build/demo --link
	$(BIN)/python examples/print_events.py build/demo
	$(BIN)/ecr view build/demo

test: setup
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile -m 'not slow'

test-slow: setup
	$(BIN)/pytest --quiet -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pins the newest versions that pyproject.toml allows. The packages of torch's CUDA build are pinned by torch itself.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet --editable '.[dev]' torch==2.13.0
	build/lock/bin/pip freeze --exclude-editable | sed -E 's/\+.*//; /^(nvidia|cuda|triton)/d; s/^backports.*/&; python_version < "3.14"/' > requirements.lock
