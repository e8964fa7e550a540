from collections import Counter, defaultdict

import pytest
from communities import community, tags

from tagsmith import InputError, ModelFileError, Post, Recommender, UnsupportedError


class Votes:
    def __init__(self, power=1):
        self.power, self.votes = power, defaultdict(Counter)

    def fit(self, posts):
        for post in posts:
            assert "#" not in post.text
            for word in post.text.split():
                self.votes[word].update(post.tags)

    def scores(self, draft):
        total = sum((self.votes[word] for word in draft.text.split()), Counter())
        return {tag: count**self.power for tag, count in total.items()}


class LearningVotes(Votes):
    learn = Votes.fit


def test_a_users_class_trains_saves_and_forgets(tmp_path):
    posts = [*community(100), Post("comet #CometWatch", id=1)]
    model = Recommender.train(posts, Votes, power="0.5")
    assert model.settings.power == 0.5
    model.save(tmp_path / "m")
    with pytest.raises(ModelFileError, match="pass its class"):
        Recommender.load(tmp_path / "m")
    for each in (model, model.copy(), Recommender.load(tmp_path / "m", Votes)):
        assert tags(each.suggest("heron nest", k=1)) == ["#Birding"]
        assert tags(each.suggest("comet")) == ["#CometWatch"]
        each.forget(ids=1)
        assert each.suggest("comet") == []
    with pytest.raises(UnsupportedError):
        model.learn(posts)


def test_it_may_learn():
    model = Recommender.train(community(20), LearningVotes)
    model.learn(["comet #CometWatch"])
    assert tags(model.suggest("comet")) == ["#CometWatch"]


def test_it_may_be_named_and_coin_tags(tmp_path, monkeypatch):
    code = "class Echo:\n def fit(s, p): pass\n def scores(s, d): return {d.text: -3, '#b': -9}"
    (tmp_path / "my_echo.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    found = Recommender.train(["a #B"], "my_echo:Echo").suggest("Hi")
    assert [(s.tag, s.score, s.is_new) for s in found] == [("#Hi", 1, True), ("#B", 0.5, False)]
    for method, message in (("my_echo:Gone", "can't import"), (dict, "needs the methods")):
        with pytest.raises(InputError, match=message):
            Recommender.train(["a #B"], method)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"a": 0, "b": 3, "c": 1}, ["#b", "#c"]),
        ({"a": 0.1, "b": float("nan"), "c": 0.9}, ["#c", "#a"]),
        ({"a": -2, "b": 0}, ["#b", "#a"]),
    ],
)
def test_a_tag_without_a_vote_is_not_suggested(scores, expected):
    own = type("Own", (), {"fit": lambda *_: None, "scores": lambda *_: scores})
    assert tags(Recommender.train(["hi #a #b #c"], own).suggest("hi")) == expected


def test_arguments_that_are_no_data_keep_their_defaults(tmp_path):
    class Split(Votes):
        def __init__(self, power=1, split=str.split, parent: Votes | None = None):
            super().__init__(power)
            assert (split, parent) == (str.split, None)

    Recommender.train(community(20), Split, power=2).save(tmp_path / "m")
    assert Recommender.load(tmp_path / "m", Split).settings.power == 2
