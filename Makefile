BIN := $(CURDIR)/.venv/bin
LABCTL := tests/lab/labctl
export PATH := $(BIN):$(PATH):/usr/sbin:/sbin
# Ansible refuses to start in a locale that is not UTF-8, and ignores a world-writable folder's ansible.cfg.
export LC_ALL := C.UTF-8
export ANSIBLE_CONFIG := $(CURDIR)/ansible.cfg

.NOTPARALLEL:
.PHONY: help setup demo test test-all check lint bench clean lab-requirements

help: ## This list
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 16

setup: .venv/ready ## Install the tools into .venv/bin
	$(LABCTL) tools

demo: lab-requirements setup ## Build a cluster in the lab, with an app on ports 80 and 443
	$(BIN)/python -m tests.lab.demo

# Molecule does not clean up after Ctrl-C, so the shell does.
test: lab-requirements check ## make check, then the default Molecule scenario in the lab
	trap '$(LABCTL) down' EXIT; trap 'exit 130' INT TERM; $(BIN)/molecule test

test-all: export PORTSIDE_TEST_ALL := 1
test-all: lab-requirements check ## make check, then every Molecule scenario, both with their slow tests
	trap '$(LABCTL) down' EXIT; trap 'exit 130' INT TERM; $(BIN)/molecule test --all

check: setup lint ## Lint, types, unit and integration tests
	$(BIN)/pytest -q --numprocesses=2 --dist=loadfile

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint

bench: lab-requirements setup ## Time site.yml against a cluster built by hand, large inventories, a long no_proxy and a port list
	$(BIN)/python -m tests.bench.run

clean: ## Remove the running lab; its downloads stay
	$(LABCTL) down

lab-requirements:
	@$(LABCTL) doctor

.venv/ready: pyproject.toml tools/bootstrap
	tools/bootstrap
	@touch $@
