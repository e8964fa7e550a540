"""How many candidates a draft gets, and how much is read for it."""

MOST_KNOWN, MOST_FROM_LEXICON, MOST_COINED = 41, 7, 8
MOST_CANDIDATES = 64  # that any method may ask for; each needs a bit of one number
MOST_IN_SERIES = 2  # they take the lexicon's places, and it takes more where few tags are known
MOST_PROPOSED = 2 * MOST_FROM_LEXICON + MOST_COINED + MOST_IN_SERIES
LONGEST_WINDOW = 200  # the most posts that are read for one term
NEIGHBOURS = 20
LONGEST_PHRASE = 12  # tokens; in a script without spaces, each character is one

assert LONGEST_WINDOW < 256, "an author's posts in a window are counted in a byte"
assert MOST_KNOWN + MOST_FROM_LEXICON + MOST_COINED <= MOST_CANDIDATES <= 64
