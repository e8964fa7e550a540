import random

import pytest
from communities import FILLER, TOPICS, hour

from tagsmith import Post
from tagsmith.topics import TopicMap, Topics


@pytest.fixture(scope="session")
def families():
    """Six tags for each subject of the made-up community."""
    return {name: [f"#{name}{letter}" for letter in "ABCDEF"] for name in TOPICS}


@pytest.fixture(scope="session")
def posts(families):
    """A post an hour by one of 100 authors, and then one account with a tag of its own."""
    rng, posts = random.Random(0), []
    for i in range(600):
        name = rng.choice(list(TOPICS))
        words = rng.sample(TOPICS[name].split(), 4) + rng.sample(FILLER.split(), 2)
        text = " ".join(words + rng.sample(families[name], 2))
        posts.append(Post(text, f"user{i % 100}", hour(i)))
    return posts + [Post(f"buy now {i} #Pills", "spammer", hour(i)) for i in range(60)]


@pytest.fixture(scope="session")
def topic_map(posts):
    return TopicMap.train(posts, by="side", groups=[i % 2 for i in range(len(posts))])


@pytest.fixture
def camps():
    return Topics({"Home": "#Sourdough #CleanEnergy", "Outdoors": "#Birding"})
