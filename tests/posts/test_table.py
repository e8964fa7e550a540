from unittest.mock import patch

from communities import hour
from hypothesis import given
from hypothesis import strategies as st

from tagsmith import Post
from tagsmith.posts import lookup, timeline
from tagsmith.posts.changes import TableChange
from tagsmith.posts.identity import author_key
from tagsmith.posts.saved import copy_of
from tagsmith.posts.table import PostTable

authors = st.sampled_from([None, "ana", "@Ana", "bo", "cy"])
times = st.none() | st.integers(0, 9).map(hour)
batches = st.lists(st.tuples(st.sampled_from(["tea", "Tea", "TeaPot"]), authors, times), max_size=7)


@given(steps=st.lists(st.tuples(batches, st.sampled_from(["ana", "bo", "di"])), max_size=6))
@patch.object(lookup, "FEW_ROWS", 3)
@patch.object(timeline, "BLOCK", 2)
def test_what_spares_forgetting_a_scan_agrees_with_one(steps):
    table = PostTable()
    for batch, name in steps:
        texts = (f"{len(table.alive) + n} #{tag}" for n, (tag, *_) in enumerate(batch))
        TableChange(table).add([Post(t, *b[1:]) for t, b in zip(texts, batch, strict=True)])
        key = author_key(name)
        theirs = [row for row in table.living_rows() if author_key(table.author(row)) == key]
        assert sorted(table.rows_by([key])) == theirs
        table.remove(theirs)
        if len(table):
            assert table.now == max(table.clock[row] for row in table.living_rows())


def test_a_tag_forgets_its_spellings_with_their_posts():
    def shown(table):
        return {table.vocabulary.shown(tag) for tag in table.vocabulary.numbers.values()}

    table = PostTable()
    TableChange(table).add([Post("a #teapot"), Post("b #Loaf"), Post("c #TeaPot")])
    table = copy_of(table, table.oldest_first())
    assert shown(table) == {"#TeaPot", "#Loaf"}
    table.remove([1, 2])
    assert shown(table) == {"#teapot"}
    TableChange(table).add([Post("d #Loaf"), Post("e #TeaPot")])
    assert shown(table) == {"#TeaPot", "#Loaf"}
    assert list(table.tags) == [0, 1, 0, 2, 0]
