PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-slow lab check docs benchmark

demo: .venv/.base
	$(BIN)/depbench run ccit-paper -o demo/ccit-paper.nc
	$(BIN)/depbench export demo/ccit-paper.nc -o demo

test: .venv/.dev
	$(PYTEST) -m "not slow"

test-slow: .venv/.dev
	$(PYTEST) -m slow

lab: .venv/.lab
	$(BIN)/jupyter lab notebooks

check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.docs
	$(BIN)/sphinx-build -q -W -E -c docs/site . build/site

benchmark: .venv/.benchmark
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev .venv/.docs .venv/.lab .venv/.benchmark .venv/.r: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
