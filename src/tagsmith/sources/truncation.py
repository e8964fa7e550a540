"""A tag that was cut off with the end of its post, as in `#Climat…`, is no tag."""

import re

from tagsmith.post import Post, spellings_of
from tagsmith.text.keys import tag_key

# X puts a link to the whole post after the cut, and some scrapers one more.
_CUT_TAG = re.compile(r"[#＃]([^\s#＃…]+)…(\s*(https?://|pic\.twitter\.com/)[^\s…]*…?){0,2}\s*\Z")


def drop_cut_tags(posts: list[Post]) -> None:
    found = ((post, _CUT_TAG.search(post.text)) for post in posts if "…" in post.text)
    cuts = [(post, cut) for post, cut in found if cut]
    if not cuts:
        return
    before = spellings_of([Post(post.text[: cut.start()]) for post, cut in cuts])
    listed = spellings_of([post for post, _ in cuts])
    for (post, cut), whole, tags in zip(cuts, before, listed, strict=True):
        stump = {tag_key(cut[1])} - set(map(tag_key, whole))
        kept = tuple(tag for tag in tags if tag_key(tag) not in stump)
        if len(kept) < len(tags):
            post.given_tags = kept
