# Every target uses a sourced ROS 2 if there is one. Otherwise it makes a virtual environment
# with the `standalone` extra, which holds rclpy as wheels.
PYTHON ?= python3
VENV ?= .venv
KILTED ?= .venv-kilted

ifeq ($(shell $(PYTHON) -c 'import rclpy' 2>/dev/null && echo found),found)
  RUN := PYTHONPATH="$(CURDIR)$${PYTHONPATH:+:$$PYTHONPATH}" $(PYTHON)
else
  RUN := $(VENV)/bin/python
  READY := $(VENV)/.ready
  READY_TO_TEST := $(VENV)/.ready-to-test
endif

# Node tests mostly wait, so each core gets three workers. A sourced ROS 2 may lack pytest-xdist.
WORKERS ?= $(shell cores=$$(nproc); echo $$((cores < 6 ? 3 * cores : 16)))
IN_PARALLEL := --dist worksteal -n
HAS_XDIST = $(shell $(RUN) -c 'import xdist' 2>/dev/null && echo yes)
test test-fast test-kilted: export OPENBLAS_NUM_THREADS := 1
# Without bytecode, each of the tests' several hundred processes would compile the package.
unexport PYTHONDONTWRITEBYTECODE

# Load runs get a network of their own, where the system allows it.
OWN_NETWORK := unshare -rn sh -c 'ip link set lo up && exec "$$@"' sh
ISOLATE = $(if $(shell $(OWN_NETWORK) true 2>/dev/null && echo yes),$(OWN_NETWORK))
BENCHMARKS ?= node_cost fleet_cost docking_speed week simulate_speed step_cost long_profile \
  nonlinear_cost long_workbook long_bag flight_logs

.PHONY: demo test test-fast test-kilted docs bench venv venv-kilted

demo: $(READY)
	$(RUN) -m sim_power demo

test: $(READY_TO_TEST)
	$(RUN) -m pytest $(if $(HAS_XDIST),$(IN_PARALLEL) $(WORKERS)) $(PYTEST_ARGS)

# The tests that need neither ROS nor Gazebo.
test-fast: $(READY_TO_TEST)
	$(RUN) -m pytest -m 'not rclpy' $(if $(HAS_XDIST),$(IN_PARALLEL) auto) $(PYTEST_ARGS)

# What depends on rclpy's version: the runtime, each node's wiring, the executables and the watchers'
# readers. Kilted's wheels must not meet a sourced ROS 2.
KILTED_TESTS ?= test/ros/runtime test/ros/nodes test/ros/test_arguments_match_rcl.py \
  test/cli/test_executables.py test/testing
UNSOURCED := env -u PYTHONPATH -u LD_LIBRARY_PATH -u AMENT_PREFIX_PATH -u SIM_POWER_REQUIRE_STACK
test-kilted: $(KILTED)/.ready
	$(UNSOURCED) $(KILTED)/bin/python -m pytest -m 'rclpy and not gazebo and not full_stack' \
	  $(IN_PARALLEL) $(WORKERS) $(KILTED_TESTS) $(PYTEST_ARGS)

docs: $(READY)
	$(RUN) docs/generate.py

bench: $(READY_TO_TEST)
	@failed=0; for name in $(BENCHMARKS); do \
	  echo "== $$name"; $(ISOLATE) env $(RUN) benchmarks/$$name.py || failed=1; \
	done; exit $$failed

venv: $(VENV)/.ready-to-test

venv-kilted: $(KILTED)/.ready

$(VENV)/.ready: setup.py
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --editable '.[standalone]'
	touch $@

$(VENV)/.ready-to-test: $(VENV)/.ready
	$(VENV)/bin/python -m pip install --quiet --editable '.[standalone,bags,flight,workbooks,test]'
	touch $@

$(KILTED)/.ready: setup.py .ci/kilted.txt
	$(UNSOURCED) $(PYTHON) -m venv $(KILTED)
	$(UNSOURCED) $(KILTED)/bin/python -m pip install --quiet -r .ci/kilted.txt --editable '.[bags,test]'
	touch $@
