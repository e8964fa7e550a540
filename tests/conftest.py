import pytest
from communities import community
from hypothesis import settings

from tagsmith import Recommender

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "community.tagsmith"
    Recommender.train(community()).save(path)
    return path


@pytest.fixture
def model(model_path):
    """A fresh copy, which a test may change."""
    return Recommender.load(model_path)
