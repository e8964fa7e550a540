"""Keeps the index and the linear model in step with the table, and gives them room to grow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagsmith.jit import kernel
from tagsmith.jit.simd import WIDTH
from tagsmith.lexicon import Lexicon
from tagsmith.lexicon.tables import NO_ENTRY
from tagsmith.methods.blend.index.encoding import (
    MOST_TERMS,
    STRANGER,
    Encoded,
    Encoder,
    keys_of,
    tags_in,
)
from tagsmith.methods.blend.index.gaps import close_gaps
from tagsmith.methods.blend.index.layout import Index, empty_index
from tagsmith.methods.blend.index.letters import SLOTS_A_TAG, add_letters, letter_table
from tagsmith.methods.blend.index.linear import (
    all_telling,
    descend,
    list_inputs,
    note_fit,
    reset_links,
    weight_of,
)
from tagsmith.methods.blend.index.links import INPUT, LEADERS, ROW, ROWS
from tagsmith.methods.blend.index.names import describe_names
from tagsmith.methods.blend.index.postings import (
    add_post,
    look_up,
    mark_tags_of_authors,
    recount,
    rehash,
    remove_posts,
    room_needed,
)
from tagsmith.methods.blend.index.profiles import find_profiles
from tagsmith.methods.blend.index.terms import TERM
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array, aligned_zeros, grown, runs
from tagsmith.support.threads import ahead
from tagsmith.text.scanner import scan

# What to do with a post: everything; only index it, as when loading; only train on it once more.
LEARN, INDEX, REVIEW = range(3)
FULLEST = 0.8  # of the hash table
MOST_GUESSED = 2_000_000  # terms. Their table is touched all over, so its spare room does cost.
ROWS_AT_ONCE = 2000
LINKS_A_POST = 2 * ROWS * MOST_TERMS  # the most by which one post can grow `links`
MOST_REVIEWED = 8  # of a term's newest posts, once its links are reset
PROFILE_GROWTH = 0.25  # authors' profiles are found again after this share of new posts
# The fields of `Index` with a row for each.
BY_TAG = ("tags", "names", "numbered", "learned", "tag_profiles", "tag_vectors")


class TermScratch(NamedTuple):
    """Room for one post's terms, as the linear model reads them."""

    slots: Array
    inputs: Array
    leaders: Array

    @classmethod
    def new(cls) -> "TermScratch":
        inputs = np.zeros(MOST_TERMS + 1, INPUT)  # each is written before it is known to count
        return cls(np.zeros(MOST_TERMS, np.uint32), inputs, aligned_zeros((ROWS,), LEADERS))


class Indexer:
    """With `uses_entries` off, the lexicon gives only the words' frequencies."""

    def __init__(self, table: PostTable, lexicon: Lexicon, uses_entries: bool = True) -> None:
        self.table, self.lexicon, self._uses_entries = table, lexicon, uses_entries
        self.encoder = Encoder(table, lexicon.tables, uses_entries)
        self.index, self.scratch = empty_index(), TermScratch.new()
        self.index.totals["own_author"] = STRANGER if table.own_author is None else table.own_author
        self.since_profiles = 0  # posts learned
        self._named_tags = self._named_letters = 0
        # Usual sizes for so many posts. Growing there step by step would copy everything often,
        # and room that is never touched costs nothing.
        self._make_room_for_terms(min(int(65 * len(table) ** 0.8), MOST_GUESSED))  # by Heaps' law
        self.index = self.index._replace(
            postings=grown(self.index.postings, 200 * len(table)),
            links=grown(self.index.links, 8 * len(table)),
        )

    def take(self, index: Index) -> None:
        """Go on from a packed index of the whole table."""
        totals = index.totals.copy()
        totals["own_author"] = self.index.totals["own_author"]
        self.index = index._replace(totals=totals)
        self._named_tags, self._named_letters = len(index.names), len(index.tag_grams)

    def learn(self, rows: Sequence[int], task: int = LEARN) -> None:
        """Do the task with these rows of the table."""
        self.make_room()
        starts = range(0, len(rows), ROWS_AT_ONCE)
        batches = (self.encoder.rows(rows[at : at + ROWS_AT_ONCE], task != REVIEW) for at in starts)
        for posts in ahead(batches) if len(starts) > 1 else batches:
            self.add(posts, task)
        if task == LEARN:
            self.note_learned(len(rows))

    def note_learned(self, posts: int) -> None:
        """Find the authors' profiles again, and tidy up, if that is due."""
        self.since_profiles += posts
        if self.since_profiles > PROFILE_GROWTH * self.index.totals["posts"].item():
            self.since_profiles = 0
            find_profiles(self.index)
            close_gaps(self.index)

    def make_room(self) -> None:
        """For the table's new rows, tags and authors."""
        self._name_new_tags()
        index, table = self.index, self.table
        rows, authors = len(table.alive), len(table.author_names)
        uses = len(table.tags) + WIDTH  # they are read a vector at a time
        if (
            len(index.posts) < rows
            or len(index.post_tags) < uses
            or len(index.author_profiles) < authors
        ):
            self.index = index._replace(
                posts=grown(index.posts, rows),
                inverse_lengths=grown(index.inverse_lengths, rows),
                days=grown(index.days, rows),
                post_tags=grown(index.post_tags, uses),
                author_profiles=grown(index.author_profiles, authors),
            )

    def add(self, posts: Encoded, task: int) -> None:
        """Do the task with posts whose rows there is room for."""
        start, stop = 0, len(posts.heads)
        while (start := add_posts(self.index, posts, start, stop, task, self.scratch)) < stop:
            self.grow()

    def grow(self) -> None:
        """For the post at which `add_posts` stopped."""
        totals = self.index.totals[0]
        self._make_room_for_terms(totals["terms"] + MOST_TERMS)
        self.index = self.index._replace(
            postings=grown(self.index.postings, totals["wanted_postings"]),
            links=grown(self.index.links, totals["links"] + LINKS_A_POST),
        )

    def forget(self, rows: Sequence[int]) -> None:
        """Take back the posts' counts, and learn again the terms that they had much say in."""
        oldest_first, alive = sorted(rows), np.frombuffer(self.table.alive, np.bool_)
        stale: set[int] = set()
        has_changed = np.zeros(len(self.index.tags), np.bool_)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            posts = self.encoder.rows(oldest_first[start : start + ROWS_AT_ONCE])
            slots = np.empty(len(posts.keys), np.uint32)
            stale.update(slots[: remove_posts(self.index, posts, alive, slots)].tolist())
            has_changed[posts.tags] = True
        del alive  # or the table could not grow
        mark_tags_of_authors(self.index, np.array(oldest_first, np.int64), has_changed)
        recount(self.index, np.flatnonzero(has_changed))
        self.index.totals["now"] = self.table.now
        self._relearn(np.array(sorted(stale), np.uint32))

    def _relearn(self, slots: Array) -> None:
        terms = self.index.terms[slots]
        room = self.index.totals["links"].item() + 2 * ROWS * len(slots)
        self.index = self.index._replace(links=grown(self.index.links, room))
        reset_links(self.index, slots, np.empty(ROWS, ROW))
        counts = np.minimum(terms["count"], MOST_REVIEWED)
        rows = np.unique(
            self.index.postings[runs(terms["start"] + terms["count"] - counts, counts)]
        )
        self.learn(rows.tolist(), REVIEW)

    def _make_room_for_terms(self, count: int) -> None:
        if count > FULLEST * len(self.index.terms):
            terms = np.zeros(1 << int(count / FULLEST).bit_length(), TERM)
            rehash(self.index.terms, terms)
            self.index = self.index._replace(terms=terms)

    def _name_new_tags(self) -> None:
        keys, first = self.table.vocabulary.keys, self._named_tags
        if first == len(keys):
            return
        tokens, bounds, letters = scan(keys[first:])
        offsets = np.concatenate([[0], tokens["last_letter"]])[bounds]
        start, end = self._named_letters, self._named_letters + int(offsets[-1])
        self.index = index = self.index._replace(
            **{name: grown(getattr(self.index, name), len(keys)) for name in BY_TAG},
            tag_grams=grown(self.index.tag_grams, end),
        )
        names = index.names[first : len(keys)]
        describe_names(letters, offsets, start, names, index.numbered[first:], index.tag_grams)
        entries = self.lexicon.numbers_of(names["letter_hash"])
        names["entry"] = entries if self._uses_entries else NO_ENTRY
        self._named_tags, self._named_letters = len(keys), end
        if SLOTS_A_TAG * len(keys) < len(index.by_letters):
            add_letters(index.names[: len(keys)], first, index.by_letters, index.tag_filter)
        else:
            table = letter_table(index.names[: len(keys)], index.tag_filter)
            self.index = index._replace(by_letters=table)


@kernel
def add_posts(
    index: Index, posts: Encoded, start: int, stop: int, task: int, scratch: TermScratch
) -> int:
    """Add posts until room runs out, and return where that was."""
    totals, inputs = index.totals[0], scratch.inputs
    for i in range(start, stop):
        slots = scratch.slots[: look_up(index, posts, i, scratch.slots)]
        totals.wanted_postings = totals.postings + room_needed(index, slots)
        if (
            totals.terms + MOST_TERMS > FULLEST * len(index.terms)
            or totals.wanted_postings > len(index.postings)
            or totals.links + LINKS_A_POST > len(index.links)
        ):
            return i
        post, tags = index.posts[posts.heads[i].row], tags_in(posts, i)
        if task == LEARN:
            post.weight = weight_of(index, posts.heads[i])
        if task != INDEX:
            rarities = posts.rarities[posts.key_bounds[i] :]
            count = list_inputs(index, slots, rarities, task == REVIEW, inputs)
            if task == LEARN:
                note_fit(index, inputs[:count], tags, all_telling(keys_of(posts, i), rarities))
            descend(index, inputs[:count], tags, post.weight, task == REVIEW, scratch.leaders)
        if task != REVIEW:
            add_post(index, posts, i, slots)
    return stop
