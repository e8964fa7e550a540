"""Whether the community, and each tag, has had posts on the lexicon's subjects for the draft."""

from typing import Any

from tagsmith.jit import inline
from tagsmith.methods.blend.evidence.source import COMMUNITY, Draft, Signal, Source
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.links import root_of
from tagsmith.methods.blend.index.terms import KIND_MASK
from tagsmith.support.arrays import Array


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    """Of its best match's."""
    out, has_concept = work.draft[0], False
    for at, key in enumerate(draft.keys):
        if key & KIND_MASK == terms.CONCEPT and not has_concept:
            out.concept_share, has_concept = work.counts[at] / (index.totals[0].posts + 1), True
        if key & KIND_MASK == terms.SUBJECT:
            out.subject_share = work.counts[at] / (index.totals[0].posts + 1)
            for term in work.inputs[: out.inputs]:
                if term.slot == work.slots[at]:
                    _describe_tags(index, term, work, candidates)
            return


@inline
def _describe_tags(index: Index, term: Any, work: Any, candidates: Array) -> None:
    for i, candidate in enumerate(candidates):
        if candidate.origin == COMMUNITY:
            root = root_of(index.links, term, index.learned[candidate.tag].code)
            together = term.posts * root * root
            work.signals[i].on_subject = together / (index.tags[candidate.tag].uses + 1)


SOURCE = Source(
    of_draft={"concept_share": Signal(300), "subject_share": Signal(100)},  # of all posts
    of_candidate={"on_subject": Signal(50)},  # about the share of its posts
    describe=_describe,
)
