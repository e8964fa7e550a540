from tagsmith.posts.constants import SECONDS_A_DAY


def of_candidate(case, tag):
    if tag.is_new:
        return {"is_new": 1}
    clocks, named = [post.clock for post in tag.posts], {p.author for p in tag.posts} - {None}
    authors = len(named) + sum(post.author is None for post in tag.posts)
    before = case.posts[: case.posts.index(tag.posts[0])]
    began = {post.author: post.clock for post in reversed(before)}
    return {
        "uses": len(tag.posts),
        "own_uses": sum(bool(p.author) and p.author == case.draft.author for p in tag.posts),
        "uses_by_mine": sum(post.author == case.mine for post in tag.posts),
        "authors": authors,
        "earlier_authors": sum(clocks[0] - began[a] > SECONDS_A_DAY for a in named & began.keys()),
        "is_founding": min(clocks) - case.posts[0].clock <= SECONDS_A_DAY,
        "tags_beside": sum(len(post.tags) for post in tag.posts) / len(tag.posts),
        "flooding": sum(1 - post.weight for post in tag.posts) / authors,
        "age": case.now - min(clocks),
        "idle": case.now - max(clocks),
        "lifespan": max(clocks) - min(clocks),
    }
