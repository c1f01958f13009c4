import os
from pathlib import Path

import pytest


@pytest.fixture(scope='session')
def data():
    """The folder of reference measurements."""
    folder = os.environ.get('SIM_POWER_DATA')
    if not folder:
        pytest.skip('SIM_POWER_DATA does not name the folder of reference measurements')
    return Path(folder)
