"""What a platform reports: a post, new or edited, or that some posts are gone."""

from dataclasses import dataclass

from tagsmith.post import Post


@dataclass(frozen=True)
class Deletion:
    """Posts that were deleted, and accounts that were closed."""

    ids: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()


Event = Post | Deletion  # a post whose id is known is an edit
