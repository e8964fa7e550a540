from hypothesis import given
from hypothesis import strategies as st

from tagsmith import Post
from tagsmith.posts.changes import TableChange
from tagsmith.posts.table import PostTable

posts = st.builds(
    Post,
    st.sampled_from(["heron #A", "heron #B", "loaf #A", "no tag"]),
    st.sampled_from([None, "ana", "bo"]),
    st.sampled_from([None, "2026-01-01", "2026-01-02"]),
    st.sampled_from([None, 1, 2, 3]),
)


@given(st.lists(st.lists(posts, max_size=6), max_size=6))
def test_neither_batches_nor_sorting_the_keys_change_what_is_held(batches):
    one_by_one, batched = PostTable(), PostTable()
    for batch in batches:
        for post in batch:
            TableChange(one_by_one).add([post])
        TableChange(batched).add(batch)
        batched.drop_lookup()  # so that its keys are sorted when next needed
    assert list(batched) == list(one_by_one)
    assert batched.fingerprints().tolist() == one_by_one.fingerprints().tolist()
