import pytest
from loopback import services  # noqa: F401

from tagsmith.store import Store


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "posts.db") as store:
        yield store
