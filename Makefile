PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/installed
	@echo "== From a list of 30 names"
	$(BIN)/weaklabel annotate pipelines/sample/corpus.txt --dict pipelines/sample/short-list.tsv -o demo/short.parquet
	$(BIN)/weaklabel train demo/short.parquet -o demo/short-model
	$(BIN)/weaklabel evaluate pipelines/sample/gold.jsonl --model demo/short-model
	@echo "== From the bundled dictionaries"
	$(BIN)/weaklabel annotate pipelines/sample/corpus.txt -o demo/lattices.parquet
	$(BIN)/weaklabel train demo/lattices.parquet -o demo/model
	$(BIN)/weaklabel evaluate pipelines/sample/gold.jsonl --model demo/model
	$(BIN)/weaklabel predict pipelines/sample/new.txt --model demo/model

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable ".[dev]"
	touch $@
