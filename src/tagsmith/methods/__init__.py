"""The methods by name. Each is imported only when it is used."""

from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from tagsmith.errors import InputError, MissingExtraError

if TYPE_CHECKING:
    from tagsmith.methods.protocol import Method


class Entry(NamedTuple):
    path: str
    summary: str
    extra: str | None = None


DEFAULT_METHOD = "blend"
METHODS = {
    "blend": Entry(
        "tagsmith.methods.blend.method:Blend",
        "Weighs words, similar posts, the author's habits and trends. Coins new tags.",
    ),
    "blend-deep": Entry(
        "tagsmith.methods.blend_deep.method:BlendDeep",
        "blend, with a sentence encoder that also knows what a draft means.",
        "neural",
    ),
    "hashet": Entry(
        "tagsmith.methods.hashet.method:Hashet",
        "Maps a sentence encoder's vector into a Word2Vec space of tags (Cantini et al., 2021).",
        "neural",
    ),
    "hashet-plus": Entry(
        "tagsmith.methods.hashet.method:HashetPlus",
        "hashet, trained with a contrastive loss.",
        "neural",
    ),
}
_EXTRA_MODULES = {
    "neural": "gensim onnx onnxruntime simplemma Stemmer stopwordsiso torch transformers",
}


def method_named(name: str) -> "type[Method]":
    if name not in METHODS:
        raise InputError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    path, _, extra = METHODS[name]
    if extra and not all(map(find_spec, _EXTRA_MODULES[extra].split())):
        raise MissingExtraError(
            f'{name} needs an extra: in tagsmith\'s folder, pip install ".[{extra}]"'
        )
    method: type[Method] = resolve_name(path)
    return method
