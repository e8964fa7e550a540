"""Whether a text is on a grave matter, for those who have no ranker to ask."""

import numpy as np

from tagsmith.jit import kernel
from tagsmith.lexicon.lexicon import load_lexicon
from tagsmith.lexicon.matching import MATCH, READING, Scratch, match_words
from tagsmith.lexicon.tables import Tables
from tagsmith.lexicon.words import WORD, find_words, hash_words, rate_words
from tagsmith.support.arrays import Array
from tagsmith.text import scanner

SURELY, MAYBE = 0.5, 2.0  # of strong and of weak cues


def is_grave(text: str) -> bool:
    """By the lexicon's cues."""
    tokens, _, letters = scanner.scan([text])
    words, reading, best = np.empty(len(tokens), WORD), np.empty(1, READING), np.empty(0, MATCH)
    lexicon = load_lexicon().tables
    _read(lexicon, tokens, words, letters, Scratch.new(lexicon), reading, best)
    return bool(reading["surely_grave"][0] >= SURELY or reading["maybe_grave"][0] >= MAYBE)


@kernel
def _read(
    lexicon: Tables,
    tokens: Array,
    words: Array,
    letters: Array,
    scratch: Scratch,
    reading: Array,
    best: Array,
) -> None:
    hash_words(lexicon.phrases, tokens, letters, words)
    find_words(lexicon, tokens, words)
    rate_words(lexicon.phrases, tokens, words, reading[0])
    match_words(lexicon, tokens, words, letters, scratch, reading[0], best)
