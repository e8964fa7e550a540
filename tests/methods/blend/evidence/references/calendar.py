import cmath
import math
import re
from collections import Counter

from tagsmith.methods.blend.evidence.calendar import GRACE, LEEWAY, WINDOW
from tagsmith.methods.blend.index.layout import DAYS_A_YEAR
from tagsmith.posts.constants import SECONDS_A_DAY


def of_candidate(case, tag):
    signals = _of_entry(tag.entry, case.draft.created_at) if tag.entry else {}
    if tag.is_new:
        return signals
    signals["season"] = sum(
        case.share(post) / (len(window) + 1)
        for ago in ((365, 364) if case.draft.time else ())
        for window in [
            case.window([p for p in case.posts if p.day == case.draft.day - ago], WINDOW)
        ]
        for post in window
        if tag.key in post.tags
    )
    day = case.draft.time / SECONDS_A_DAY if case.draft.time else case.posts[-1].day + 0.5
    if days := [post.day for post in tag.posts if post.time]:
        signals |= _of_days(days, day) | _of_year(case, tag, day)
    if case.draft.time:
        hours = ((post.time - case.draft.time) / SECONDS_A_DAY for post in tag.posts if post.time)
        signals["this_hour"] = sum(math.cos(math.tau * apart) for apart in hours) / (len(days) + 2)
    return signals


def _of_entry(entry, when):
    if entry.weekday < 0 and entry.first_day < 0:
        return {}
    if not when:
        return {"has_day": 1}
    today, away = when.replace(year=2000).timetuple().tm_yday - 1, math.inf
    if entry.first_day >= 0:
        days = range(entry.first_day, entry.last_day + 366 * (entry.last_day < entry.first_day) + 1)
        away = min(abs((today - day + 183) % 366 - 183) for day in days)
    if when.weekday() == entry.weekday or away == 0:
        return {"has_day": 1, "is_due": 1}
    return {"has_day": 1, "is_due": -1 if away > 2 * LEEWAY else (-1, 1)}


def _of_days(days, today):
    radian = DAYS_A_YEAR / math.tau  # in days, with the year as a circle
    mean = sum(cmath.exp(1j * (day + 0.5 - today) / radian) for day in days) / len(days)
    spread = radian * math.sqrt(2 * max(1 - abs(mean), 0))
    distance = radian * math.sqrt(2 * max(abs(mean) - mean.real, 0))
    weekdays, error = Counter(day % 7 for day in days), 0.05  # single precision, under a root
    return {
        "day_spread": (spread - error, spread + error),
        "out_of_season": tuple((distance + e) / (spread + 1 - e) for e in (-error, error)),
        "best_weekday": max(weekdays.values()) / (len(days) + 2),
        "this_weekday": weekdays[int(today) % 7] / (len(days) + 2),
    }


def _of_year(case, tag, today):
    numbers = re.findall(r"(?<!\d)(20\d\d(?!\d)|\d\d$)", tag.letters)
    if not numbers or not tag.posts[0].time:
        return {}
    year, is_whole = 2000 + int(numbers[-1][-2:]), len(numbers[-1]) == 4
    if year - tag.posts[0].created_at.year not in (range(-1, 4) if is_whole else range(2)):
        return {}
    past = max(1970 + today / DAYS_A_YEAR - (year + 1), 0)
    idle = (case.draft.time or case.now) - max(post.clock for post in tag.posts)
    is_over = min(past * DAYS_A_YEAR * SECONDS_A_DAY, idle) > GRACE
    is_renewed = is_over and is_whole and tag.letters not in case.runs
    return {"has_year": 1, "years_past": past, "has_new_year": is_renewed}
