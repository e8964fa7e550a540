"""Topics from posts, in one call."""

from tagsmith.methods.protocol import Progress
from tagsmith.recommender import Posts
from tagsmith.topics.clusters import Clustering, cluster, flatten
from tagsmith.topics.space import TagSpace
from tagsmith.topics.topics import Topics


def find_topics(
    posts: Posts,
    *,
    clustering: Clustering = "hdbscan",
    language: str = "en",
    seed: int = 0,
    progress: Progress | None = None,
) -> Topics:
    """The clusters of the posts' frequent tags."""
    space = TagSpace.train(posts, language=language, seed=seed, progress=progress)
    return cluster(space, flatten(space, seed), clustering)
