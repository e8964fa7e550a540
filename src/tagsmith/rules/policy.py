"""The house rules at work on one community's tags."""

import fnmatch
import re
from typing import TYPE_CHECKING

from tagsmith.post import Post
from tagsmith.posts.table import PostTable
from tagsmith.rules.campaigns import Campaign
from tagsmith.rules.offers import Offers
from tagsmith.rules.rules import Rules
from tagsmith.text.keys import tag_key
from tagsmith.text.platforms import Platform

if TYPE_CHECKING:
    from tagsmith.rules.offensive import OffensiveWords

LANGUAGE_SAMPLE = 100  # posts
SAMPLED_AGAIN = 1.25  # times the rows: the new ones are then enough to bring a language
REMEMBERED = 100_000  # offers; drafts coin new tags without end


class Policy:
    """Answers, for the ranking and the counts, what the rules make of each tag."""

    def __init__(self, rules: Rules, table: PostTable) -> None:
        self.rules, self.table = rules, table
        self._offers: dict[tuple[bool, str | None], Offers] = {}
        self._offensive_words: OffensiveWords | None = None
        self._rows_sampled = 0
        self._campaigns: dict[str, Campaign] = {}
        for tag, last_day in rules.campaigns.items():
            key, meant = tag_key(tag), self._meant(tag_key(tag))
            first_day, about = rules.campaign_starts.get(key), rules.campaign_about.get(key, ())
            self._campaigns[meant] = Campaign(meant, first_day, last_day, about)
        named = (*rules.aliases.values(), *rules.campaigns, *rules.spellings)
        self.spellings = {tag_key(spelling): spelling for spelling in named}
        self.approved_keys = set(map(self._meant, rules.approved))
        self._aliases: dict[str, list[str]] = {}
        for alias in rules.aliases:
            self._aliases.setdefault(self._meant(alias), []).append(alias)
        patterns = [key.replace("[", "[[]") for key in rules.blocked if re.search("[*?]", key)]
        self._patterns = re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")

    def offers(self, as_is: bool, platform: Platform | None) -> Offers:
        """For requests of one kind."""
        kind = as_is, platform.name if platform else None
        offers = self._offers.get(kind)
        if offers is None or len(offers.meant) > REMEMBERED:
            offers = self._offers[kind] = Offers(self, as_is, platform)
        return offers

    def note_change(self) -> None:
        """Call it once the table has changed, as a tag's number and spelling may have."""
        self._offers.clear()
        if len(self.table.alive) >= SAMPLED_AGAIN * self._rows_sampled:
            self._offensive_words = None

    def numbers(self, key: str) -> list[int]:
        """Of the known tags that mean the same as this one."""
        known, meant = self.table.vocabulary.numbers, self._meant(key)
        return [known[each] for each in (meant, *self._aliases.get(meant, ())) if each in known]

    def most_used(self, key: str) -> int | None:
        """The one of those that has the most to tell, if there is any."""
        return max(self.numbers(key), key=self.table.vocabulary.uses, default=None)

    def approved(self) -> list[int] | None:
        """The known tags that may be suggested, if the rules name them."""
        return sorted(n for key in self.approved_keys for n in self.numbers(key)) or None

    def starting_with(self, prefix: str) -> list[int]:
        """The known tags that may be shown with a key that starts so, the most used first."""
        vocabulary = self.table.vocabulary
        numbers = set(vocabulary.starting_with(prefix))
        numbers.update(
            n for key in self._aliases if key.startswith(prefix) for n in self.numbers(key)
        )
        if self.approved_keys:
            numbers = {n for n in numbers if self._meant(vocabulary.keys[n]) in self.approved_keys}
        return sorted(sorted(numbers), key=vocabulary.uses, reverse=True)

    def shown(self, key: str) -> str:
        """A known tag, or one that the rules name, as people see it."""
        meant, vocabulary = self._meant(key), self.table.vocabulary
        spelling = self.spellings.get(meant)
        return "#" + spelling if spelling else vocabulary.shown(vocabulary.numbers[meant])

    def authors(self, key: str) -> int:
        counted = [self.table.authors_of(tag) for tag in self.numbers(key)]
        return len(counted[0] if len(counted) == 1 else set().union(*counted))

    def author_of(self, draft: Post) -> int | None:
        return self.table.author_numbers.get(draft.author)

    def is_used_by(self, key: str, author: int | None) -> bool:
        return any(author in self.table.authors_of(tag) for tag in self.numbers(key))

    def campaigns(self, draft: Post) -> list[Campaign]:
        """Those that run on the draft's day."""
        return [each for each in self._campaigns.values() if each.runs_for(draft)]

    def reasons(self, draft: Post, key: str) -> list[str]:
        """Why the rules themselves offer a tag."""
        running = (each for each in self.campaigns(draft) if each.key == key)
        return [f"your campaign, until {each.last_day}" for each in running]

    def meant(self, keys: list[str]) -> list[str]:
        """With each alias replaced by the key of the tag that it means."""
        return list(map(self._meant, keys)) if self.rules.aliases else keys

    def barred(self, meant: list[str]) -> list[int]:
        """The places of the keys that are blocked, or not among the approved."""
        # A blocked alias only ever appears as the tag that it means, so it is that tag's block
        # which counts.
        blocked, approved = self.rules.blocked, self.approved_keys
        return [
            at
            for at, key in enumerate(meant if blocked or approved else ())
            if key in blocked
            or self._patterns.match(key)
            or (approved and key not in approved and key not in self._campaigns)
        ]

    def unfit(self, meant: list[str], shown: list[str]) -> list[int]:
        """The places of the tags that are offensive, and that the rules have not chosen."""
        offensive = [] if self.rules.allow_offensive else self.offensive_words.among(meant, shown)
        chosen = self.approved_keys, self.spellings
        return [at for at in offensive if not any(meant[at] in keys for keys in chosen)]

    @property
    def offensive_words(self) -> "OffensiveWords":
        """In English, and in the community's languages."""
        if self._offensive_words is None:
            from tagsmith.rules.offensive import OffensiveWords

            rows = range(len(self.table.alive))
            sample = map(self.table.text, rows[:: len(rows) // LANGUAGE_SAMPLE + 1])
            self._offensive_words, self._rows_sampled = OffensiveWords(sample), len(rows)
        return self._offensive_words

    def _meant(self, key: str) -> str:
        while key in self.rules.aliases:
            key = tag_key(self.rules.aliases[key])
        return key
