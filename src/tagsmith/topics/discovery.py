"""A topic for a post that has no hashtag, from the tags suggested for it (section 5.3)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from tagsmith.errors import InputError
from tagsmith.post import in_chunks, spellings_of
from tagsmith.recommender import Posts, Recommender
from tagsmith.sources import as_posts
from tagsmith.suggestion import Suggestion
from tagsmith.topics.topics import AMBIGUOUS, NEUTRAL, Topics

Rule = Literal["confidence", "paper"]
DEFAULT_RULE: Rule = "confidence"
SUGGESTIONS = 10  # that the rules read
PAPER_K, PAPER_N = 2, 5


@dataclass(frozen=True, slots=True)
class Label:
    topic: str  # a topic's name, AMBIGUOUS or NEUTRAL
    confidence: float
    source: Literal["hashtags", "suggestions"]


def discover(
    model: Recommender, topics: Topics, posts: Posts, rule: Rule = DEFAULT_RULE
) -> list[Label]:
    """A label for each post: from its own tags if any is in a topic, else from the model's."""
    labels = []
    for chunk in in_chunks(as_posts(posts), 2000):
        suggested = model.suggest_many(chunk, SUGGESTIONS)
        for own, suggestions in zip(spellings_of(chunk), suggested, strict=True):
            labels.append(label(topics, suggestions, rule, own))
    return labels


def label(
    topics: Topics,
    suggestions: Sequence[Suggestion],
    rule: Rule = DEFAULT_RULE,
    own_tags: Sequence[str] = (),
) -> Label:
    """One post's label, from its best `SUGGESTIONS` suggestions."""
    if rule not in get_args(Rule):
        raise InputError(f"rule must be confidence or paper, not {rule!r}")
    if (topic := topics.of_tags(own_tags)) != NEUTRAL:
        return Label(topic, 1.0, "hashtags")
    shares: dict[str, float] = defaultdict(float)
    total = sum(suggestion.score for suggestion in suggestions[:SUGGESTIONS])
    for suggestion in suggestions[:SUGGESTIONS]:
        shares[topics.of_tag(suggestion.tag) or NEUTRAL] += suggestion.score / total
    if rule == "paper":
        topic = _by_expansion(topics, [suggestion.tag for suggestion in suggestions])
    else:
        topic = max(shares, key=shares.__getitem__, default=NEUTRAL)
    return Label(topic, 0.0 if topic == AMBIGUOUS else shares[topic], "suggestions")


def _by_expansion(topics: Topics, tags: Sequence[str]) -> str:
    """The top k tags, and one more at a time while they are neutral: global expansion."""
    verdicts = (topics.of_tags(tags[: PAPER_K + n]) for n in range(PAPER_N + 1))
    return next((topic for topic in verdicts if topic != NEUTRAL), NEUTRAL)
