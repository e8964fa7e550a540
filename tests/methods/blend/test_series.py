from datetime import UTC, datetime, timedelta
from itertools import cycle

import pytest

from tagsmith import Post, Recommender

START = datetime(2024, 3, 1, 9, tzinfo=UTC)


def diary(tags_by_day, **settings):
    things = cycle(["mill", "weir", "barn", "oak", "gate"])
    posts = [
        Post(f"Sketch of the {next(things)} at dawn #{tag}", "ana", START + timedelta(day))
        for day, tag in tags_by_day.items()
    ]
    return Recommender.train(posts, **settings)


def suggested(model, day, author="ana"):
    draft = Post("Sketch of the bridge at dawn", author, START + timedelta(day))
    return {s.tag: s for s in model.suggest(draft, 10)}


@pytest.mark.parametrize(
    ("tags_by_day", "day", "expected"),
    [
        ({0: "Day7", 1: "Day8", 2: "Day9"}, 3, "#Day10"),
        ({0: "Page_007", 9: "Page_008", 11: "Page_009"}, 30, "#Page_010"),
        ({0: "daily120", 6: "daily126", 20: "daily140"}, 24, "#daily144"),
        ({0: "Psalm1_4", 1: "Psalm1_5", 2: "Psalm1_6"}, 3, "#Psalm1_7"),
    ],
)
def test_the_next_in_a_series_is_offered_as_the_author_writes_it(tags_by_day, day, expected):
    found = suggested(diary(tags_by_day), day)[expected]
    assert found.is_new and found.reasons[0] == f"follows #{[*tags_by_day.values()][-1]}"


@pytest.mark.parametrize("days", [6, 59])
def test_a_daily_writer_is_offered_todays_number_first_and_no_earlier_one_with_confidence(days):
    found = suggested(diary({day: f"Day{day}" for day in range(1, days + 1)}), days + 1)
    first, *others = found.values()
    assert first.tag == f"#Day{days + 1}" and not any(s.is_confident for s in others)


def test_it_is_offered_to_nobody_else_and_not_without_coining():
    days = {0: "Day7", 1: "Day8", 2: "Day9"}
    assert "#Day10" not in suggested(diary(days), 3, "ben")
    assert "#Day10" not in suggested(diary(days, coin=False), 3)


def test_numbers_that_neither_count_posts_nor_days_make_no_series():
    found = suggested(diary({0: "Route66", 1: "Route101"}), 2)
    assert {tag for tag in found if tag.startswith("#Route")} == {"#Route66", "#Route101"}
