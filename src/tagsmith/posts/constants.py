"""What compiled code knows of the table. An edit here compiles every kernel again."""

NOBODY = -1  # in place of an author's number
NO_TAG = -1  # in place of a tag's
SECONDS_A_DAY = 86_400.0
USUAL_TAGS = 5  # a post with more counts for less towards each
