import pytest
from postgres import postgres  # noqa: F401

from tagsmith.store import Store


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "posts ?#%.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def store(location):
    with Store(location) as store:
        yield store
