import math
from collections import Counter
from functools import cache

from tagsmith.methods.blend.evidence.limits import LONGEST_WINDOW, NEIGHBOURS
from tagsmith.methods.blend.evidence.neighbours import COMMON, WINDOW
from tagsmith.methods.blend.index import terms


def of_draft(case):
    substance, near = _neighbours(case)
    votes = Counter()
    for post, _, vote in near:
        votes.update(dict.fromkeys(post.tags, vote))
    return {
        "substance": substance,
        "nearest": max((similarity for _, similarity, _ in near), default=0),
        "top_neighbours": max(votes.values(), default=0),
    }


def of_candidate(case, tag):
    near = [one for one in _neighbours(case)[1] if tag.key in one[0].tags]
    author = case.draft.author
    return {
        "by_neighbours": sum(vote for _, _, vote in near),
        "by_fresh_neighbours": sum(vote * case.freshness(post) for post, _, vote in near),
        "by_own_neighbours": sum(
            vote for post, _, vote in near if author and post.author == author
        ),
        "nearest_neighbour": max((similarity for _, similarity, _ in near), default=0),
    }


@cache
def _neighbours(case):
    """The draft's substance, and each neighbour with its similarity and its vote."""
    substance, shared = 0, Counter()
    for term in filter(case.count, case.draft.terms):
        if size := _window_size(case, term):
            weight = case.rarity(term)
            substance += weight
            shared.update(dict.fromkeys(case.posts_with(term)[-size:], weight))
    for post in shared:
        words = sum(terms.is_of(terms.PROSE, kind) for kind, _ in post.terms)
        shared[post] *= 2 * math.sqrt(post.share / (words + 4) / (substance + 1))
    near = {
        post: value * (1 if post.author == case.draft.author else math.sqrt(post.weight))
        for post, value in shared.most_common(NEIGHBOURS)
    }
    total = 0.001 + sum(value**2 for value in near.values())
    return substance, [(post, value, post.share * value**2 / total) for post, value in near.items()]


def _window_size(case, term):
    if term[0] in (terms.WORD, terms.PAIR, terms.NAME, terms.CONCEPT):
        return WINDOW * (case.count(term) <= LONGEST_WINDOW or case.rarity(term) >= COMMON)
    return {
        terms.STEM: WINDOW * (case.count(term) <= WINDOW),
        terms.TAG: LONGEST_WINDOW,
    }.get(term[0])
