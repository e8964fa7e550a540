"""What a tag's letters say: their hash, a number, and runs of four that a draft may share."""

from tagsmith.jit import inline, kernel
from tagsmith.support.arrays import Array, Record
from tagsmith.text.hashing import BASE, letter_hash, mix

GRAM, GRAM_BITS = 4, 13
NO_YEAR = -1
LARGEST_NUMBER = 99_999
ZERO, NINE = map(ord, "09")


@kernel
def describe_names(
    letters: Array, bounds: Array, start: int, names: Array, numbered: Array, grams: Array
) -> None:
    """Fill in the names of new tags, and write their grams from `start` on."""
    for i in range(len(bounds) - 1):
        own, name = letters[bounds[i] : bounds[i + 1]], names[i]
        name.letter_hash, name.letters = letter_hash(own), min(len(own), 2**15 - 1)
        name.first_gram = start + bounds[i]
        _find_year(own, name)
        _find_number(own, numbered[i])
        for at in range(len(own) - GRAM + 1):
            grams[start + bounds[i] + at] = gram_at(own, at)


@inline
def gram_at(letters: Array, at: int) -> int:
    """A hash of `GRAM` letters."""
    packed = letters[at] ^ letters[at + 1] << 16 ^ letters[at + 2] << 32
    return mix(packed, letters[at + 3] << 48) >> 40 & (1 << GRAM_BITS) - 1


@inline
def hash_with_number(numbered: Record, number: int) -> int:
    """Of a tag's letters, with another number in as many digits or more."""
    value, power, digits = 0, 1, 0
    while number or digits < numbered.digits:
        value, power = value + (ZERO + number % 10) * power, power * BASE
        number, digits = number // 10, digits + 1
    return numbered.stem_hash * power + value


@inline
def _find_number(letters: Array, out: Record) -> None:
    start, number, power = len(letters), 0, 1
    while start and ZERO <= letters[start - 1] <= NINE and power <= 10 * LARGEST_NUMBER:
        start, number, power = start - 1, number + (letters[start - 1] - ZERO) * power, 10 * power
    if start and number and power <= LARGEST_NUMBER + 1:
        out.stem_hash, out.number = letter_hash(letters[:start]), number
        out.digits = len(letters) - start


@inline
def _find_year(letters: Array, name: Record) -> None:
    name.year, number, digits = NO_YEAR, 0, 0
    for at, letter in enumerate(letters):
        is_digit = ZERO <= letter <= NINE
        number, digits = (10 * number + letter - ZERO, digits + 1) if is_digit else (0, 0)
        name.year_power *= BASE
        is_last = at + 1 == len(letters)
        is_whole = is_last or not ZERO <= letters[at + 1] <= NINE
        if is_whole and ((digits == 4 and 2000 <= number < 2100) or (digits == 2 and is_last)):
            name.year, name.year_power = number, 1
