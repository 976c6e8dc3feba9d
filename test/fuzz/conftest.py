import shutil

import pytest
from fuzz.harness import STORED


@pytest.fixture
def stored(tmp_path):
    """A copy of every stored format, to damage. Its home/ is the test's ZETA_HOME."""
    return shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
