"""What the ranker should make of each candidate of an example."""

import numpy as np

from tagsmith.jit import kernel
from tagsmith.methods.blend.evidence.candidates import Candidates
from tagsmith.methods.blend.evidence.source import LEXICON, OWN_WORDS
from tagsmith.methods.blend.ranker.gradients import Examples
from tagsmith.methods.blend.ranker.network import Inputs
from tagsmith.methods.blend.training.examples import GRAVE_COST, STRAY_COST, Drafts
from tagsmith.methods.protocol import NO_TAG
from tagsmith.support.arrays import Array, record

REUSED = 1.5  # of two tags that suit, a writer takes their usual one
COMMON_COST = 8  # of a wrong lexicon tag on a grave draft. It at least fits one of the words.
_ANSWER = record(tag="i4", letter_hash="i8", chance="f4")


def examples_of(inputs: Inputs, drafts: Drafts, out: Candidates) -> Examples:
    """The inputs of these drafts, with their targets, costs and worth."""
    targets, answers = np.zeros(out.found.shape, np.float32), drafts.answers
    worth = np.array([1 / max(sum(answer.chance for answer in own), 1) for own in answers])
    # A community's own drafts alone teach the order, or new tags would crowd its own out.
    worth *= (np.array(drafts.costs) == 1) | out.has("is_empty")
    listed = np.array([answer for own in answers for answer in own], _ANSWER)
    _mark_right(out.found, listed, np.cumsum([0, *map(len, answers)]), targets)
    _follow_the_calendar(out, targets)
    targets *= np.where(out.has("own_uses"), np.float32(REUSED), 1) * ~_is_unwanted(out)
    np.minimum(targets, 1, out=targets)
    costs = np.where(targets == 0, _costs(np.array(drafts.costs)[:, None], out), 1)
    return Examples(*inputs, targets, costs.astype(np.uint8), worth.astype(np.float32))


def _costs(of_drafts: Array, out: Candidates) -> Array:
    """Of each candidate, if it is wrong. Only the draft's own words never embarrass."""
    origins, of_lexicon = out.found["origin"], np.where(of_drafts == GRAVE_COST, COMMON_COST, 1)
    costs = np.select([origins == OWN_WORDS, origins == LEXICON], [1, of_lexicon], of_drafts)
    is_flood = out.has("flooding") & ~out.has("earlier_authors")
    is_flood &= ~out.has("own_uses") & ~out.has("is_founding")
    return np.maximum(costs, STRAY_COST * is_flood)


def _follow_the_calendar(out: Candidates, targets: Array) -> None:
    """The everyday drafts were labelled with no date. #Caturday suits where #Cats does, if due."""
    has_day = out.has("has_day") & out.has("is_variant") & ~out.has("by_name")
    drafts, places = np.nonzero(has_day & (targets < 1))
    cues, own = out.squashed("cue_position"), targets[drafts]
    is_alike = (cues[drafts] == cues[drafts, places, None]) & (own < 1)
    targets[drafts, places] = (own * is_alike).max(axis=1) * (
        out.squashed("is_due")[drafts, places] > 0
    )


def _is_unwanted(out: Candidates) -> Array:
    """What authors do now and then, but a writer must never be urged to."""
    # A word or two that nobody has used look like gibberish, and so do the commonest words alone.
    is_scrap = (out.signal("words") < 2.5) & ~out.has("substance")
    says_nothing = ~np.any([out.has(n) for n in ("content_words", "names", "typed_tags")], 0)
    is_guess = is_scrap[:, None] & (out.found["tag"] != NO_TAG)
    return says_nothing[:, None] | is_guess | out.has("is_other_camps")


@kernel
def _mark_right(found: Array, answers: Array, bounds: Array, targets: Array) -> None:
    for i in range(len(found)):
        for answer in answers[bounds[i] : bounds[i + 1]]:
            for place in range(found.shape[1]):
                candidate = found[i, place]
                is_by_number = min(candidate.tag, answer.tag) != NO_TAG and not candidate.number
                if is_by_number and candidate.tag != answer.tag:
                    continue
                if candidate.letter_hash == answer.letter_hash:
                    targets[i, place] = max(targets[i, place], answer.chance)
