"""`evaluate`."""

from tagsmith.errors import UnsupportedError


def evaluate() -> None:
    """Not built yet."""
    raise UnsupportedError("evaluate is not built yet")
