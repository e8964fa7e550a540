from collections import Counter
from functools import cache

from tagsmith.methods.blend.evidence.limits import LONGEST_WINDOW
from tagsmith.methods.blend.evidence.votes import FUNCTION_WORD, RARE, TAG_WORD_WINDOW
from tagsmith.methods.blend.index import terms

# By kind of term: the signals for the sum of its votes, and for its highest share.
SIGNALS = dict.fromkeys([terms.WORD, terms.STEM, terms.NAME], ("by_words", "best_word")) | {
    terms.PAIR: ("by_pairs", "best_pair"),
    terms.TAG_WORD: ("by_tag_words", "best_tag_word"),
    terms.TAG: ("by_typed_tags", "best_typed_tag"),
    terms.CONCEPT: ("by_concepts", None),
}


def of_candidate(case, tag):
    signals = Counter()
    for term, window in _windows(case):
        if not (posts := [post for post in window if tag.key in post.tags]):
            continue
        (summed, best), telling = SIGNALS[term[0]], case.general_rarity(term) ** 2
        for post in posts:
            vote = case.rarity(term) * case.share(post) / (len(window) + 1)
            signals[summed] += vote
            signals["by_fresh_posts"] += vote * case.freshness(post)
            signals["by_telling_terms"] += vote * telling
        share = len(posts) / (len(window) + 1)
        signals["best_telling_term"] = max(signals["best_telling_term"], share * telling)
        if best:
            signals[best] = max(signals[best], share)
    return signals


@cache
def _windows(case):
    sizes = {terms.TAG: LONGEST_WINDOW, terms.TAG_WORD: TAG_WORD_WINDOW}
    return [
        (term, case.window(case.posts_with(term), sizes.get(term[0], RARE)))
        for term in case.draft.terms
        if term[0] in sizes or (term[0] in SIGNALS and case.count(term) <= RARE)
        if term[0] != terms.TAG_WORD or case.general_rarity(term) > FUNCTION_WORD
    ]
