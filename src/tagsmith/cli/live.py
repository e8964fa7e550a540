"""`trending` and `collect`."""

from tagsmith.errors import UnsupportedError


def trending() -> None:
    """Not built yet."""
    raise UnsupportedError("trending is not built yet")


def collect() -> None:
    """Not built yet."""
    raise UnsupportedError("collect is not built yet")
