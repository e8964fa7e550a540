"""Topics: a map of a community's hashtags, and a topic for every post. See docs/topics.md."""

from tagsmith.topics.discovery import Label, discover, label, paper_rule
from tagsmith.topics.findings import Findings, Share
from tagsmith.topics.growing import grow
from tagsmith.topics.map import TopicMap, find_topics
from tagsmith.topics.space import TagSpace
from tagsmith.topics.topics import AMBIGUOUS, NEUTRAL, Topics

__all__ = [
    "AMBIGUOUS",
    "NEUTRAL",
    "Findings",
    "Label",
    "Share",
    "TagSpace",
    "TopicMap",
    "Topics",
    "discover",
    "find_topics",
    "grow",
    "label",
    "paper_rule",
]
