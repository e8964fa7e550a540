"""The methods by name. Each is imported only when it is used."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from tagsmith.errors import InputError

if TYPE_CHECKING:
    from tagsmith.methods.protocol import Method


class Entry(NamedTuple):
    path: str
    summary: str


DEFAULT_METHOD = "blend"
METHODS = {
    "blend": Entry(
        "tagsmith.methods.blend.method:Blend",
        "Weighs words, similar posts, the author's habits and trends. Coins new tags.",
    ),
}


def method_named(name: str) -> "type[Method]":
    if name not in METHODS:
        raise InputError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    method: type[Method] = resolve_name(METHODS[name].path)
    return method
