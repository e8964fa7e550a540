"""`topics`."""

from tagsmith.errors import UnsupportedError


def topics() -> None:
    """Not built yet."""
    raise UnsupportedError("topics is not built yet")
