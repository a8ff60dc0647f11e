PYTHON ?= python3
PIPENV_VERSION := 2026.14.2
BIN := .venv/bin
PIPENV := PIPENV_VENV_IN_PROJECT=1 PIPENV_IGNORE_VIRTUALENVS=1 PIPENV_DONT_LOAD_ENV=1 .pipenv/bin/pipenv

.PHONY: setup demo test test-oldest quick lint benchmark lock schema test-gitlab test-cdktn

# Compiled now, as pip would, because every deploy and test starts Python many times, and it may not keep bytecode.
setup: .venv/.synced
	@$(BIN)/python -m compileall -q constructs
	@$(BIN)/kubegrant sandbox install --link $(BIN)

demo: setup
	$(BIN)/python examples/demo.py

test: setup lint
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

test-oldest: setup
	KUBEGRANT_KUBERNETES=1.30.3 $(BIN)/pytest tests/cli/test_live_commands.py tests/checks/test_deployer.py tests/test_example.py
	KUBEGRANT_TERRAFORM=1.9.1 $(BIN)/pytest -k "not tofu" tests/sandbox/test_tools.py tests/test_deploy_workflow.py \
		tests/live/test_deploy.py::test_lost_state_keeps_no_access_alive \
		tests/terraform/argocd/test_user_resources.py::test_tokens_appear_renew_and_die \
		tests/terraform/argocd/test_revocation.py::test_dropping_the_section_or_instance_revokes_what_others_touched
	KUBEGRANT_TERRAFORM=1.10.2 $(BIN)/pytest tests/terraform/test_backends.py::test_two_applies_contend_for_a_lock_file_in_s3

test-gitlab: setup
	$(BIN)/pytest tests/test_gitlab_pipeline.py tests/thorough/test_gitlab_deploy.py

test-cdktn: setup
	$(BIN)/pytest tests/frameworks tests/thorough/test_cdktn_*.py tests/thorough/test_provider_faults.py
	PYTHONPATH=$(CURDIR)/tests/support/as_cdktn $(BIN)/pytest --numprocesses 3 --dist loadfile -m slow \
		tests/test_example.py tests/terraform tests/live tests/cli/review tests/review

quick: setup
	$(BIN)/pytest --numprocesses 2 -m "not slow"

lint: .venv/.synced
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: setup
	$(BIN)/python -m benchmarks $(ONLY)

schema: .venv/.synced
	$(BIN)/kubegrant schema > docs/kubegrant.schema.json
	$(BIN)/python scripts/argument_types.py
	$(BIN)/python scripts/command_reference.py
	$(BIN)/python scripts/example_pipelines.py

# The lock names no package index, so that each machine uses its own.
lock: .pipenv/bin/pipenv
	$(PIPENV) lock --dev
	$(PYTHON) .ci/forget_index.py Pipfile.lock

.pipenv/bin/pipenv:
	$(PYTHON) -m venv .pipenv
	.pipenv/bin/python -m pip install pipenv==$(PIPENV_VERSION)

.venv/.synced: Pipfile.lock pyproject.toml | .pipenv/bin/pipenv
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIPENV) sync --dev
	touch $@
