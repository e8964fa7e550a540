import numpy as np
import pytest
from communities import community, hour, tags

from tagsmith import InputError, Post, Recommender
from tagsmith.methods.hashet.preprocessing import Preprocessor
from tagsmith.methods.hashet.space import Space


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "The mice VOTED #GoVoting at cafés https://a.org/b @ana",
            "mous vote #govoting cafe",
        ),
        ("de", "Die Häuser und #Wähler", "haus #wähler"),
    ],
)
def test_preprocessing(language, text, expected):
    assert Preprocessor(language).sentences([Post(text)]) == [expected.split()]


def test_bigrams_join_words_but_never_hashtags():
    posts = [Post(f"san francisco #Bay #Area x{i} y{i} z{i} w{i} q{i}") for i in range(30)]
    posts += [Post(f"other{i} words{i}") for i in range(200)]
    assert Preprocessor("en").fit(posts)[0][:3] == ["san_francisco", "#bay", "#area"]


def test_an_unknown_language():
    with pytest.raises(InputError, match="language"):
        Recommender.train(community(5), "hashet", language="english")


def test_an_update_places_the_new_tag_and_moves_no_other_vector():
    sentences = Preprocessor("en").fit(community(300))
    old = Space.train(sentences, 0, lambda share: None)
    herons = [[w.replace("#birding", "#herons") for w in s] for s in sentences if "#birding" in s]
    new = old.continued(sentences + herons, {"#herons"}, 300, 0)
    vectors = dict(zip(new.words, new.vectors, strict=True))
    assert np.array_equal([vectors[word] for word in old.words], old.vectors)
    likeness = {w: v @ vectors["#herons"] / np.linalg.norm(v) for w, v in vectors.items()}
    assert max((w for w in old.words if w[0] == "#"), key=likeness.get) == "#birding"


def test_a_tag_is_taken_in_when_it_passes_the_threshold_within_a_day(tiny_encoder):
    settings = {"encoder": tiny_encoder, "fine_tune": False, "trend_threshold": 3, "decay": 0.5}
    model = Recommender.train(community(300), "hashet", **settings)
    for when in (300, 330, 340):
        model.learn([Post("comet tail #CometWatch", created_at=hour(when))])
        assert "#CometWatch" not in tags(model.suggest("comet tail"))
    model.learn([Post("comet tail #CometWatch", created_at=hour(350))])
    assert model.suggest("heron nest")[0].tag == "#CometWatch"  # by decay: the others are days old
    assert model.suggest("heron nest", decay=0)[0].tag == "#Birding"
    assert len(model.related("birding")) == 4


def test_both_stages_train_a_real_encoder(minilm):
    stages = []
    model = Recommender.train(
        community(200),
        "hashet",
        encoder=minilm,
        minutes=0.3,
        progress=lambda s, _: stages.append(s),
    )
    assert {"Word2Vec", "Training the mapper", "Fine-tuning"} <= set(stages)
    paraphrases = {"baking bread": "#Sourdough", "a flock of geese": "#Birding"}
    assert {text: model.suggest(text)[0].tag for text in paraphrases} == paraphrases
