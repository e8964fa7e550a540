"""`app`."""

from tagsmith.errors import UnsupportedError


def app() -> None:
    """Not built yet."""
    raise UnsupportedError("app is not built yet")
