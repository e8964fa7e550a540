"""Makes the parts of a file of format 3 into today's."""

import numpy as np

from tagsmith.post import in_chunks
from tagsmith.posts.identity import NO_ID, Batch, digest, released_identity
from tagsmith.posts.saved import table_from
from tagsmith.posts.table import LISTS_TAGS
from tagsmith.support.state import State

_RENAMED = {"foreseen": "predicted", "traffic": "lane_loads", "flood_news": "flood_weights"}


def upgrade(parts: dict[str, State]) -> None:
    """In place."""
    _key_posts(parts["posts"])
    model = parts["model"].values
    model["forgotten"] = 0
    if model["method"] in ("blend", "blend-deep"):
        arrays = parts["method"].arrays
        parts["method"].arrays = {_RENAMED.get(name, name): a for name, a in arrays.items()}
    served = model.pop("notes").get("served")
    model["bookmark"] = served and {
        "lineage": served["lineage"],
        "trained_on": served["trained_on"],
        "positions": served["positions"],
        "is_stale": True,
        "pending": served.get("edits", []),
    }


def _key_posts(posts: State) -> None:
    """It had one hash a post: of its id or, with none, of its content."""
    arrays = posts.arrays
    identities = arrays.pop("identities").copy()
    authors = np.array([digest(name) for name in (*posts.values["authors"], "")], np.int64)
    arrays["fingerprints"] = identities ^ authors[arrays["authors"]]
    arrays["flags"] = np.full(len(identities), LISTS_TAGS, np.uint8)
    arrays["ids"], arrays["contents"] = identities, np.zeros_like(identities)
    chunks = in_chunks(table_from(posts), 1000)
    for row, key in enumerate(key for chunk in chunks for key in Batch.of(chunk).keyed()):
        arrays["contents"][row] = key.content
        if released_identity(key.post, key.post.given_tags or ()) == identities[row]:
            identities[row] = NO_ID
