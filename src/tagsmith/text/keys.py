"""When two hashtags are the same tag, and which spelling to show."""

import re
from collections.abc import Iterable, Mapping, Sequence

from tagsmith.text.normal_forms import normalized

# One stray "#cLimate" among hundreds of "#climate" is a slip, not the community's CamelCase.
CAMEL_CASE_SHARE = 0.05
# Spaces, and the dot that folding İ leaves on an i; but not one that a further mark stands on.
_NO_PART = re.compile(r"( |(?<=i)\u0307)(?![\u0300-\u036f\u3099\u309a])")
_SLIGHT = re.compile("[\u0300-\u036f_·・-]|ー(?=[0-9])")


def tag_key(tag: str) -> str:
    """NFKC plus case folding, without the sign or spaces. Accents stay.

    >>> tag_key("#Fußball"), tag_key("＃ＴＯＫＹＯ"), tag_key("Zähler")
    ('fussball', 'tokyo', 'zähler')
    >>> tag_key("İstanbul"), tag_key("Sketch Book"), tag_key("あ～") == tag_key("あ〜")
    ('istanbul', 'sketchbook', True)
    """
    key = normalized("NFKC", tag).casefold().lstrip("#")
    # Keyboards differ in the wave dash that they give, and NFKC makes a tilde of one.
    return key if key.isalnum() else _NO_PART.sub("", key).replace("~", "〜")


def tag_keys(tags: Iterable[str]) -> list[str]:
    """`tag_key` of each, with no call for most."""
    return [tag.lower() if tag.isascii() and tag.isalnum() else tag_key(tag) for tag in tags]


def skeletons(keys: Iterable[str]) -> list[str]:
    """What near-identical tags share: they differ only in accents, separators or a plural's s.

    >>> skeletons(["covid_19", "cafés", "news"])
    ['covid19', 'cafe', 'news']
    """
    bare = [
        k if k.isascii() and k.isalnum() else _SLIGHT.sub("", normalized("NFD", k)) for k in keys
    ]
    return [key.removesuffix("s") if len(key) > 4 else key for key in bare]


def has_sign(text: str) -> bool:
    """A quick test that spares most untagged texts the scanner."""
    return "#" in text or "＃" in text


def each_tag_once(spellings: Sequence[str]) -> list[str]:
    """The first spelling of each tag, in order."""
    if len(spellings) < 2:
        return list(spellings)
    by_key: dict[str, str] = {}
    for key, spelling in zip(tag_keys(spellings), spellings, strict=True):
        by_key.setdefault(key, spelling)
    return list(by_key.values())


def preferred_spelling(uses: Mapping[str, int]) -> str:
    """The most used spelling, CamelCase first: it lets a screen reader tell the words apart.

    >>> preferred_spelling({"cleanenergy": 9, "CleanEnergy": 2, "CLEANENERGY": 3})
    'CleanEnergy'
    """
    if len(uses) == 1:
        return next(iter(uses))
    enough = CAMEL_CASE_SHARE * sum(uses.values())
    ranked = sorted(zip(uses.values(), uses, strict=True), reverse=True)
    return next((s for count, s in ranked if count >= enough and _is_camel_case(s)), ranked[0][1])


def camel_case(words: Iterable[str]) -> str:
    """Words as one tag. Capitals that the writer typed stay.

    >>> camel_case(["save", "the", "NHS"]), camel_case(["new", "iPhone"])
    ('SaveTheNHS', 'NewiPhone')
    """
    return "".join([_capitalised(word) if word.islower() else word for word in words])


def _capitalised(word: str) -> str:
    capitalised = word[0].title() + word[1:]
    return capitalised if word.isascii() or tag_key(capitalised) == tag_key(word) else word


def _is_camel_case(spelling: str) -> bool:
    """Whether the case changes anywhere but after a first capital."""
    cases = "".join(["l" if c.islower() else "U" if c.isupper() else " " for c in spelling])
    return "lU" in cases or "Ul" in cases[1:]
