"""What a model trains on, and what it is shown of each test post."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal, NamedTuple

from tagsmith.errors import InputError
from tagsmith.evaluation.corpus import Corpus, Example, Split, fingerprint_of
from tagsmith.evaluation.rewording import as_drafts, cut_out, without_signs
from tagsmith.post import LONGEST_POST, Post, in_chunks, spellings_of
from tagsmith.support.cache import hashed
from tagsmith.text.keys import tag_key

TEST_SHARE, HASHET_TEST_SHARE = 0.1, 0.25
HASHET_MOST_TAGS, MOST_EXPANSION = 5, 5
HASHET_RARE_USES = 10  # its authors' code has no label for a tag used this often or less
POUDEL_FEWEST_TAGS = 3


class Protocol(NamedTuple):
    """How posts are split, and what a model is shown of a test post."""

    summary: str
    split: Literal["time", "random", "hashet"] = "time"
    reword: Callable[[Sequence[str]], list[str]] = cut_out
    warning: str = ""
    text_only: bool = False
    learns: bool = False
    tags: range | None = None  # how many a test post may have


PROTOCOLS = {
    "time": Protocol("Trained once. Test posts have their hashtags cut out whole."),
    "text": Protocol("As time, but test posts have no author and no time.", text_only=True),
    "draft": Protocol(
        "As time, but in lower case, and hashtags inside the sentence become words.",
        reword=as_drafts,
        warning="Drafts spell out some of their own answers.",
    ),
    "replay": Protocol("As time, but each test post is learned once it is scored.", learns=True),
    "random": Protocol(
        "As time, but the test is a random tenth of the posts.",
        "random",
        warning="A random split lets the model see posts that were written after the test's.",
    ),
    "hashet": Protocol(
        "As HASHET's published code: a random quarter is the test, only the # is dropped, and "
        "only tags used over 10 times count. Test posts have five tags at most.",
        "hashet",
        without_signs,
        warning="This protocol shows the model its answer: each hashtag stays in the text as a "
        "word. Use it only to compare with the paper.",
        tags=range(1, HASHET_MOST_TAGS + 1),
    ),
    "poudel": Protocol(
        "As time, on the test posts with three tags or more.", tags=range(POUDEL_FEWEST_TAGS, 2**31)
    ),
}


@dataclass(eq=False)
class Task:
    """A protocol applied to a corpus. `drafts[i]` is what a model is shown of `examples[i]`."""

    name: str
    protocol: Protocol
    split: Split
    examples: list[Example]
    drafts: list[Post]

    @cached_property
    def fingerprint(self) -> str:
        """Of all that a model's predictions can depend on."""
        learned = [example.post for example in self.examples] if self.protocol.learns else []
        return hashed([self.split.fingerprint, *map(fingerprint_of, (self.drafts, learned))])


def check_protocols(names: Sequence[str]) -> None:
    """Refuse an unknown name, or none."""
    for name in names or [""]:
        if name not in PROTOCOLS:
            raise InputError(f"there is no protocol {name!r}; choose from {', '.join(PROTOCOLS)}")


def tasks_of(corpus: Corpus, names: Sequence[str], text_only: bool) -> list[Task]:
    """A task for each protocol. Those that can share a split do."""

    @cache
    def split_by(kind: str) -> Split:
        if kind == "hashet":
            return _as_in_hashets_code(corpus.split(True, HASHET_TEST_SHARE, keep_copies=True))
        return corpus.split(kind == "random", TEST_SHARE)

    tasks = []
    for name in dict.fromkeys(names):
        protocol = PROTOCOLS[name]
        protocol = protocol._replace(text_only=protocol.text_only or text_only)
        if protocol.split == "time" and corpus.lacks_times:
            warning = f"These posts have no times, so the split is random. {protocol.warning}"
            protocol = protocol._replace(split="random", warning=warning.strip())
        split = split_by(protocol.split)
        examples = [c for c in split.test if protocol.tags is None or len(c.tags) in protocol.tags]
        if not examples:
            raise InputError(f"no test post has the number of tags that protocol {name} needs")
        tasks.append(Task(name, protocol, split, examples, _drafts_of(examples, protocol)))
    return tasks


def _drafts_of(examples: list[Example], protocol: Protocol) -> list[Post]:
    drafts = []
    for posts in in_chunks((example.post for example in examples), 2000):
        for post, text in zip(posts, protocol.reword([post.text for post in posts]), strict=True):
            author, time = (None, None) if protocol.text_only else (post.author, post.created_at)
            text = text[:LONGEST_POST]  # a tag is longer as words
            drafts.append(Post(text, author, time, lang=post.lang))
    return drafts


def _as_in_hashets_code(split: Split) -> Split:
    """Training posts, too, keep their hashtags as words, so a model learns to read them."""
    uses = Counter(tag for example in split.training + split.test for tag in example.tags)

    def labelled(examples: list[Example]) -> list[Example]:
        kept = []
        for posts in in_chunks((example.post for example in examples), 2000):
            texts = without_signs([post.text for post in posts])
            for post, text, written in zip(posts, texts, spellings_of(posts), strict=True):
                if tags := [tag for tag in written if uses[tag_key(tag)] > HASHET_RARE_USES]:
                    own = Post(text, post.author, post.created_at, lang=post.lang, tags=tags)
                    kept.append(Example(own, tuple(dict.fromkeys(map(tag_key, tags))), ""))
        return kept

    training, test = labelled(split.training), labelled(split.test)
    if not training or not test:
        raise InputError(f"protocol hashet needs tags used over {HASHET_RARE_USES} times")
    lost = len(split.training) + len(split.test) - len(training) - len(test)
    left_out = split.left_out + Counter({"with only rare tags": lost})
    return replace(split, training=training, test=test, left_out=left_out)
