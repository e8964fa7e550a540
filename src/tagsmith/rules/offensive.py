"""Whether a tag is profane or hateful, by the word lists of the glin-profanity package."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from importlib.metadata import distribution
from itertools import groupby
from operator import add, itemgetter
from pathlib import Path

import regex
import stopwordsiso

from tagsmith.text.keys import tag_key

# One language's curse is another's plain word, so a community gets English and its own list.
LISTS = {
    "ar": "arabic", "cs": "czech", "da": "danish", "de": "german", "en": "english",
    "eo": "esperanto", "es": "spanish", "fa": "persian", "fi": "finnish", "fr": "french",
    "hi": "hindi", "hu": "hungarian", "it": "italian", "ja": "japanese", "ko": "korean",
    "nl": "dutch", "no": "norwegian", "pl": "polish", "pt": "portuguese", "ru": "russian",
    "sv": "swedish", "th": "thai", "tr": "turkish", "zh": "chinese",
}  # fmt: skip
LEAST_SHARE = 0.2  # of the posts, for a language to be the community's
# Common insults, slurs and hate slogans that the English list lacks.
ALSO = "chink dickhead fag gook heilhitler hitlerwasright libtard siegheil wanker wetback whore"
# Inside a longer run of letters, a short word is mostly innocent, as in #classic and #therapist.
LONG, NEVER_INNOCENT = 7, r"fuck|^shit|shits?$|^bitch|bitch(es)?$|nigg(er|a(?!r))"
_NEVER_INNOCENT_STEMS = ["fuck", "shit", "bitch", "nigg"]
_FOLDER = Path(str(distribution("glin-profanity").locate_file("glin_profanity/data/dictionaries")))
_TAKES_PLURAL = re.compile(r"..[^s]$")
_WORD = regex.compile(r"\p{Lu}?[^\p{Lu}\d#_ -]+|\p{Lu}+(?!\p{Ll})|\d+")  # of SaveTheNHS_2026


class OffensiveWords:
    """Those of one community's languages."""

    def __init__(self, texts: Iterable[str]) -> None:
        """`texts` are a sample of the community's posts."""
        own = {"en", *_languages(texts)}
        self._words = {
            tag_key("".join(word.split()))
            for code, name in LISTS.items()
            for word in _listed(name)
            if code in own or _is_in_another_script(word)
        }
        self._words.update(ALSO.split())
        self._long = [word for word in self._words if len(word) >= LONG]
        plain = [word for word in self._words if word.isascii() and word.isalnum()]
        self._any_plain = re.compile(_any_of(plain + _NEVER_INNOCENT_STEMS))
        self._words.update([word + "s" for word in self._words if _TAKES_PLURAL.search(word)])

    def among(self, keys: list[str], spellings: list[str]) -> list[int]:
        """The places of the offensive tags. A plain key with no listed word in it is none."""
        search = self._any_plain.search
        return [
            at
            for at, key in enumerate(keys)
            if (search(key) or not (key.isascii() and key.isalnum())) and self.are_in(spellings[at])
        ]

    def are_in(self, spelling: str) -> bool:
        """Whether one tag is offensive. Its capitals tell its words apart."""
        # Giving up the GIL for so short a search would only make threads queue for it.
        lines = tag_key("\n".join(_WORD.findall(spelling, concurrent=False)))
        words = lines.split()
        whole = ["".join(words), *words, *map(add, words, words[1:])]
        return not self._words.isdisjoint(whole) or bool(self._inside.search(lines))

    @cached_property
    def _inside(self) -> re.Pattern[str]:
        return re.compile(f"{NEVER_INNOCENT}|{_any_of(self._long)}", re.MULTILINE)


def _any_of(words: list[str]) -> str:
    """A pattern that branches at each letter, so that a search tries few words at each place."""
    if len(words) == 1 or "" in words:
        return re.escape(min(words))
    branches = (
        re.escape(first) + _any_of([word[1:] for word in group])
        for first, group in groupby(sorted(words), itemgetter(0))
    )
    return f"(?:{'|'.join(branches)})"


def _listed(language: str) -> list[str]:
    """Read from its file: importing the package would add a tenth to the time of a command."""
    return json.loads((_FOLDER / f"{language}.json").read_bytes())["words"]


def _languages(texts: Iterable[str]) -> list[str]:
    """Each post counts for the language that it has the most stop words of."""
    stop_words = {code: stopwordsiso.stopwords(code) for code in sorted(LISTS, key="en".__ne__)}
    posts = Counter(
        max(stop_words, key=lambda code: len(words & stop_words[code]))
        for words in (set(re.findall(r"\w\w+", text.lower())) for text in texts)
    )
    return [code for code, count in posts.items() if count >= LEAST_SHARE * posts.total()]


def _is_in_another_script(word: str) -> bool:
    return len(word) > 1 and min(word) > "\u036f"
