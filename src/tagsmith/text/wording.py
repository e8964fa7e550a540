"""Phrases that messages and reasons share."""


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "post"), counted(1200, "post")
    ('1 post', '1,200 posts')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"
