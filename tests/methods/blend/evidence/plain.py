"""What a reference reads: a draft and a list of posts, as plain Python values."""

import math
from functools import cache, cached_property
from itertools import pairwise
from types import SimpleNamespace

from tagsmith import Post
from tagsmith.lexicon import load_lexicon
from tagsmith.lexicon.tables import NO_ENTRY
from tagsmith.lexicon.vectors import LENGTH
from tagsmith.methods.blend.evidence import windows
from tagsmith.methods.blend.evidence.limits import LONGEST_PHRASE
from tagsmith.methods.blend.evidence.phrases import MOST_SPELLED_WORDS
from tagsmith.methods.blend.evidence.source import COMMUNITY, LEXICON, NONE, SERIES
from tagsmith.methods.blend.index import encoding, terms
from tagsmith.methods.blend.index.links import LANES, tag_in
from tagsmith.posts.constants import SECONDS_A_DAY, USUAL_TAGS
from tagsmith.posts.table import PostTable
from tagsmith.text import scanner
from tagsmith.text.hashing import letter_hashes


class Text:
    """A post or a draft. Its tokens, matches and vector are as the encoder found them.

    A post that has been learned also has a `clock`, in seconds, and a `weight`.
    """

    def __init__(self, post, is_draft=False):
        self.author, self.tags, self.created_at = post.author, post.tags, post.created_at
        self.time = post.created_at and post.created_at.timestamp()
        self.day = self.time and int(self.time // SECONDS_A_DAY)  # since 1970
        self.share = min(USUAL_TAGS / max(len(self.tags), 1), 1)  # what it says for each tag
        self.tokens, self.reading, self.matches, self.vector = _read(post.text)
        self.terms = dict.fromkeys(self._terms(is_draft))  # each a kind and a value, in order

    def _terms(self, is_draft):
        words = [token for token in self.tokens if token.kind == scanner.WORD]
        for before, word in pairwise([None, *words]):
            word.pair = before and (terms.PAIR, (before.stem, word.stem))
        for token in self.tokens:
            is_word = token.kind == scanner.WORD
            if is_word or token.kind == scanner.EMOJI:
                yield terms.WORD, token.letters
            if is_word and len(token.letters) >= encoding.STEM_LETTERS:
                yield terms.STEM, token.stem
            if is_word and token.pair:
                yield token.pair
            if token.kind == scanner.TAG_WORD or (is_word and is_draft):
                yield terms.TAG_WORD, token.letters
            if token.kind in (scanner.MENTION, scanner.LINK):
                yield terms.NAME, token.letters
        for match in self.matches[: encoding.CONCEPTS]:
            if match.score >= encoding.LEAST_CONCEPT:
                yield terms.CONCEPT, match.entry.letter_hash
                yield terms.SUBJECT, match.entry.subject
        kinds = [token.kind for token in self.tokens]
        is_reply = scanner.MENTION in kinds[: [*kinds, scanner.WORD].index(scanner.WORD)]
        length, links = len(words) // encoding.FORM_WORDS, kinds.count(scanner.LINK)
        yield terms.FORM, (is_reply, scanner.EMOJI in kinds, min(links, 2), min(length, 3))
        yield from ((terms.TAG, tag) for tag in self.tags)
        if self.time:
            yield terms.WEEKDAY, self.day % 7
        yield terms.EVERYONE, None


class Tag:
    """A candidate. Only one of the community's has a `key` and `posts`."""

    def __init__(self, case, found, keys):
        self.is_new, self.is_from_lexicon = found.origin != COMMUNITY, found.origin == LEXICON
        self.key = None if self.is_new else keys[found.tag]
        self.posts = case.posts_with((terms.TAG, self.key))
        # Whether a new tag is coined, and from which tokens, is the shortlist's choice.
        is_coined = self.is_new and found.phrase != NONE
        self.coined_from = range(found.first, found.last + 1) if is_coined else None
        self.follows = letters_of(keys[found.tag]) if found.origin == SERIES else None
        if self.is_from_lexicon:
            self.letters = letters_of(load_lexicon().spellings[found.entry])
        elif self.follows:
            stem = self.follows.rstrip("0123456789")
            self.letters = stem + str(found.number).zfill(len(self.follows) - len(stem))
        elif self.is_new:
            self.letters = "".join(case.draft.tokens[at].letters for at in self.coined_from)
        else:
            self.letters = letters_of(self.key)
        if self.is_new:
            self.entry = _entry(found.entry)
        else:  # several languages may list its letters
            listed = _listed(self.key)
            matched = (match.entry for match in case.draft.matches)
            alike = (one for one in matched if listed and one.letter_hash == listed.letter_hash)
            self.entry = next(alike, listed)


class Case:
    """One draft, its `candidates`, and the `posts` that a model holds, in the order learned.

    What no list of posts can tell is read from the model: each post's `weight`, the authors'
    profiles, and the linear model's links and averages.
    """

    def __init__(self, draft, posts, mine, indexer):
        self.draft, self.posts, self.mine = Text(draft, is_draft=True), posts, mine
        self.now = max((post.clock for post in posts), default=0)
        self.authors = {post.author for post in posts} - {None}
        self.tags = {tag for post in posts for tag in post.tags}
        self.posts_with = cache(lambda term: [post for post in posts if term in post.terms])
        self._indexer, self._encoded = indexer, indexer.encoder.drafts([draft])

    def count(self, term):
        """Of the posts that have it."""
        return len(self.posts_with(term))

    def rarity(self, term):
        return 1 - math.log(self.count(term) + 0.5) / math.log(len(self.posts) + 2)

    def window(self, posts, size):
        """The newest, newest first, with only a few by any one other author."""
        size, kept = min(size, len(posts)), []
        turns = max(windows.TURNS, size // max(len(self.authors), 1))
        for post in posts[::-1][: windows.REACH * size]:
            is_free = post.author in (None, self.draft.author, self.mine)
            if is_free or sum(other.author == post.author for other in kept) < turns:
                kept.append(post)
        return kept[:size]

    def share(self, post):
        """What a post in a window says for each of its tags."""
        return post.share * (1 if post.author == self.draft.author else post.weight)

    def freshness(self, post):
        return windows.FRESH / (windows.FRESH + self.now - post.clock)

    @cached_property
    def runs(self):
        """The places of the draft's consecutive words within a clause, by what they spell."""
        tokens, runs = self.draft.tokens, {}
        for first, token in enumerate(tokens):
            letters, most = "", LONGEST_PHRASE if token.script else MOST_SPELLED_WORDS
            for at, word in enumerate(tokens[first : first + most], first):
                if word.kind != scanner.WORD or (at > first and word.bond == scanner.APART):
                    break
                letters += word.letters
                runs.setdefault(letters, []).append(range(first, at + 1))
        return runs

    def general_rarity(self, term):
        """Of one of the draft's terms, in the language at large."""
        return float(self._encoded.rarities[self._place(term)])

    def links(self, term):
        """Of one of the draft's terms, by tag: each has a `lane`, a `weight` and a `share`."""
        index = self._indexer.index
        own = index.terms[(index.terms["key"] == self._encoded.keys[self._place(term)]).argmax()]
        rows = index.links[own["first_row"] :][: own["rows"]]
        cells = zip(*(rows[f].ravel().tolist() for f in ("codes", "weights", "roots")), strict=True)
        return {
            self._indexer.table.vocabulary.keys[tag_in(code)]: SimpleNamespace(
                lane=code % LANES, weight=weight, share=root**2
            )
            for code, weight, root in cells
            if code
        }

    def averages(self, tag):
        """The linear model's, over a tag's latest posts."""
        return fields(self._indexer.index.learned[self._indexer.table.vocabulary.numbers[tag.key]])

    @cached_property
    def totals(self):
        """For the linear model's averages over all posts."""
        return fields(self._indexer.index.totals[0])

    def profile(self, author):
        number = self._indexer.table.author_numbers.get(author)
        return self._indexer.index.author_profiles[number].tolist()

    def _place(self, term):
        """The encoder lists a kind's terms in the same order, but by their hashes."""
        keys = self._encoded.keys[: self._encoded.key_bounds[1]].tolist()
        places = [at for at, key in enumerate(keys) if key & terms.KIND_MASK == term[0]]
        return places[[other for other in self.draft.terms if other[0] == term[0]].index(term)]


def fields(record):
    """A NumPy record's, as attributes."""
    return SimpleNamespace(**dict(zip(record.dtype.names, record.item(), strict=True)))


@cache
def letters_of(text):
    return "".join(token.letters for token in _read(text)[0])


@cache
def _read(text):
    encoded = _encoder().drafts([Post(text)])
    tokens = [
        SimpleNamespace(**vars(fields(token)), zipf=word.zipf, rarity=word.rarity)
        for token, word in zip(encoded.tokens, map(fields, encoded.words), strict=True)
    ]
    for token in tokens:
        token.letters = "".join(map(chr, encoded.letters[token.first_letter : token.last_letter]))
        token.stem = token.letters[: encoding.STEM_LETTERS]
    reading = fields(encoded.readings[0])
    matches = [fields(match) for match in encoded.matches[0, : reading.matches]]
    for match in matches:
        match.entry = _entry(match.entry)
    return tokens, reading, matches, encoded.vectors[0] / LENGTH


@cache
def _encoder():
    return encoding.Encoder(PostTable(), load_lexicon().tables, concepts=True)


@cache
def _listed(key):
    return _entry(load_lexicon().numbers_of(letter_hashes([key])[0]).item())


@cache
def _entry(number):
    if number == NO_ENTRY:
        return None
    entry = fields(load_lexicon().tables.entries[number])
    entry.vector = (entry.vector / LENGTH).tolist()
    return entry
