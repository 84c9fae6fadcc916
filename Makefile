# Which ansible-core runs everything: oldest or newest.
CORE := oldest
VENV.oldest := .venv
VENV.newest := .venv/newest
VENV := $(or $(VENV.$(CORE)),$(error CORE must be oldest or newest))
TOOLS := $(if $(filter newest,$(CORE)),$(VENV)/tools-ready,.venv/ready)
BIN := $(CURDIR)/$(VENV)/bin
LABCTL := tests/lab/labctl
export PORTSIDE_CORE := $(CORE)
export PATH := $(BIN):$(PATH):/usr/sbin:/sbin
# Ansible refuses to start in a locale that is not UTF-8, and ignores a world-writable folder's ansible.cfg.
export LC_ALL := C.UTF-8
export ANSIBLE_CONFIG := $(CURDIR)/ansible.cfg
# Many container images set this, and each playbook of the tests would then compile the collection again.
unexport PYTHONDONTWRITEBYTECODE

CONDA := .venv/bin/python tests/lab/conda.py
PIP_NEWEST := .venv/bin/pip --python .venv/newest/bin/python install --quiet --disable-pip-version-check
# Molecule finds the base by itself only in a git checkout. It does not clean up after Ctrl-C, so the shell does.
MOLECULE := $(BIN)/molecule --base-config $(CURDIR)/.config/molecule/config.yml
MOLECULE_TEST := trap '$(LABCTL) down' EXIT; trap 'exit 130' INT TERM; $(MOLECULE) test
# What can tell one ansible-core from another: the tests that start a playbook or load a plugin.
CORE_TESTS := $(patsubst %,tests/integration/test_%.py,validate as_typed filters action_groups role_arguments)

.NOTPARALLEL:
.PHONY: help setup demo test test-life test-scenario test-all check check-newest lint specs bench clean lab-requirements

help: ## This list
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 20

setup: $(TOOLS) .venv/python3.9/ready ## Install the tools into .venv/bin
	$(LABCTL) tools

demo: lab-requirements setup ## Build a cluster in the lab, with an app on ports 80 and 443
	$(BIN)/python -m tests.lab.demo

test: lab-requirements check ## make check, then the default Molecule scenario in the lab; all on the newest ansible-core with CORE=newest
	$(MOLECULE_TEST)

test-life: lab-requirements setup ## One cluster's life in the lab: built by release 0.1.0, grown, upgraded, restored and reset; then an adoption
	$(MOLECULE_TEST) --scenario-name life

test-scenario test-all: export PORTSIDE_TEST_ALL := 1
test-scenario: lab-requirements setup .venv/newest/ready ## One Molecule scenario with its slow tests, as in SCENARIO=ha
	$(MOLECULE_TEST) --scenario-name $(or $(SCENARIO),$(error Name a folder of molecule/, as in SCENARIO=ha))

test-all: lab-requirements check ## make check, then every Molecule scenario, both with their slow tests
	$(MOLECULE_TEST) --all

check: setup lint $(if $(filter oldest,$(CORE)),check-newest) ## Lint, types, unit and integration tests
	$(BIN)/pytest -q --numprocesses=2 --dist=loadfile

check-newest: setup .venv/newest/ready ## The tests that start a playbook or load a plugin, on the newest ansible-core
	PORTSIDE_CORE=newest $(LABCTL) tools
	PORTSIDE_CORE=newest .venv/newest/bin/pytest -q --numprocesses=2 --dist=worksteal $(CORE_TESTS)

# Each of these keeps one core busy, so the slowest runs beside the others.
lint: $(TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	tools/sanity & sanity=$$!; $(BIN)/mypy && $(BIN)/ansible-lint; others=$$?; wait $$sanity && exit $$others

specs: $(TOOLS) ## Write the roles' argument_specs.yml and meta/runtime.yml from the settings, steps and modules
	PYTHONPATH=collections $(BIN)/python -m tools.role_specs
	PYTHONPATH=collections $(BIN)/python -m tools.runtime

bench: lab-requirements setup ## Measure the figures of docs/performance.md, and write them to .bench/results.json
	$(BIN)/python -m tests.bench.run

clean: ## Remove the running lab; its downloads stay
	$(LABCTL) down

lab-requirements:
	@$(LABCTL) doctor

.venv/ready: pyproject.toml tools/bootstrap
	tools/bootstrap
	@touch $@

# The oldest Python on a node.
.venv/python3.9/ready: .venv/ready
	rm -rf $(@D)
	$(CONDA) $(@D) python=3.9 pytest=8.4.1 hypothesis=6.138.2 pyyaml=6.0.2
	@touch $@

# A venv, as conda's own folder would put its openssl on the PATH. Most of what pip would compile is never imported.
.venv/newest/ready: .venv/ready
	rm -rf $(@D) .venv/python3.13
	$(CONDA) .venv/python3.13 python=3.13
	.venv/python3.13/bin/python -m venv --without-pip $(@D)
	$(PIP_NEWEST) --no-compile --group newest
	$(@D)/bin/python -m compileall -qq -j0 $(@D)/lib/python3.13/site-packages/ansible $(@D)/lib/python3.13/site-packages/jinja2
	@touch $@

.venv/newest/tools-ready: .venv/newest/ready
	$(PIP_NEWEST) --group newest --group tools
	@touch $@
