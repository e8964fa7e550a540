"""600 model-written posts of a made-up river town, to try tagsmith on. No figure rests on them."""

from pathlib import Path

POSTS = Path(__file__).with_name("posts.jsonl")
DRAFTS = (
    ("Polls close at 8pm. If you are in the queue, you still get a ballot!", None),
    ("The starter finally doubled overnight, first loaf is in the oven", "night_baker"),
    ("Slugs got every one of my seedlings again #Allotment", None),
)
