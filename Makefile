PYTHON ?= python3
BIN := .venv/bin
# A file's tests stay in one process, where they share fixtures. ARGS=-n0 runs all in one.
PYTEST := $(BIN)/python -m pytest -n logical --maxprocesses 8 --dist loadfile

# The path reaches the shell through the environment, so that any character in it is safe.
FILE = resources/examples/softmax.fatbin
unexport FILE
run: export FILE_TO_OPEN := $(value FILE)

.PHONY: run test test-quick test-lowest bench mutants lint lock examples pictures bytecode env env-compiler

run: env
	@if [ -n "$$DISPLAY$$WAYLAND_DISPLAY" ] || [ "$$(uname)" = Darwin ]; then \
		$(BIN)/sassview "$$FILE_TO_OPEN"; \
	else \
		mkdir -p build && $(BIN)/sassview "$$FILE_TO_OPEN" --screenshot build/sassview.png; \
	fi

test: env-compiler bytecode
	$(PYTEST) $(ARGS)

# Leaves out the slow tests, which tests/conftest.py lists, and those that download a library or a tool.
test-quick: env-compiler bytecode
	$(PYTEST) --quick -rfE $(ARGS)

# The lowest versions that pyproject.toml allows. They go in last, or a test tool would raise them.
LOWEST := .cache/lowest
test-lowest: env-compiler
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv venv -q --clear --seed --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install -q --python $(LOWEST) -e ".[dev,profile]"
	$(BIN)/uv pip install -q --python $(LOWEST) --upgrade --resolution lowest-direct -e .
	$(subst $(BIN),$(LOWEST)/bin,$(PYTEST)) --quick -rfE $(ARGS)

bench: bytecode
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

# Outside CI: it runs some of the tests 200 times. ARGS is the size of the sample and its seed.
mutants: env-compiler
	$(BIN)/python -m pip install -q cosmic-ray coverage
	PYTHONPATH=tests $(BIN)/python -m benchmarks.mutants $(ARGS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Keeps the versions already pinned; `make lock ARGS=--upgrade` takes the newest.
lock: env
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --extra profile --universal --python-version 3.11 \
		-c packaging/constraints.txt --no-header --no-annotate -o requirements.lock $(ARGS)

examples: env-compiler
	PYTHONPATH=tests $(BIN)/python -m support.examples

pictures: env
	$(BIN)/python docs/pictures.py

# An installed package has its bytecode, even where PYTHONDONTWRITEBYTECODE is set.
bytecode: env
	@$(BIN)/python -m compileall -q -j0 sassview benchmarks tests/support

env:
	@$(PYTHON) packaging/bootstrap.py

env-compiler:
	@$(PYTHON) packaging/bootstrap.py --compiler
