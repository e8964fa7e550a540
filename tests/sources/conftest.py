import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file, and give its path."""

    def save(content, name="posts"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
