"""A hashtag recommender that learns from a community's own posts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tagsmith.errors import (
    EncoderError,
    InputError,
    MissingExtraError,
    ModelFileError,
    TagsmithError,
    UnsupportedError,
)
from tagsmith.post import Post
from tagsmith.suggestion import Suggestion

if TYPE_CHECKING:
    from tagsmith.evaluation import evaluate
    from tagsmith.recommender import Recommender
    from tagsmith.rules import Rules
    from tagsmith.sources import read_posts

__all__ = [
    "EncoderError",
    "InputError",
    "MissingExtraError",
    "ModelFileError",
    "Post",
    "Recommender",
    "Rules",
    "Suggestion",
    "TagsmithError",
    "UnsupportedError",
    "evaluate",
    "read_posts",
]

# Imported on first use, so that `tagsmith --help` doesn't wait for the compiler.
_HOMES = {
    "evaluate": "tagsmith.evaluation",
    "Rules": "tagsmith.rules",
    "Recommender": "tagsmith.recommender",
    "read_posts": "tagsmith.sources",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tagsmith' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
