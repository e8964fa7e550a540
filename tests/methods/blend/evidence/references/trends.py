import math

from tagsmith.methods.blend.evidence.trends import KEPT, WINDOW
from tagsmith.methods.blend.index.layout import ADOPTION_DECAY, DECAYS


def of_draft(case):
    if not case.posts:
        return {}

    def posts_within(seconds):
        """A post that came late makes the count uncertain."""
        is_within = [post.clock >= case.now - seconds for post in case.posts]
        return [*is_within[::-1], False].index(False), len(is_within) - is_within.index(True)

    return {
        "pace": case.now - case.window(case.posts, WINDOW)[-1].clock,
        "posts_today": posts_within(DECAYS[1]),
        "posts_lately": posts_within(DECAYS[3]),
    }


def of_candidate(case, tag):
    window = case.window(case.posts, WINDOW)
    shares = [case.share(post) * (tag.key in post.tags) for post in window]
    first_uses = {post.author or post: post for post in reversed(tag.posts)}.values()

    gap = abs(case.draft.time - case.now) if case.draft.time else 0

    def left(post, decay, later=0):
        return math.exp((post.clock - case.now - later) / decay)

    return {
        "trend": sum(shares) / (len(window) + 1),
        "fresh_trend": sum(share * (1 - KEPT) * KEPT**at for at, share in enumerate(shares)),
        "hour_by_then": sum(post.share * left(post, DECAYS[0], gap) for post in tag.posts),
        "idle_by_then": min((case.now + gap - post.clock for post in tag.posts), default=0),
        "adoption": sum(left(post, ADOPTION_DECAY) for post in first_uses),
    } | {
        name: sum(post.share * left(post, decay) for post in tag.posts)
        for name, decay in zip(["hour", "day", "ten_days", "two_months"], DECAYS, strict=True)
    }
