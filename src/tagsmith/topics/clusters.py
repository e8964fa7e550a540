"""From the tag space to a plane, and from the plane's dense places to topics (section 5.1.1)."""

from typing import Literal, get_args

import numpy as np

from tagsmith.compiled import Array
from tagsmith.errors import InputError
from tagsmith.topics.space import TagSpace
from tagsmith.topics.topics import Topics

Clustering = Literal["hdbscan", "optics"]
NAMING_TAGS = 5


def flatten(space: TagSpace, seed: int = 0) -> Array:
    """Each tag's place on a plane, by t-SNE from a PCA start."""
    from openTSNE import TSNE

    count = len(space.tags)
    tsne = TSNE(
        perplexity=min(30, (count - 1) / 3),
        initialization="pca",
        neighbors="exact",
        negative_gradient_method="bh",
        random_state=seed,
    )
    return np.array(tsne.fit(space.vectors))


def cluster(space: TagSpace, places: Array, clustering: Clustering = "hdbscan") -> Topics:
    """The most used topic comes first. Each is named by its most used tags."""
    from sklearn.cluster import HDBSCAN, OPTICS

    if clustering not in get_args(Clustering):
        raise InputError(f"clustering must be hdbscan or optics, not {clustering!r}")
    least = int(np.clip(np.sqrt(len(places)) / 2, 3, 25))
    if clustering == "hdbscan":
        numbers = HDBSCAN(least, min_samples=max(2, least // 2), copy=True).fit_predict(places)
    else:
        numbers = OPTICS(min_samples=least).fit_predict(places)
    members = [np.flatnonzero(numbers == number) for number in range(numbers.max() + 1)]
    members.sort(key=lambda rows: -space.uses[rows].sum())
    groups = [[space.tags[row] for row in rows] for rows in members]
    return Topics({" ".join(tags[:NAMING_TAGS]): tags for tags in groups})
