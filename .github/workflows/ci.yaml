name: ci

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    name: ${{ matrix.distro }}
    strategy:
      fail-fast: false
      matrix:
        distro: [jazzy, lyrical]
    runs-on: ubuntu-24.04
    container: ros:${{ matrix.distro }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      SIM_POWER_REQUIRE_STACK: "1"
      ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
      GZ_IP: 127.0.0.1
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/sim_power
      - name: Install dependencies
        run: |
          apt-get update
          rosdep update --rosdistro ${{ matrix.distro }}
          rosdep install --from-paths src --ignore-src --rosdistro ${{ matrix.distro }} -y
      - name: Build and test
        run: |
          # shellcheck disable=SC1091
          source /opt/ros/${{ matrix.distro }}/setup.bash
          colcon build
          colcon test --event-handlers console_direct+ --return-code-on-test-failure
          colcon test-result --verbose

  kilted:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Run the runtime and the nodes on Kilted's wheels
        run: make test-kilted
