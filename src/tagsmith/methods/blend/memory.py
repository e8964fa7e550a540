"""Keeps the index and the linear model in step with the table, and gives them room to grow."""

from collections.abc import Sequence

import numpy as np

from tagsmith.compiled import Array, ahead, grown, kernel, record, runs
from tagsmith.methods.blend.batch import MOST_TAGS, STRANGER, Batch, batch_of_rows
from tagsmith.methods.blend.index import (
    LINK,
    Index,
    add_post,
    empty_index,
    recount,
    rehash,
    remove_posts,
    room_needed,
)
from tagsmith.methods.blend.linear import MOST_LINKS, Gradient, descend, news_value
from tagsmith.methods.blend.terms import MOST_TERMS, TERM, list_terms, prefetch_terms, slot_of
from tagsmith.state import State, require
from tagsmith.table import PostTable
from tagsmith.text.scanner import scan

# What to do with a post: everything; only index it, as when loading; only train on it once more.
LEARN, INDEX, REVIEW = range(3)
FULLEST = 0.7  # of the hash table
ROWS_AT_ONCE = 2000
LINKS_A_POST = 3 * MOST_LINKS * MOST_TERMS  # the most by which one post can grow `links`
_CELL = record(value="f4", truth="f4")


class Memory:
    def __init__(self, table: PostTable) -> None:
        self.table = table
        self.index = empty_index()
        self.index.totals["own_author"] = STRANGER if table.own_author is None else table.own_author
        self._keys = np.zeros(MOST_TERMS, np.int64)
        self._gradient = Gradient(
            np.zeros(1, _CELL),
            np.zeros(LINKS_A_POST, np.uint32),
            np.zeros(LINKS_A_POST, np.float32),
        )
        self._spelled_tags = self._spelled_letters = 0
        # Usual sizes for so many posts. Growing there step by step would copy everything often.
        self._make_room_for_terms(8 * len(table))
        self.index = self.index._replace(
            postings=grown(self.index.postings, 300 * len(table)),
            links=grown(self.index.links, 100 * len(table)),
        )

    def learn(self, rows: Sequence[int], task: int = LEARN) -> None:
        self.make_room()
        starts = range(0, len(rows), ROWS_AT_ONCE)
        batches = (batch_of_rows(self.table, rows[at : at + ROWS_AT_ONCE]) for at in starts)
        for batch in ahead(batches) if len(starts) > 1 else batches:
            self.add(batch, 0, len(batch.heads), task)

    def make_room(self) -> None:
        """For the table's new rows and tags."""
        self._spell_new_tags()
        index, table = self.index, self.table
        rows = max(len(table.alive), len(table.author_names))  # workspaces count authors by it
        if len(index.posts) < rows or len(index.post_tags) < len(table.tags):
            self.index = index._replace(
                posts=grown(index.posts, rows),
                glances=grown(index.glances, rows),
                post_tags=grown(index.post_tags, len(table.tags)),
            )

    def add(self, batch: Batch, start: int, stop: int, task: int = LEARN) -> None:
        while True:
            start, postings = _add_posts(
                self.index, batch, start, stop, task, self._keys, self._gradient
            )
            if start == stop:
                return
            totals = self.index.totals[0]
            self._make_room_for_terms(totals["terms"] + MOST_TERMS + MOST_TAGS)
            self.index = self.index._replace(
                postings=grown(self.index.postings, totals["postings"] + postings),
                links=grown(self.index.links, totals["links"] + LINKS_A_POST),
            )

    def forget(self, rows: Sequence[int]) -> None:
        tags: set[int] = set()
        newest_first = sorted(rows, reverse=True)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            batch = batch_of_rows(self.table, newest_first[start : start + ROWS_AT_ONCE])
            remove_posts(self.index, batch, self._keys)
            tags.update(batch.tags.tolist())
        recount(self.index, np.array(sorted(tags), np.int32))
        self.index.totals["now"] = self.table.now

    def weights(self) -> State:
        """The linear model, less its links to dead tags. The rest derives from the table."""
        terms = self.index.terms[self.index.terms["links"] > 0]
        terms = terms[np.argsort(terms["key"])]
        counts = terms["links"].astype(np.int64)
        links = self.index.links[runs(terms["first_link"], counts)]
        living = self.index.tags["uses"][links["tag"]] > 0
        links, owners = links[living], np.repeat(np.arange(len(terms)), counts)[living]
        used = np.bincount(links["tag"]) > 0
        arrays = {
            "terms": terms["key"],
            "link_counts": np.bincount(owners, minlength=len(terms)).astype(np.int16),
            "link_tags": (used.cumsum(dtype=np.int32) - 1)[links["tag"]],
            "link_weights": links["weight"],
            "link_shares": links["share"],
        }
        return State(arrays, {"tags": [self.table.vocabulary.keys[t] for t in used.nonzero()[0]]})

    def restore_weights(self, state: State) -> None:
        keys, counts = state.arrays["terms"], state.arrays["link_counts"]
        known = self.table.vocabulary.numbers
        numbers = np.array([known.get(key, -1) for key in state.values["tags"]], np.int32)
        # Untouched room costs nothing, and spares the first `learn` a long copy under the lock.
        links = np.zeros(2 * len(state.arrays["link_tags"]) + 2 * LINKS_A_POST, LINK)
        saved = links[: len(state.arrays["link_tags"])]
        saved["tag"] = numbers[state.arrays["link_tags"]]
        saved["weight"], saved["share"] = state.arrays["link_weights"], state.arrays["link_shares"]
        in_range = ((counts >= 0) & (counts <= MOST_LINKS)).all()
        require(in_range and keys.shape == counts.shape and counts.sum() == len(saved), "weights")
        self.index = self.index._replace(links=links)
        _attach_links(self.index, keys.astype(np.int64), counts.astype(np.int64))

    def _make_room_for_terms(self, count: int) -> None:
        if count > FULLEST * len(self.index.terms):
            terms = np.zeros(1 << int(count / FULLEST).bit_length(), TERM)
            rehash(self.index.terms, terms)
            self.index = self.index._replace(terms=terms)

    def _spell_new_tags(self) -> None:
        keys, first = self.table.vocabulary.keys, self._spelled_tags
        if first == len(keys):
            return
        tokens, bounds, letters = scan(keys[first:])
        offsets = np.concatenate([[0], tokens["last_letter"]])[bounds]
        start, end = self._spelled_letters, self._spelled_letters + int(offsets[-1])
        tags, tag_letters = grown(self.index.tags, len(keys)), grown(self.index.tag_letters, end)
        tag_letters[start:end] = letters[: end - start]
        tags["first_letter"][first : len(keys)] = start + offsets[:-1]
        tags["last_letter"][first : len(keys)] = start + offsets[1:]
        self.index = self.index._replace(tags=tags, tag_letters=tag_letters)
        self._gradient = self._gradient._replace(by_tag=grown(self._gradient.by_tag, len(keys)))
        self._spelled_tags, self._spelled_letters = len(keys), end


@kernel
def _add_posts(
    index: Index,
    batch: Batch,
    start: int,
    stop: int,
    task: int,
    all_keys: Array,
    gradient: Gradient,
) -> tuple[int, int]:
    """Add posts until room runs out. Return where that was, and the postings needed there."""
    totals = index.totals[0]
    for i in range(start, stop):
        keys = all_keys[: list_terms(batch, i, False, all_keys)]
        prefetch_terms(index.terms, keys)
        # A new tag also joins a list of tags, which is shorter than the vocabulary.
        postings = room_needed(index, keys) + 4 * (len(index.tags) + MOST_TAGS)
        if (
            totals.terms + MOST_TERMS + MOST_TAGS > FULLEST * len(index.terms)
            or totals.postings + postings > len(index.postings)
            or totals.links + LINKS_A_POST > len(index.links)
        ):
            return i, postings
        post = index.posts[batch.heads[i].row]
        tags = batch.tags[batch.tag_bounds[i] : batch.tag_bounds[i + 1]]
        if task == LEARN:
            post.news = news_value(index, batch.heads[i], tags)
        if task != INDEX:
            descend(index, keys, tags, post.news, task == REVIEW, gradient)
        if task != REVIEW:
            add_post(index, batch, i, keys)
    return stop, 0


@kernel
def _attach_links(index: Index, keys: Array, counts: Array) -> None:
    """Give each term its run of `index.links`, leaving out the terms and tags that are gone."""
    start = 0
    for i in range(len(keys)):
        term = index.terms[slot_of(index.terms, keys[i])]
        if term.count:
            term.first_link, term.links, term.link_room = start, 0, counts[i]
            for link in index.links[start : start + counts[i]]:
                if link.tag >= 0:
                    index.links[start + term.links] = link
                    term.links += 1
        start += counts[i]
    index.totals[0].links = start
