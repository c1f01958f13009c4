"""Child processes whose output a test can read, on a ROS domain that no other test uses."""

import fcntl
import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

TIMEOUT = 30  # only a failing test waits this long


def executable(name):
    """The command for one of our executables, whichever way the package is installed."""
    code = f'import sys; from sim_power.cli.entry import {name}; sys.exit({name}())'
    return [sys.executable, '-c', code]


@contextmanager
def private_environment(folder):
    """Yield an environment whose ROS and Gazebo traffic stays on this machine and to itself."""
    locks = Path(tempfile.gettempdir()) / f'sim_power_domains_{os.getuid()}'
    locks.mkdir(exist_ok=True)
    first = uuid.uuid4().int
    usual = {name: text for name, text in os.environ.items() if 'quick_acks_' not in text}
    for domain in (20 + (first + i) % 80 for i in range(80)):
        with open(locks / str(domain), 'w') as lock:
            if not _takes(lock):
                continue
            yield usual | {
                'ROS_DOMAIN_ID': str(domain),
                'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST',
                'ROS_LOG_DIR': str(folder / 'ros_log'),
                'GZ_IP': '127.0.0.1',
                'GZ_PARTITION': f'sim_power_{uuid.uuid4().hex}',
                'PYTHONUNBUFFERED': '1',
            }
            return
    raise RuntimeError('every ROS domain is taken by another test')


@contextmanager
def turn_to_run(folder, is_world):
    """Keep a world, which needs a core of its own, waiting for the other workers' tests."""
    with open(folder / 'tests.lock', 'w') as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if is_world else fcntl.LOCK_SH)
        if not is_world:
            yield
            return
    for core in itertools.cycle(range(os.cpu_count())):
        with open(folder / f'core_{core}.lock', 'w') as lock:
            if _takes(lock):
                yield
                return
        time.sleep(0.1)


def _takes(lock):
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Process:
    """A command in a process group of its own."""

    def __init__(self, command, env, folder):
        self._log = folder / f'{uuid.uuid4().hex[:8]}.log'
        with open(self._log, 'w') as log:
            self.popen = subprocess.Popen(
                [str(word) for word in command],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                # A suite started in the background would hand down an ignored SIGINT.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def output(self):
        return self._log.read_text(errors='replace')

    @property
    def is_running(self):
        return self.popen.poll() is None

    def wait(self):
        return self.popen.wait(TIMEOUT)

    def interrupt(self, number=signal.SIGINT):
        """Signal the whole group, as a terminal does."""
        if self.is_running:
            os.killpg(self.popen.pid, number)

    def stop(self, number=signal.SIGINT):
        self.interrupt(number)
        return self.wait()

    def group_is_gone(self, patience=10):
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            try:
                os.killpg(self.popen.pid, 0)
            except ProcessLookupError:
                return True
            time.sleep(0.05)
        return False

    def close(self):
        """Wait for a process that has been interrupted, and kill what is left of its group."""
        try:
            self.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)


def importing_from(folder, env):
    """Return an environment in which Python looks in `folder` first."""
    paths = filter(None, [str(folder), env.get('PYTHONPATH')])
    return env | {'PYTHONPATH': os.pathsep.join(paths)}
