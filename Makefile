PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo app test test-spark lint bench lock

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/blackspot demo

app: install
	$(BIN)/blackspot app

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

test-spark: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable ".[dev,spark]"
	$(BIN)/pytest -m spark tests/cluster

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint dbt_project/models dbt_project/tests --processes 2
	mkdir -p .typecheck/blackspot
	for part in app ml warehouse; do ln -sfn ../../$$part .typecheck/blackspot/$$part; done
	$(BIN)/mypy
	PYTHONPATH=.typecheck $(BIN)/lint-imports

bench: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable ".[dev,bench,spark]"
	$(BIN)/python -m benchmarks

lock: install
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt
