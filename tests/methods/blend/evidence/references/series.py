import math
import re
from collections import defaultdict
from functools import cache
from types import SimpleNamespace

from methods.blend.evidence.plain import letters_of
from methods.blend.evidence.references import habit, neighbours

from tagsmith.methods.blend.evidence.series import DRIFT, LONGEST_STEP, MOST_NUMBERED
from tagsmith.posts.constants import SECONDS_A_DAY


def of_candidate(case, tag):
    sums, following, stem = _best_series(case)
    ways = {way: 1 for way, letters in following.items() if letters == tag.letters}
    is_in_series = stem and not tag.is_new and re.fullmatch(stem + r"\d{1,5}", tag.letters)
    return (ways and ways | sums) | {"is_in_series": bool(is_in_series)}


@cache
def _best_series(case):
    """Its sums, the letters of what comes next, and those before its numbers."""
    series, numbered = defaultdict(dict), {}
    for post in habit._own(case)[: habit.WINDOW]:
        for key in post.tags:
            if parts := re.fullmatch(r"(.*\D)(\d{1,5})", letters_of(key)):
                numbered.setdefault(key, (parts[1], post.clock, parts[2]))
    for key, (stem, *use) in list(numbered.items())[:MOST_NUMBERED]:
        series[stem][key] = use
    found = [({}, {}, None)]
    for stem, uses in series.items():
        if following := len(uses) > 1 and _following(case, stem, uses):
            tags = [SimpleNamespace(key=key) for key in uses]
            sums = {
                "series_habit": sum(habit.of_candidate(case, t)["habit"] for t in tags),
                "series_neighbours": sum(
                    neighbours.of_candidate(case, t)["by_neighbours"] for t in tags
                ),
            }
            found.append((sums, following, stem))
    return max(found, key=lambda one: sum(one[0].values()))


def _following(case, stem, uses):
    (then, before), (clock, last) = sorted(uses.values())[-2:]
    step, days, numbers = int(last) - int(before), (clock - then) / SECONDS_A_DAY, {}
    if 0 < step <= LONGEST_STEP:
        numbers["next_by_posts"] = int(last) + 1
    since = math.floor(((case.draft.time or clock) - clock) / SECONDS_A_DAY + 0.5)
    if step > 0 and since > 0 and abs(step - days) < min(step / 2, 1) + DRIFT * days:
        numbers["next_by_days"] = int(last) + since
    return {way: stem + str(number).zfill(len(last)) for way, number in numbers.items()}
