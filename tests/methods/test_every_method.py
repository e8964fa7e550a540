"""What every method owes its users."""

import shutil
import subprocess
import sys

import pytest
from communities import TOPICS, community, hour, tags

import tagsmith.extras
from tagsmith import MissingExtraError, Post, Recommender
from tagsmith.methods import METHODS

DRAFTS = [" ".join(words.split()[:3]) for words in TOPICS.values()]


def train(method, encoder, posts, **settings):
    if METHODS[method].extra:
        settings |= {"encoder": encoder, "fine_tune": False}
    return Recommender.train(posts, method, **settings)


@pytest.fixture(scope="module", params=METHODS)
def path(request, tiny_encoder, tmp_path_factory):
    """A model whose encoder's folder is gone."""
    folder = tmp_path_factory.mktemp("method")
    encoder = shutil.copytree(tiny_encoder, folder / "encoder")
    train(request.param, str(encoder), community(300), max_posts=330).save(folder / "model")
    shutil.rmtree(encoder)
    return folder / "model"


@pytest.fixture
def model(path):
    return Recommender.load(path)


def test_the_obvious_tags_come_first_alone_and_in_a_batch(model):
    expected = [f"#{tag}" for tag in TOPICS]
    assert [model.suggest(draft)[0].tag for draft in DRAFTS] == expected
    assert [result[0].tag for result in model.suggest_many(DRAFTS * 80)] == expected * 80


def test_odd_drafts(model):
    assert model.suggest(" ") == []
    for text in ("zzz qqq", "https://example.org", "\ud800", "東京 🍵", "heron " * 10_000):
        assert all(0 < s.score <= 1 and s.reasons for s in model.suggest(text))


def test_typed_and_blocked_tags_and_completions(model):
    model.block("Sourdough")
    offered = tags(model.suggest("heron nest loaf #Birding", k=9, expand=2, expansion="local"))
    assert offered
    assert not {"#Birding", "#Sourdough"} & set(offered)
    assert tags(model.complete("pedal helmet commute", "bi")) == ["#BikeLanes", "#Birding"]


def test_a_tag_is_learned_and_forgotten_and_old_ones_stay(model, tmp_path):
    words = ["comet", "tail", "telescope"]
    model.learn(
        Post(
            f"my {words[i % 3]} {words[i % 3 - 1]} #CometWatch", f"new{i}", hour(300 + i / 9), id=i
        )
        for i in range(40)  # past max_posts
    )
    model.save(tmp_path / "m")
    for each in (model, Recommender.load(tmp_path / "m")):
        firsts = [each.suggest(draft)[0].tag for draft in [*DRAFTS, "comet tail telescope"]]
        assert firsts == [f"#{tag}" for tag in [*TOPICS, "CometWatch"]]
    model.forget(ids=range(40))
    assert "#CometWatch" not in tags(model.suggest("comet tail telescope", k=99))
    model.save(tmp_path / "m")
    assert b"cometwatch" not in (tmp_path / "m").read_bytes().lower()


def test_suggesting_needs_no_pytorch(path):
    code = "import sys, tagsmith as t; t.Recommender.load(sys.argv[1]).suggest('heron'); "
    code += "print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, path]).strip() == b"False"


@pytest.mark.parametrize("method", METHODS)
def test_a_few_posts_and_a_seed_give_one_model(method, tiny_encoder, tmp_path):
    for name in "ab":
        train(method, tiny_encoder, community(8)).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert train(method, tiny_encoder, ["heron #Birding"]).suggest("heron")[0].tag == "#Birding"


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr(tagsmith.extras, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[neural\]"'):
        Recommender.train(community(8), "hashet")
