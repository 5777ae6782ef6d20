# A sourced ROS 2 brings its own Python. The ROS wheels and onnxruntime have no build past that in .python-version.
PYTHON ?= $(or $(if $(ROS_DISTRO),,$(shell v=python$$(cat .python-version); $$v -c '' 2>/dev/null && echo $$v)),python3)
VENV ?= .venv
BIN := $(VENV)/bin

# Tests start hundreds of processes, and each would compile its modules again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint live-tests other-tests

demo: $(VENV)/.demo
	$(BIN)/surefoot demo

test: $(VENV)/.dev
	$(MAKE) -j2 --keep-going --output-sync live-tests other-tests

# These mostly wait for real time to pass, so the others run beside them, and give way.
live-tests: $(VENV)/.dev
	$(BIN)/surefoot interfaces >/dev/null
	$(BIN)/pytest -m live

other-tests: lint
	OMP_NUM_THREADS=1 nice $(BIN)/pytest -m 'not live'

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A sourced ROS 2 is used in place of the wheels.
ROS := $(if $(ROS_DISTRO),,ros,)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 10) <= sys.version_info < (3, 15) and "Install Python 3.14, or name one from 3.10 on: make PYTHON=...")'
	$(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) $(VENV)

# uv installs in a third of the time. It would not see a sourced ROS 2's packages, or an index in pip's settings.
PIP := $(BIN)/python -m pip install -q --no-compile
install = $(if $(ROS_DISTRO),,$(BIN)/uv pip install -q --python $(BIN)/python -e '.[ros,$1]' ||) $(PIP) -e '.[$(ROS)$1]'

# The pip that comes with Python 3.10 never finishes resolving the ROS wheels.
$(VENV)/.pip: | $(BIN)/python
	$(PIP) 'pip>=25.1' uv
	touch $@

DEMO := unitree,sim

$(VENV)/.demo: setup.py | $(VENV)/.pip
	$(call install,$(DEMO))
	touch $@

$(VENV)/.dev: setup.py | $(VENV)/.pip
	$(call install,dev)
	touch $@ $(VENV)/.demo
