"""Topics: a map of a community's hashtags, and a topic for every post. See docs/topics.md."""

from tagsmith.topics.discovery import Label, discover, label
from tagsmith.topics.finding import find_topics
from tagsmith.topics.growing import grow
from tagsmith.topics.space import TagSpace
from tagsmith.topics.topics import AMBIGUOUS, NEUTRAL, Topics

__all__ = [
    "AMBIGUOUS",
    "NEUTRAL",
    "Label",
    "TagSpace",
    "Topics",
    "discover",
    "find_topics",
    "grow",
    "label",
]
