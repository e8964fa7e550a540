import math
from functools import cache
from types import SimpleNamespace

from tagsmith.methods.blend.evidence.linear import LEADING_BY_SHARE, SMOOTHING
from tagsmith.methods.blend.index.links import LANES
from tagsmith.methods.blend.index.terms import WEIGHTED, is_of


def of_draft(case):
    odds, familiarity = (
        [math.exp(_sums(case, t)["linear"]) for t in _leaders(case)],
        _familiarity(case),
    )
    return {
        "top_linear": max(odds, default=0) / _total(case),
        "top_telling": max((_sums(case, t)["telling_share"] for t in _leaders(case)), default=0),
        "familiarity": familiarity,
        "familiarity_lift": _lift(familiarity, case.totals.usual_familiarity),
    }


def of_candidate(case, tag):
    if tag.is_new:
        return {}
    sums, usual = _sums(case, tag.key), case.averages(tag)
    return sums | {
        "linear": max(sums["linear"], 0),
        "linear_share": math.exp(sums["linear"]) / _total(case),
        "centroid": sums["centroid"] / (len(tag.posts) + 2),
        "cosine": sums["cosine"] / math.sqrt(len(tag.posts) + 2),
        "usual_fit": usual.usual_fit,
        "fit_lift": _lift(sums["fit"], usual.usual_fit),
        "tag_familiarity_lift": _lift(_familiarity(case), usual.usual_familiarity),
        "predicted": usual.predicted,
        "usual_linear": usual.usual_linear,
    }


@cache
def _inputs(case):
    """How much all the draft's terms tell, and those that are known."""
    terms = [term for term in case.draft.terms if is_of(WEIGHTED, term[0])]
    known = [term for term in terms if case.count(term)]
    length = math.hypot(0.5, *(0.1 + case.rarity(term) for term in known))
    whole = 0.5 + sum(case.general_rarity(term) ** 2 for term in terms)
    return whole, [
        SimpleNamespace(
            posts=(posts := case.count(term)),
            trust=(trust := posts / (posts + 2)),
            rarity=case.rarity(term),
            x=(0.1 + case.rarity(term)) / length,
            telling=trust * case.general_rarity(term) ** 2,
            links=case.links(term),
        )
        for term in known
    ]


@cache
def _sums(case, tag):
    whole, inputs = _inputs(case)
    linked = [(term, term.links[tag]) for term in inputs if tag in term.links]
    return {
        "linear": sum(link.weight * t.x for t, link in linked),
        "lasting_share": sum(link.share * t.rarity * t.trust for t, link in linked),
        "best_lasting_share": max((link.share * t.trust for t, link in linked), default=0),
        "telling_share": sum(link.share * t.telling for t, link in linked),
        "best_telling_share": max((link.share * t.telling for t, link in linked), default=0),
        "root_share": sum(link.share**0.5 * t.rarity * t.trust for t, link in linked),
        "linked": sum(t.rarity for t, _ in linked),
        "centroid": sum(link.share * t.rarity * t.posts for t, link in linked),
        "cosine": sum(link.share * t.rarity * t.posts**0.5 for t, link in linked),
        "fit": sum(link.share**0.5 * t.telling for t, link in linked) / whole,
    }


@cache
def _leaders(case):
    """In each lane, a tag gathers votes until one for a rival outweighs them.

    Then the last candidate of a lane takes it.
    """
    leaders = {}
    for term in _inputs(case)[1]:
        for tag, link in term.links.items():
            vote = link.weight * term.x + LEADING_BY_SHARE * link.share * term.rarity * term.trust
            leader, lead = leaders.get(link.lane, (None, 0))
            if tag == leader or vote > lead:
                leaders[link.lane] = tag, vote + lead * (tag == leader)
    candidates = {case.averages(t).code % LANES: t.key for t in case.candidates if not t.is_new}
    return list(({lane: tag for lane, (tag, _) in leaders.items()} | candidates).values())


@cache
def _total(case):
    """Of all tags' odds, where only the leaders' differ from 1."""
    gains = (math.exp(_sums(case, tag)["linear"]) - 1 for tag in _leaders(case))
    return max(len(case.tags) + sum(gains), 1)


def _familiarity(case):
    whole, inputs = _inputs(case)
    return sum(term.telling for term in inputs) / whole


def _lift(value, usual):
    return math.log((value + SMOOTHING) / (usual + SMOOTHING))
