"""Finding a text's hashtags, and taking them out again."""

from collections.abc import Container, Sequence
from itertools import compress

import numpy as np

from tagsmith.text.keys import has_sign, tag_key
from tagsmith.text.scanner import HASHTAG, TAG_WORD, WORD, scan


def find_hashtags(texts: Sequence[str]) -> list[list[str]]:
    """Each text's hashtags as written, without the sign.

    >>> find_hashtags(["#Glasgow's parks (#walking)", "C# is #1"])
    [['Glasgow', 'walking'], []]
    """
    found: list[list[str]] = [[] for _ in texts]
    signed = list(compress(range(len(texts)), map(has_sign, texts)))
    if signed:
        parts = [_around_signs(texts[i]) for i in signed]
        tokens, bounds, _ = scan(parts)
        places = (tokens["kind"] == HASHTAG).nonzero()[0]
        owners = bounds.searchsorted(places, "right") - 1
        starts, ends = tokens["start"][places].tolist(), tokens["end"][places].tolist()
        for owner, start, end in zip(owners.tolist(), starts, ends, strict=True):
            found[signed[owner]].append(parts[owner][start:end])
    return found


def without_hashtags(
    texts: Sequence[str], as_words: Sequence[bool] = (), kept: Sequence[Container[str]] = ()
) -> list[str]:
    """Texts as they might have stood before their authors tagged them.

    Hashtags are cut out whole, but for those whose keys are `kept`. Where `as_words` is set, a
    hashtag inside the sentence turns into its words, as someone who types no # would write it.

    >>> without_hashtags(["#CleanEnergy jobs #now"] * 2, [False, True], [{"now"}, {}])
    [' jobs #now', 'Clean Energy jobs ']
    """
    as_words, kept = as_words or [False] * len(texts), kept or [()] * len(texts)
    tokens, bounds, _ = scan(texts)
    kinds = tokens["kind"]
    words_before = np.concatenate([[0], np.cumsum(kinds == WORD)])
    places = np.flatnonzero((kinds == HASHTAG) | (kinds == TAG_WORD))
    owners = bounds.searchsorted(places, "right") - 1
    inside = words_before[bounds[owners + 1]] > words_before[places]

    pieces: list[list[str]] = [[] for _ in texts]
    copied = [0] * len(texts)
    spelled_out = False
    fields = tokens[places][["kind", "start", "end", "script"]].tolist()
    is_tag = kinds[places] == HASHTAG
    starts = set(
        zip(owners[is_tag].tolist(), tokens["start"][places[is_tag]].tolist(), strict=True)
    )
    for i, is_inside, (kind, start, end, script) in zip(
        owners.tolist(), inside.tolist(), fields, strict=True
    ):
        text = texts[i]
        if kind == HASHTAG:
            cut = not kept[i] or tag_key(text[start:end]) not in kept[i]
            is_glued = spelled_out and 0 < copied[i] == start - 1
            spelled_out, space = cut and is_inside and as_words[i], " " * is_glued
            if cut:
                pieces[i].append(text[copied[i] : start - 1])
                is_enclosed = has_sign(text[end : end + 1]) and (i, end + 1) not in starts
                copied[i] = end + is_enclosed
        elif spelled_out:
            pieces[i].append(space + text[start:end])
            space = "" if script else " "
    return ["".join(p) + text[at:] for p, text, at in zip(pieces, texts, copied, strict=True)]


def names_as_words(spellings: Sequence[str]) -> list[str]:
    """CleanEnergy becomes "Clean Energy"."""
    sentences = [f"#{spelling} x" for spelling in spellings]  # a last tag would be cut instead
    return [text[:-2] for text in without_hashtags(sentences, [True] * len(sentences))]


def _around_signs(text: str) -> str:
    """No token holds a space, so words before the first sign and after the last don't matter."""
    if "＃" in text:
        return text
    end = text.find(" ", text.rfind("#"))
    return text[text.rfind(" ", 0, text.find("#")) + 1 : end if end > 0 else None]
