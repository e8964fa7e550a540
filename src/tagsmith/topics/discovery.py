"""A topic for a post that has no hashtag, from the tags suggested for it (section 5.3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from tagsmith.errors import InputError, Parameter
from tagsmith.post import in_chunks, spellings_of
from tagsmith.recommender import Posts, Recommender
from tagsmith.sources import as_posts
from tagsmith.suggestion import Suggestion
from tagsmith.topics.topics import AMBIGUOUS, NEUTRAL, Topics

Rule = Literal["confidence", "paper"]
SUGGESTIONS = 10  # that the rules read
MOST_EXPANSION = 5
ASSUMED_K = 2  # our choice: the paper's k is a post's true number of tags, which a draft lacks
# These two were chosen on training posts, with `benchmarks/topics.py rules`.
MIN_CONFIDENCE = 0.05
CLOSE_RIVAL = 0.7


@dataclass(frozen=True, slots=True)
class Label:
    """A post's topic, how sure that is, and what it was read from."""

    topic: str  # a topic's name, AMBIGUOUS or NEUTRAL
    confidence: float  # the support for that topic; without one, for the likeliest
    source: Literal["hashtags", "suggestions"]


def discover(
    model: Recommender | None,
    topics: Topics,
    posts: Posts,
    rule: Rule = "confidence",
    min_confidence: float = MIN_CONFIDENCE,
) -> list[Label]:
    """A label for each post: from its own tags if any is in a topic, else from the model's."""
    check_rule(rule, min_confidence)
    labels = []
    for chunk in in_chunks(as_posts(posts), 2000):
        own = [_own_label(topics, tags) for tags in spellings_of(chunk)]
        if model is not None:
            rows = [row for row, found in enumerate(own) if found.topic == NEUTRAL]
            suggested = model.suggest_many([chunk[row] for row in rows], SUGGESTIONS, as_is=True)
            for row, suggestions in zip(rows, suggested, strict=True):
                own[row] = label(
                    topics, suggestions, rule, min_confidence, calibrated=model.gives_probabilities
                )
        labels += own
    return labels


def label(
    topics: Topics,
    suggestions: Sequence[Suggestion],
    rule: Rule = "confidence",
    min_confidence: float = MIN_CONFIDENCE,
    *,
    calibrated: bool = False,
    own_tags: Sequence[str] = (),
) -> Label:
    """One post's label. `calibrated` says that scores are probabilities, and not only an order."""
    scored = [(suggestion.tag, suggestion.score) for suggestion in suggestions]
    return label_scored(topics, scored, rule, min_confidence, calibrated, own_tags)


def label_scored(
    topics: Topics,
    scored: Sequence[tuple[str, float]],
    rule: Rule,
    min_confidence: float,
    calibrated: bool,
    own_tags: Sequence[str],
) -> Label:
    """`label`, from tags and their scores."""
    if (own := _own_label(topics, own_tags)).topic != NEUTRAL:
        return own
    scored, support = scored[:SUGGESTIONS], dict[str, float]()
    whole = 1 if calibrated else sum(score for _, score in scored) or 1
    for tag, score in scored:
        if name := topics.of_tag(tag):
            support[name] = support.get(name, 0) + score / whole
    best, rival, *_ = *sorted(support.values(), reverse=True), 0.0, 0.0
    if rule == "paper":
        topic = paper_rule(topics, [tag for tag, _ in scored])
    elif not best or best < min_confidence:
        topic = NEUTRAL
    else:
        topic = AMBIGUOUS if rival > CLOSE_RIVAL * best else max(support, key=support.__getitem__)
    return Label(topic, min(support.get(topic, best), 1.0), "suggestions")


def paper_rule(topics: Topics, ranked_tags: Sequence[str], k: int = ASSUMED_K) -> str:
    """The top k tags, and one more at a time while they are neutral: global expansion."""
    verdicts = (topics.of_tags(ranked_tags[: k + n]) for n in range(MOST_EXPANSION + 1))
    return next((topic for topic in verdicts if topic != NEUTRAL), NEUTRAL)


def check_rule(rule: str, min_confidence: float) -> None:
    """Refuse an unknown rule, or a confidence that none can have."""
    if rule not in get_args(Rule):
        raise InputError(f"rule must be confidence or paper, not {rule!r}")
    if not 0 <= min_confidence <= 1:
        raise InputError(Parameter("min_confidence"), f" is from 0 to 1, not {min_confidence!r}")


def _own_label(topics: Topics, tags: Sequence[str]) -> Label:
    topic = topics.of_tags(tags)
    return Label(topic, float(topic != NEUTRAL), "hashtags")
