"""From posts to the sentences that Word2Vec reads (section 4.1, `preprocess_data`)."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, groupby

import simplemma
import Stemmer
import stopwordsiso
from gensim.models.phrases import Phrases

from tagsmith.errors import InputError
from tagsmith.post import Post, in_chunks
from tagsmith.text.keys import tag_key
from tagsmith.text.scanner import HASHTAG, WORD, scan

Sentence = list[str]  # words, and tags as "#key"


class Preprocessor:
    """Links and mentions go, words are normalised, and hashtags stay whole."""

    def __init__(self, language: str, bigrams: Iterable[str] = ()) -> None:
        if not stopwordsiso.has_lang(language):
            raise InputError(f"there are no stop words for language={language!r}; try en, de or es")
        self.bigrams = set(bigrams)
        self._language, self._stop_words = language, stopwordsiso.stopwords(language)
        self._stemmer = None
        with suppress(KeyError):  # not every language has one
            self._stemmer = Stemmer.Stemmer(language)
        self._normalised = lru_cache(500_000)(self._normalise)

    def fit(self, posts: Iterable[Post]) -> list[Sentence]:
        """Find the corpus's bigrams, as in san_francisco, and return its sentences."""
        sentences = self._unjoined(posts)
        runs = (list(run) for s in sentences for is_tag, run in groupby(s, _is_tag) if not is_tag)
        self.bigrams = set(Phrases(runs).export_phrases())
        return list(map(self._joined, sentences))

    def sentences(self, posts: Iterable[Post]) -> list[Sentence]:
        return list(map(self._joined, self._unjoined(posts)))

    def _unjoined(self, posts: Iterable[Post]) -> list[Sentence]:
        return list(chain.from_iterable(map(self._of_chunk, in_chunks(posts, 2000))))

    def _of_chunk(self, posts: Sequence[Post]) -> Iterable[Sentence]:
        tokens, bounds, _ = scan([post.text for post in posts])
        spans = tokens[["kind", "start", "end"]].tolist()
        for post, first, last in zip(posts, bounds, bounds[1:], strict=False):
            unplaced, sentence = dict.fromkeys(post.tags), []
            for kind, start, end in spans[first:last]:
                if kind == WORD and (word := self._normalised(post.text[start:end])):
                    sentence.append(word)
                elif kind == HASHTAG and (key := tag_key(post.text[start:end])) in unplaced:
                    sentence.append("#" + key)
                    del unplaced[key]
            yield sentence + ["#" + key for key in unplaced]

    def _normalise(self, word: str) -> str:
        """Its stem, or "" for a stop word. Accents go last, as the dictionaries need them."""
        word = lemma = unicodedata.normalize("NFKC", word).lower()
        with suppress(ValueError):  # nor has every language a dictionary
            lemma = simplemma.lemmatize(word, lang=self._language).lower()
        if word in self._stop_words or lemma in self._stop_words:
            return ""
        stem = self._stemmer.stemWord(lemma) if self._stemmer else lemma
        return "".join(
            c for c in unicodedata.normalize("NFD", stem) if not "\u0300" <= c <= "\u036f"
        )

    def _joined(self, sentence: Sentence) -> Sentence:
        joined: Sentence = []
        for word in sentence:
            if joined and f"{joined[-1]}_{word}" in self.bigrams:
                word = f"{joined.pop()}_{word}"
            joined.append(word)
        return joined


def _is_tag(word: str) -> bool:
    return word.startswith("#")
