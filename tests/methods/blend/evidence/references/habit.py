from collections import Counter
from statistics import mean

from tagsmith.methods.blend.evidence.habit import KEPT, WINDOW
from tagsmith.methods.blend.index.terms import TAG


def of_draft(case):
    if not (own := _own(case)):
        return {}
    window = own[:WINDOW]

    def is_first_use(post, tag):
        return post.clock == min(other.clock for other in case.posts_with((TAG, tag)))

    novelty = sum(mean(is_first_use(post, tag) for tag in post.tags) for post in window)
    return {
        "author_posts": len(own),
        "author_silence": case.now - own[0].clock,
        "tags_a_post": mean(len(post.tags) for post in window),
        "novelty": novelty / (len(window) + 1),
        "top_habit": max(Counter(t for p in window for t in p.tags).values()) / (len(window) + 1),
    }


def of_candidate(case, tag):
    window = _own(case)[:WINDOW]
    places = [at for at, post in enumerate(window) if tag.key in post.tags]
    return {
        "habit": len(places) / (len(window) + 1),
        "fresh_habit": sum((1 - KEPT) * KEPT**at for at in places),
        "own_idle": case.now - window[places[0]].clock if places else 0,
    }


def _own(case):
    """Newest first."""
    return [post for post in case.posts[::-1] if post.author and post.author == case.draft.author]
