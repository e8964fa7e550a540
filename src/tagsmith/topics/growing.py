"""From a few seed tags to whole topics, through the tag space."""

import numpy as np

from tagsmith.errors import InputError
from tagsmith.text.keys import tag_key
from tagsmith.topics.space import TagSpace
from tagsmith.topics.topics import Topics

MOST_NEIGHBOURS = 25  # for each seed; fewer in a small space
LEAST_COSINE = 0.3
MARGIN = 0.1  # of cosine, over the nearest seed of any other topic


def grow(seeds: Topics, space: TagSpace) -> Topics:
    """Each seed brings its nearest tags, but for those nearly as near to another topic."""
    rows = {tag_key(tag): row for row, tag in enumerate(space.tags)}
    neighbours, cosines = min(MOST_NEIGHBOURS, len(rows) // 20 + 2), []
    for name, tags in seeds.items():
        if not (known := [rows[key] for key in map(tag_key, tags) if key in rows]):
            raise InputError(f"{name!r} can't grow: none of its tags is frequent in these posts")
        cosines.append(space.vectors[known] @ space.vectors.T)
    nearness = np.array([own.max(axis=0) for own in cosines])
    grown = {}
    for number, (name, tags) in enumerate(seeds.items()):
        bar = (np.delete(nearness, number, axis=0) + MARGIN).max(axis=0, initial=LEAST_COSINE)
        near = np.unique(np.argsort(-cosines[number], axis=1)[:, : neighbours + 1])
        clear = (space.tags[row] for row in near if nearness[number, row] > bar[row])
        grown[name] = [*tags, *(tag for tag in clear if not seeds.of_tag(tag))]
    return Topics(grown)
