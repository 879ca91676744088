PYTHON ?= python3
BIN := .venv/bin

# The path reaches the shell through the environment, so that any character in it is safe.
FILE = resources/examples/softmax.fatbin
unexport FILE
run: export FILE_TO_OPEN := $(value FILE)

.PHONY: run test bench lint lock examples pictures env env-compiler

run: env
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" = Darwin ]; then \
		$(BIN)/sassview "$$FILE_TO_OPEN"; \
	else \
		mkdir -p build && $(BIN)/sassview "$$FILE_TO_OPEN" --screenshot build/sassview.png; \
	fi

test: env-compiler
	$(BIN)/python -m pytest $(ARGS)

# An installed package has its bytecode, even where PYTHONDONTWRITEBYTECODE is set.
bench: env
	@$(BIN)/python -m compileall -q sassview benchmarks
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Keeps the versions already pinned; `make lock ARGS=--upgrade` takes the newest.
lock: env
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock $(ARGS)

examples: env-compiler
	PYTHONPATH=tests $(BIN)/python -m support.examples

pictures: env
	$(BIN)/python docs/pictures.py

env:
	@$(PYTHON) packaging/bootstrap.py

env-compiler:
	@$(PYTHON) packaging/bootstrap.py --compiler
