"""A text's words in the lexicon's table: their hashes, their language and their rarity.

Each step starts loading what the next reads, so a caller does well to have other work between.
"""

from tagsmith.jit import inline, prefetch
from tagsmith.lexicon import tables
from tagsmith.lexicon.tables import Tables, filter_bit, phrase_key, phrase_slot, prefetch_phrase
from tagsmith.support.arrays import Array, Record, record
from tagsmith.text import scanner
from tagsmith.text.hashing import BASE

# Beside a token.
WORD = record(
    letter_hash="i8",
    power="i8",  # BASE to the power of its length, which shifts a hash past it
    stem="i8",  # the hash of its first letters
    slot="i4",  # in the lexicon
    cue="i4",  # the slot of the cue that starts with it, or -1
    zipf="f4",  # in the language at large
    rarity="f4",
    plain="u2",  # for an index: the places of its terms as a word,
    in_tag="u2",  # as a word inside hashtags,
    pair="u2",  # and after the word before it
    goes_on="?",  # a phrase may start with it and the next
)
STEM_LETTERS = 5
COMMONEST, RAREST = 6.0, 2.5  # Zipf values at which rarity is 0 and 1
UNLISTED_ZIPF, UNSPACED_ZIPF = 2.2, 4.6  # the second is of a character that stands for a word
_UNLISTED_STEPS = round(UNLISTED_ZIPF / tables.ZIPF_STEP)


@inline
def hash_words(phrases: Array, tokens: Array, letters: Array, words: Array) -> None:
    """The first step."""
    for at, token in enumerate(tokens):
        value, power, stem = 0, 1, 0
        for place in range(token.last_letter - token.first_letter):
            value, power = value * BASE + letters[token.first_letter + place], power * BASE
            stem = value if place < STEM_LETTERS else stem
        words[at].letter_hash, words[at].power, words[at].stem = value, power, stem
        prefetch_phrase(phrases, phrase_key(value, 1))


@inline
def find_words(lexicon: Tables, tokens: Array, words: Array) -> None:
    """Give the hashed words their slots."""
    for at in range(len(tokens)):
        word, after = words[at], words[min(at + 1, len(tokens) - 1)]
        word.slot = phrase_slot(lexicon.phrases, phrase_key(word.letter_hash, 1))
        phrase = lexicon.phrases[word.slot]
        prefetch(lexicon.cues, phrase.first_cue)
        prefetch(lexicon.cues, phrase.first_cue + phrase.cues)
        pair = phrase_key(word.letter_hash * after.power + after.letter_hash, 2)
        is_listed = lexicon.phrase_filter[filter_bit(pair) >> 3] >> (filter_bit(pair) & 7) & 1
        word.goes_on = phrase.goes_on & (is_listed != 0)
        prefetch_phrase(lexicon.phrases, pair * word.goes_on)


@inline
def rate_words(phrases: Array, tokens: Array, words: Array, reading: Record) -> None:
    """Find the text's language, and by it the found words' rarity."""
    votes = reading.votes
    for language in range(len(votes)):
        total = 0
        for at, token in enumerate(tokens):
            steps = max(phrases[words[at].slot].zipfs[language], _UNLISTED_STEPS)
            total += steps * (token.kind == scanner.WORD)
        votes[language] = total * tables.ZIPF_STEP
    votes[tables.ENGLISH] += 1  # which settles a word or two that every language has
    votes[tables.OTHER_LANGUAGE] *= 0.97  # it is the highest of many, so it would win too often
    reading.language = 0
    for language in range(len(votes)):
        if votes[language] > votes[reading.language]:
            reading.language = language
    for at, token in enumerate(tokens):
        zipfs = phrases[words[at].slot].zipfs
        zipf = max(zipfs[reading.language] * tables.ZIPF_STEP, UNLISTED_ZIPF)
        zipf = max(zipf, zipfs[tables.ENGLISH] * tables.ZIPF_STEP - 1)
        words[at].zipf = zipf = UNSPACED_ZIPF if token.script else zipf
        words[at].rarity = min(max((COMMONEST - zipf) / (COMMONEST - RAREST), 0.0), 1.0)
