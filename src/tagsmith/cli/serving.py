"""`serve`."""

from tagsmith.errors import UnsupportedError


def serve() -> None:
    """Not built yet."""
    raise UnsupportedError("serve is not built yet")
