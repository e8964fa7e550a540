"""Where hashtags, links, e-mail addresses and mentions end.

Each rule takes one text's code points and a position. It returns the end of what starts there, or
that same position if nothing does.
"""

from tagsmith.compiled import Array, part
from tagsmith.text.characters import (
    ALPHANUMERIC,
    DIGIT,
    IN_TAG,
    LETTER,
    MARK,
    SPACE,
    UNSPACED,
)

HASH, WIDE_HASH, AT, WIDE_AT, AMPERSAND, SEMICOLON = map(ord, "#＃@＠&;")
DOT, HYPHEN, UNDERSCORE, PLUS, COLON, SLASH, QUERY = map(ord, ".-_+:/?")
QUOTE, LESS, GREATER = map(ord, '"<>')

LONGEST_NAME = 256  # more than any host name or mailbox; it keeps looking ahead cheap
LONGEST_ENTITY = 8


@part
def hashtag_end(text: Array, traits: Array, at: int) -> int:
    """X's rule, which is the most exactly specified of the platforms'."""
    if at > 0 and (traits[text[at - 1]] & IN_TAG or text[at - 1] == AMPERSAND):
        return at
    end, seen = at + 1, 0
    while end < len(text) and traits[text[end]] & IN_TAG:
        seen |= traits[text[end]]
        end += 1
    void = _peek(text, end) == HASH or _peek(text, end) == WIDE_HASH or _ends_scheme(text, end)
    return end if seen & (LETTER | MARK) and not void else at


@part
def mention_end(text: Array, traits: Array, at: int) -> int:
    """@ana, @ana.bsky.social or @ana@example.org."""
    end = _name_end(text, traits, at + 1)
    if end > at + 1 and _peek(text, end) == AT:
        end = _name_end(text, traits, end + 1)
    return end if end > at + 1 else at


@part
def email_end(text: Array, traits: Array, at: int) -> int:
    mailbox_end = _name_end(text, traits, at)
    if _peek(text, mailbox_end) != AT:
        return at
    end = _name_end(text, traits, mailbox_end + 1)
    return end if end > mailbox_end + 1 else at


@part
def link_span(text: Array, traits: Array, at: int) -> tuple[int, int, int]:
    """The start and end of a link's host, and the link's end. The scheme is optional."""
    host, host_end = at, _name_end(text, traits, at)
    if _ends_scheme(text, host_end):
        host = host_end + 3
        host_end = _name_end(text, traits, host)
    elif not _ends_in_domain(text, traits, at, host_end):
        return at, at, at
    after, then = _peek(text, host_end), traits[_peek(text, host_end + 1)]
    has_port, has_query = after == COLON and then & DIGIT, after == QUERY and then & LETTER
    goes_on = host > at or after == SLASH or has_port or has_query
    return host, host_end, _path_end(text, traits, host_end) if goes_on else host_end


@part
def entity_end(text: Array, traits: Array, at: int) -> int:
    """&amp; and its kin, which exports leave in the text."""
    end = at + 1 + (_peek(text, at + 1) == HASH)
    while end < min(len(text), at + LONGEST_ENTITY) and traits[text[end]] & ALPHANUMERIC:
        end += 1
    return end + 1 if end > at + 2 and _peek(text, end) == SEMICOLON else at


@part
def _peek(text: Array, at: int) -> int:
    return text[at] if at < len(text) else 0


@part
def _ends_scheme(text: Array, at: int) -> bool:
    return at + 2 < len(text) and text[at] == COLON and text[at + 1] == text[at + 2] == SLASH


@part
def _name_end(text: Array, traits: Array, at: int) -> int:
    """A run of letters and digits, with single dots, hyphens or plus signs inside."""
    end = at
    for i in range(at, min(len(text), at + LONGEST_NAME)):
        code = text[i]
        if code == UNDERSCORE or (traits[code] & ALPHANUMERIC and not traits[code] & UNSPACED):
            end = i + 1
        elif not (code in (HYPHEN, PLUS) or (code == DOT and end == i)):
            break
    return end


@part
def _ends_in_domain(text: Array, traits: Array, start: int, end: int) -> bool:
    at = end - 1
    while at > start and text[at] < 128 and traits[text[at]] & LETTER:
        at -= 1
    return at > start and text[at] == DOT and end - at > 2


@part
def _path_end(text: Array, traits: Array, at: int) -> int:
    while at < len(text):
        code = text[at]
        if traits[code] & SPACE or code in (QUOTE, LESS, GREATER):
            break
        if code >= 128 and not traits[code] & ALPHANUMERIC:  # an emoji, or 。
            break
        at += 1
    return at
