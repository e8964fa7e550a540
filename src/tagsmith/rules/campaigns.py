"""Which campaigns a draft gets: those that run on its day, and that it is about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime

from tagsmith.post import Post
from tagsmith.text.keys import skeletons, tag_keys
from tagsmith.text.scanner import WORD, scan

LONGEST_PHRASE = 3  # words; anything longer is an example post
LEAST_FIT = 0.35
# The tags that a model gives a text, with their scores, less what it gives any text.
Profile = Mapping[str, float]


@dataclass(frozen=True)
class Campaign:
    """A tag that the user wants on their posts."""

    key: str
    first_day: date | None
    last_day: date
    about: tuple[str, ...]

    def runs_for(self, draft: Post) -> bool:
        """On the draft's day, or else today in UTC."""
        day = (draft.created_at or datetime.now(UTC)).date()
        return (self.first_day or day) <= day <= self.last_day

    def fit(self, draft: Post, profile_of: Callable[[str], Profile]) -> float:
        """From 0 to 1. A post on a grave matter gets only a campaign that is on one too."""
        from tagsmith.lexicon.gravity import is_grave

        if is_grave(draft.text) and not any(map(is_grave, self.about)):
            return 0.0
        words = _words(draft.text)
        phrases = (_words(text) for text in self.about if len(text.split()) <= LONGEST_PHRASE)
        if not self.about or any(phrase.strip() and phrase in words for phrase in phrases):
            return 1.0
        own = profile_of(draft.text)
        fit = max(_overlap(own, profile_of(text)) for text in self.about)
        return fit if fit >= LEAST_FIT else 0.0


def _words(text: str) -> str:
    """Without case, accents or plurals, and between spaces."""
    tokens = scan([text]).tokens
    spans = tokens[tokens["kind"] == WORD][["start", "end"]].tolist()
    return f" {' '.join(skeletons(tag_keys(text[start:end] for start, end in spans)))} "


def _overlap(one: Profile, other: Profile) -> float:
    """Their cosine, but little for tags that the model only guesses at."""
    shared = sum(score * other.get(key, 0) for key, score in one.items())
    lengths = (sum(score**2 for score in each.values()) + 0.01 for each in (one, other))
    return shared / (next(lengths) * next(lengths)) ** 0.5
