import sys
from pathlib import Path

import pytest

from ecr.models.folder import read_model

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))


@pytest.fixture(scope="session")
def files():
    return read_model("fast")
