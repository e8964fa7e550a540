import numpy as np
import pytest
from communities import community, hour
from hypothesis import given
from hypothesis import strategies as st

from tagsmith import Post
from tagsmith.methods.blend.method import Blend
from tagsmith.methods.blend.training.everyday import everyday_drafts
from tagsmith.methods.blend.training.examples import GRAVE_COST, STRAY_COST, drafts_of
from tagsmith.methods.blend.training.replay import Plan, plan_examples
from tagsmith.methods.protocol import quiet
from tagsmith.posts.changes import table_of


def examples(table, plan, seed=0):
    return Blend(table, Blend.Settings()).examples(plan, np.random.default_rng(seed), quiet)


def example(posts, row, moment, seed):
    return examples(table_of(posts)[0], Plan(np.array([row]), np.array([moment]), 0), seed)


def signals(found):
    return np.concatenate([found.of_draft.ravel(), found.of_candidate.ravel()])


def retagged(post):
    return Post(post.text.split("#")[0] + "#Leak", post.author, post.created_at, post.id)


@pytest.mark.parametrize("seed", range(1, 7))  # 0 draws gibberish
@pytest.mark.parametrize("moment", [100, 80])
def test_an_examples_signals_see_neither_its_post_nor_a_later_one(moment, seed):
    posts = community(200)
    original = example(posts, 100, moment, seed)

    unseen_changed = example(
        posts[:moment] + list(map(retagged, posts[moment:])), 100, moment, seed
    )
    assert np.array_equal(signals(unseen_changed), signals(original))
    assert original.targets.any()
    assert not unseen_changed.targets.any()
    other_future = posts[:101] + community(200, seed=1)[101:]
    assert np.array_equal(signals(example(other_future, 100, moment, seed)), signals(original))

    posts[moment - 1] = retagged(posts[moment - 1])  # the last one seen does make a difference
    assert not np.array_equal(signals(example(posts, 100, moment, seed)), signals(original))


@pytest.mark.parametrize("posts", [0, 1, 2, 50, 100_000])
def test_every_example_is_set_before_its_post_is_learned(posts):
    plan = plan_examples(posts, 5000, np.random.default_rng(0))
    assert (len(plan.rows) > 0) == (posts > 1)
    assert (plan.moments <= plan.rows).all()
    assert (plan.rows < posts).all()


WORDS = st.sampled_from(["tea", "pot", "#tea", "#TeaPot", "@ana", "東京", "#東京", "a.org", ","])
POSTS = st.builds(
    Post,
    text=st.lists(WORDS, max_size=6).map(" ".join),
    author=st.sampled_from([None, "ana", "bo"]),
    created_at=st.none() | st.integers(-9000, 9000).map(hour),
)


@given(st.lists(POSTS, max_size=12))
def test_signals_are_never_undefined(posts):
    table = table_of(posts)[0]
    found = examples(table, plan_examples(len(table), 30, np.random.default_rng(0)))
    assert (np.abs(signals(found).astype(int)) < 2**15 - 1).all()  # NaN would land on either end


def test_examples_vary_as_drafts_do():
    table, others = table_of(community(500))[0], everyday_drafts()
    made = drafts_of(table, list(range(500)), np.zeros(4, int), others, np.random.default_rng(0))
    texts = {other.text for other in others}
    off_topic = [draft for draft in made.posts if draft.text in texts]
    assert 100 < len(off_topic) < 200 and any(draft.author for draft in off_topic)
    assert 10 < sum(len(draft.text.split()) < 3 for draft in made.posts) < 40
    assert {cost for d, cost in zip(made.posts, made.costs, strict=True) if d in off_topic} == {
        STRAY_COST,
        GRAVE_COST,
    }


def test_examples_are_the_same_when_the_index_must_grow_on_the_way():
    table = table_of(community(300))[0]
    plan = plan_examples(len(table), 200, np.random.default_rng(0))
    cramped = Blend(table, Blend.Settings())
    indexer = cramped._indexer
    indexer.index = indexer.index._replace(postings=indexer.index.postings[:16].copy())
    found = cramped.examples(plan, np.random.default_rng(0), quiet)
    assert len(indexer.index.postings) > 16 * 2**4
    assert np.array_equal(signals(found), signals(examples(table, plan)))
