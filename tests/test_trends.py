from datetime import timedelta

from communities import hour

from tagsmith import Post, Recommender
from tagsmith.trends import trending


def crowd(tag, authors, day, more=""):
    return [Post(f"hi #{tag} {more}", f"a{n}", hour(24 * day)) for n in range(authors)]


def test_a_trend_outdoes_its_usual_number_of_authors():
    posts = [post for day in range(4) for post in crowd("Daily", 20, day) + crowd("Up", 2, day)]
    posts += crowd("Daily", 20, 4) + crowd("Up", 8, 4) + crowd("New", 5, 4) + crowd("Few", 2, 4)
    new, up = trending(posts)
    assert (new.tag, new.score, up.tag, up.score) == ("#New", 25, "#Up", (8 - 2) ** 2 / 2)
    assert (up.authors, up.usual, up.history[-6:]) == (8, 2, (0, 2, 2, 2, 2, 8))
    assert [trend.tag for trend in trending(posts, at=hour(1))] == ["#Daily"]
    assert trending(posts, at=hour(0) - timedelta(1)) == trending([]) == []


def test_days_without_posts_do_not_make_a_steady_tag_trend():
    assert trending(crowd("Daily", 9, 0) + crowd("Daily", 9, 1) + crowd("Daily", 9, 9)) == []


def test_floods_stuffing_and_offence_make_no_trend():
    posts = [Post(f"buy {i} #Spam", "spammer", hour(i / 1000)) for i in range(5000)]
    posts += crowd("Stuffed", 20, 0, " ".join(f"#t{n}" for n in range(30))) + crowd("FuckIt", 9, 0)
    assert trending(posts) == []
    assert [trend.tag for trend in trending(posts, as_is=True)] == ["#FuckIt"]


def test_a_models_trends_and_history_follow_its_rules_and_deletions():
    model = Recommender.train(crowd("Tea", 4, 0) + crowd("Tea", 9, 2) + crowd("Rain", 4, 2))
    assert [trend.tag for trend in model.trending()] == ["#Rain", "#Tea"]
    model.block("tea")
    model.forget(authors="a0")
    assert [(trend.tag, trend.authors) for trend in model.trending()] == [("#Rain", 3)]
    days = [(day.date, day.posts, day.authors) for day in model.history("#TEA")]
    assert days == [(hour(0).date(), 3, 3), (hour(48).date(), 8, 8)]
