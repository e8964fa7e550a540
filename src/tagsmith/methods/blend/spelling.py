"""How candidates are written."""

import re
from collections.abc import Sequence
from itertools import islice

from tagsmith.methods.blend.evidence.source import LEXICON, OWN_WORDS, SERIES
from tagsmith.methods.blend.index.encoding import Encoded
from tagsmith.methods.blend.index.indexer import Indexer
from tagsmith.methods.blend.index.names import LARGEST_NUMBER
from tagsmith.post import Post
from tagsmith.support.arrays import Array, runs
from tagsmith.text.keys import camel_case
from tagsmith.text.scanner import GLUED

_LAST_DIGITS = re.compile(rf"\d{{1,{len(str(LARGEST_NUMBER))}}}(?=\D*$)")


def spellings(
    indexer: Indexer,
    drafts: Sequence[Post],
    encoded: Encoded,
    found: Array,
    rows: Array,
    columns: Array,
) -> list[str]:
    """Of the candidates in these cells of `found`, without the sign."""
    cells = found.take(rows * found.shape[1] + columns)
    origins = cells["origin"]
    counts = (cells["last"] - cells["first"] + 1) * (origins == OWN_WORDS)
    tokens = encoded.tokens.take(runs(encoded.token_bounds[rows] + cells["first"], counts))
    spelled = _coined([drafts[row].text for row in rows.tolist()], counts.tolist(), tokens)
    for at in (origins != OWN_WORDS).nonzero()[0].tolist():
        _, tag, entry, _, number, origin, *_ = cells.item(at)
        if origin == LEXICON:
            spelled[at] = indexer.lexicon.spellings[entry]
        elif origin == SERIES:
            step = number - indexer.index.numbered["number"].item(tag)
            spelled[at] = _counted_on(indexer.table.vocabulary.shown(tag)[1:], step)
        else:
            shown, old = indexer.table.vocabulary.shown(tag)[1:], indexer.index.names["year"][tag]
            spelled[at] = shown.replace(str(old), str(number)) if number else shown
    return spelled


def _counted_on(spelling: str, step: int) -> str:
    """Only its last digits change, though the index reads Psalm1_6 as 16."""
    return _LAST_DIGITS.sub(lambda old: str(int(old[0]) + step).zfill(len(old[0])), spelling)


def _coined(texts: list[str], counts: list[int], tokens: Array) -> list[str]:
    """From each text, its count of the tokens. They are all put in CamelCase at once, as lines."""
    spans = zip(*[tokens[name].tolist() for name in ("start", "end", "bond")], strict=True)
    pieces = []
    for text, count in zip(texts, counts, strict=True):
        for start, end, bond in islice(spans, count):
            pieces.append(text[start:end] if bond == GLUED else " " + text[start:end])
        pieces.append(" \n ")
    words = "".join(pieces).replace("\N{SOFT HYPHEN}", "").split(" ")
    return camel_case(words).split("\n")[:-1]
