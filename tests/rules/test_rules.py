import json
from datetime import date
from functools import cache

import numpy as np
import pytest
from communities import community, hour, tags
from hypothesis import given
from hypothesis import strategies as st
from typer import BadParameter

from tagsmith import InputError, Post, Recommender, Rules
from tagsmith.cli import app
from tagsmith.methods.protocol import Scores
from tagsmith.posts.changes import table_of
from tagsmith.ranking import Ranking, Request
from tagsmith.rules import Policy
from tagsmith.rules.offensive import OffensiveWords
from tagsmith.text.keys import tag_keys

SCORES = {"USpol": 0.5, "uspoli": 0.4, "Tea": 0.55, "Cats": 0.3, "cat": 0.25, "FuckThis": 0.2}
SCORES |= {"Cafés": 0.15, "cafe": 0.1, "Rain": 0.05}


class Fixed:
    def fit(self, posts):
        pass

    def scores(self, draft):
        return SCORES


@pytest.fixture
def house():
    """Each tag has an author of its own. Ana also used #uspoli and #Cats."""
    posts = [Post(f"hi #{tag}", f"by_{tag}", hour(0)) for tag in SCORES]
    posts += [Post("yo #uspoli #USpol", "ana", hour(1)), Post("yo #Cats", "ana@home", hour(2))]
    return Recommender.train(posts, Fixed)


def offered(model, draft="hello", **options):
    return " ".join(tags(model.suggest(draft, k=20, **options)))


def test_a_writer_is_spared_offensive_and_near_identical_tags(house):
    assert offered(house) == "#Tea #USpol #uspoli #Cats #cat #Cafés #Rain"
    assert offered(house, as_is=True).split() == [
        f"#{tag}" for tag in sorted(SCORES, key=SCORES.get, reverse=True)
    ]
    assert "#Cafés" not in offered(house, "hello #cafe")
    assert "#FuckThis" in offered(house, Post("hello", "by_FuckThis"))
    house.rules = Rules(allow_offensive=True)
    assert "#FuckThis" in offered(house)


def test_blocking_with_wildcards_and_unblocking(house):
    house.block(["us*", "#CA?", "[t]ea"])
    assert offered(house) == "#Tea #Cats #Cafés #Rain"
    house.unblock("US*")
    assert offered(house).startswith("#Tea #USpol #uspoli")


def test_an_approved_list_alone(house, model):
    house.rules = Rules(approved=["rain", "#FuckThis", "Unknown"], blocked="tea")
    assert offered(house) == "#FuckThis #Rain"
    model.rules = Rules(approved="Sourdough")
    assert offered(model, "heron nest binoculars") == "#Sourdough"


def test_aliases_merge_scores_and_counts(house):
    house.rules = Rules(aliases={"#USpoli": "#USPol"})
    best = house.suggest("hello")[0]
    assert (best.tag, best.score, best.authors) == ("#USPol", pytest.approx(1 - 0.5 * 0.6), 3)
    assert "#uspoli" not in offered(house, as_is=True)
    assert "#USPol" not in offered(house, "hello #uspoli")
    top = house.tags()[0]
    assert (top.tag, top.posts, top.authors) == ("#USPol", 3, 3)
    assert len(house.posts("uspol")) == 3
    assert [(t.tag, t.authors) for t in house.trending()] == [("#USPol", 3)]


def test_an_alias_may_mean_a_tag_that_nobody_has_used(house):
    house.rules = Rules(aliases={"tea": "Chai", "chai": "MasalaChai"}, spellings=["RAIN"])
    assert offered(house).split()[:: len(offered(house).split()) - 1] == ["#MasalaChai", "#RAIN"]


def test_completion_finds_a_tag_through_its_alias():
    model = Recommender.train(community(40), "knn")
    model.rules = Rules(aliases={"Sourdough": "Bread"})
    assert tags(model.complete("loaf and crust", "br")) == ["#Bread"]


def test_a_campaign_is_offered_up_to_its_day(house):
    house.rules = Rules(campaigns={"#SpringFair": "2026-05-01", "Forever": date(9000, 1, 1)})
    during = house.suggest(Post("hello", created_at="2026-05-01T23:00"), k=3, min_score=0.5)
    assert tags(during) == ["#SpringFair", "#Forever", "#Tea"]
    assert during[0].reasons == ["your campaign, until 2026-05-01"]
    assert offered(house, Post("hello", created_at="2026-05-02")).startswith("#Forever #Tea")
    assert "#Forever" not in offered(house, "hello #forever") + offered(house, as_is=True)


def test_my_accounts_are_one_author(house, tmp_path):
    house.rules = Rules(mine=["ana", "ana@home", "by_Cats", "by_FuckThis"])
    house.save(tmp_path / "m")
    for model in (house, house.copy(), Recommender.load(tmp_path / "m", Fixed)):
        scores = {s.tag: (s.score, s.authors) for s in model.suggest("hello", k=20)}
        assert scores["#Cats"] == (pytest.approx(0.3), 1)
        assert "#FuckThis" in scores
    assert house.forget(authors="ana@home") == 1
    house.rules = house.rules.without(["ana", "ana@home", "by_Cats", "by_FuckThis"])
    assert {post.author for post in house.posts("uspol")} == {"ana", "by_USpol"}
    assert offered(house).startswith("#Tea")


def test_a_habit_carries_from_one_of_my_accounts_to_another(model):
    model.learn(Post(f"note {i} #MyShop", "me@x", hour(400 + i)) for i in range(20))
    model.learn(community(200))
    draft = Post("a plain note", "me@bluesky")
    before = {s.tag: s.score for s in model.suggest(draft, k=20)}.get("#MyShop", 0)
    model.rules = Rules(mine=["me@x", "me@bluesky"])
    best = model.suggest(draft)[0]
    assert (best.tag, best.reasons[0][:11]) == ("#MyShop", "you used it")
    assert best.score > before


def test_author_counts_follow_learning_and_forgetting(model):
    def authors():
        return model.complete("", "birding")[0].authors

    before = authors()
    assert before == len({post.author for post in model.posts("Birding")})
    model.learn(Post(f"a wren {i} #Birding", "newcomer") for i in range(2))
    assert authors() == before + 1
    assert (model.authors()["newcomer"], model.latest) == (2, hour(399))
    model.forget(authors="newcomer")
    assert authors() == before


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"aliases": {"a": "b", "B": "#A"}}, "would stand for itself"),
        ({"campaigns": {"a": "soon"}}, "rule campaigns: .*date"),
        ({"campaigns": {"a": "01/05/2027"}}, "not a date such as 2027-03-01"),
        ({"campaigns": {"Spring fair!": "2026-01-01"}}, "no hashtag on any platform"),
        ({"aliases": {"year": "2026"}}, "no hashtag on any platform"),
        ({"campaigns": {"#a #b": "2026-01-01"}}, "not one tag"),
        ({"approved": "a*"}, "not one tag"),
        ({"blocked": "*a*b*c*d*"}, "wildcards"),
        ({"block": "a"}, "no such rule"),
    ],
)
def test_bad_rules(rules, message):
    with pytest.raises(InputError, match=message):
        Rules(**rules)


def test_offensive_words_in_the_communitys_language():
    english = OffensiveWords(["the heron is on the weir"])
    for tag in ("#FuckMondays", "#fuckmondays", "#Total_Bullshit", "#WhitePower", "#shitshow"):
        assert english.are_in(tag), tag
    for tag in ("#Scunthorpe", "#therapist", "#classic", "#Hancock", "#Gay", "#Boycott", "#nicht"):
        assert not english.are_in(tag), tag
    for tag in ("#Sluts", "#TotalWankers", "#f_u_c_k", "#SiegHeil", "#NoFaggots"):
        assert english.are_in(tag), tag
    for tag in ("#Spices", "#Assess", "#Titus", "#WhoRemembers", "#Shoes"):
        assert not english.are_in(tag), tag
    assert not english.are_in("#Schlampe")
    assert OffensiveWords(["das ist doch nicht mehr zu fassen"]).are_in("#Schlampe")


@pytest.mark.parametrize("english_posts", [0, 40])
def test_a_language_that_the_model_learns_later_brings_its_offensive_words(english_posts):
    model = Recommender.empty()
    model.learn([f"The heron is on the weir, day {n} #Birds" for n in range(english_posts)])
    draft = "Das ist doch nicht zu fassen mit der Bahn"
    for n in range(30):
        model.suggest(draft)
        model.learn([Post(f"{draft} um {n} Uhr #Bahn #Arschloch", f"author{n}")])
    assert "#Arschloch" in tags(model.suggest(draft, as_is=True))
    assert "#Arschloch" not in tags(model.suggest(draft))


@cache
def english_words():
    return OffensiveWords(["the heron is on the weir"])


PARTS = [
    "ass",
    "Ass",
    "Shit",
    "shit",
    "s",
    "White",
    "power",
    "Nigg",
    "a",
    "r",
    "_",
    "É",
    "ß",
    "4",
    "ｓ",
]


@given(st.lists(st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join)))
def test_offensive_tags_are_the_same_in_bulk(spellings):
    words = english_words()
    one_by_one = [at for at, spelling in enumerate(spellings) if words.are_in(spelling)]
    assert words.among(tag_keys(spellings), spellings) == one_by_one


@given(st.lists(st.integers(0, 3), min_size=300, max_size=300), st.sets(st.integers(0, 299)))
def test_ranking_equals_a_stable_sort_of_what_is_allowed(values, blocked):
    table = wide_table()
    house = Policy(Rules(blocked=[f"t{n}" for n in blocked]), table)
    scores = Scores(np.arange(300)[None], np.array([values]) / 3)
    found = Ranking(Request(5), house, None).ranked([Post("x")], scores)
    allowed = [n for n in range(300) if values[n] and n not in blocked]
    assert list(found.tags) == [f"#t{n}" for n in sorted(allowed, key=lambda n: -values[n])[:5]]


@cache
def wide_table():
    table, _ = table_of([Post("", tags=[f"t{n}" for n in range(300)])])
    return table


def test_my_accounts_leave_the_nearness_of_tags_alone(model):
    model.learn(Post(f"crumbs {i} #Birding #Sourdough", "ana") for i in range(20))
    before = model.related("Birding")
    model.rules = Rules(mine=["ana"])
    assert [(s.tag, s.score) for s in model.related("Birding")] == [("#Sourdough", before[0].score)]


def test_removing_a_tag_drops_the_aliases_that_mean_it():
    assert Rules(aliases={"a": "B", "c": "D"}).without("#b").aliases == {"c": "D"}


@pytest.fixture
def run(model, tmp_path, monkeypatch, capsys):
    """Runs a command beside the model `m`. Gives its JSON, and what it told the user."""
    monkeypatch.chdir(tmp_path)
    model.learn(Post(f"note {i} #MyShop", "Ana@home.example", hour(400 + i)) for i in range(20))
    model.save("m")

    def run(*arguments):
        app([*arguments, "--json"], standalone_mode=False)
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    return run


def test_the_command(run, tmp_path):
    saved, _ = run(
        *("rules", "m", "--block", "bike*", "--alias", "#Birding=#Birds", "--mine", "bo"),
        *("--campaign", "Fair=2030-01-01", "--spelling", "SourDough", "--allow-offensive"),
    )
    assert Rules(**saved) == Recommender.load("m").rules != Rules()
    (tmp_path / "rules.json").write_text(json.dumps(saved | {"blocked": ["x"]}))
    edited, _ = run("rules", "m", "--from", "rules.json", "--remove", "fair", "--remove", "bo")
    assert edited == saved | {"blocked": ["x"], "campaigns": {}, "mine": []}


def test_an_account_is_found_as_people_type_it(run):
    def suggested(author):
        return run("suggest", "m", "hello", "--author", author, "--platform", "X")[0]

    assert suggested("@ana") == suggested("Ana@home.example") != suggested("anna")
    rules, told = run("rules", "m", "--mine", "@ana", "--mine", "anna")
    assert rules["mine"] == ["Ana@home.example", "anna"]
    assert told.startswith("m has no post by anna yet")
    assert run("rules", "m", "--remove", "@ANA")[0]["mine"] == ["anna"]


def test_training_again_keeps_the_rules(run, tmp_path):
    (tmp_path / "posts.txt").write_text("tea for two #Tea\ncake for one #Cake\n")
    rules, _ = run("rules", "m", "--block", "tea", "--mine", "bo")
    assert "Kept the house rules" in run("train", "posts.txt", "-o", "m", "--method", "popular")[1]
    model = Recommender.load("m")
    assert (model.rules, tags(model.suggest("tea"))) == (Rules(**rules), ["#Cake"])


def test_choices_for_one_tag_are_not_appended(run):
    with pytest.raises(BadParameter, match="no post to --append"):
        run("suggest", "m", "A heron #bi", "--complete", "bi", "--append")


def test_a_renamed_tag_is_not_new_and_keeps_its_neighbours(model):
    model.learn(Post(f"crumbs {i} #Birding #Sourdough") for i in range(5))
    model.rules = Rules(aliases={"Birding": "Birds"})
    found = model.suggest("heron nest reeds", k=1, expand=1, expansion="local")
    assert [(s.tag, s.is_new) for s in found] == [("#Birds", False), ("#Sourdough", False)]


def test_stored_rules_open_under_todays_keys():
    stored = {"aliases": {"i\u0307stanbul": "istanbul", "あ~": "Wave"}, "blocked": ["i\u0307yi"]}
    assert Rules(**stored) == Rules(aliases={"あ〜": "Wave"}, blocked=["iyi"])


@pytest.mark.parametrize(
    ("about", "draft", "fits"),
    [
        ([], "A heron on its nest", True),
        ([], "Our colleague Sam died on Tuesday, and we will miss her", False),
        (["plant sale", "raffle"], "Tickets for the Raffles are on sale", True),
        (["plant sale", "raffle"], "A heron on its nest", False),
        (["Come and see the warbler in the reeds"], "A heron on its nest", True),
        (["Come and see the warbler in the reeds"], "Solar panel and battery", False),
        (["heron"], "Dad passed away. He loved that heron", False),
    ],
)
def test_a_campaign_goes_on_the_posts_that_it_is_about(model, about, draft, fits):
    model.rules = Rules(campaigns={"Fair": "2099-01-01"}, campaign_about={"#fair": about})
    assert ("#Fair" in [s.tag for s in model.suggest(draft) if s.is_confident]) == fits


def test_a_campaign_has_a_start_which_goes_with_it(model):
    model.rules = Rules(campaigns={"Fair": "2030-05-09"}, campaign_starts={"Fair": "2030-05-01"})
    days = ["2030-04-30", "2030-05-01", "2030-05-09", "2030-05-10"]
    found = model.suggest_many([Post("heron", created_at=day) for day in days], 1)
    assert [best.tag == "#Fair" for (best,) in found] == [False, True, True, False]
    assert model.rules.without("Fair") == Rules()
    with pytest.raises(InputError, match="after it ends"):
        model.rules.but(campaign_starts={"Fair": "2031-01-01"})


def test_a_short_weak_tag_does_not_take_the_place_of_one_that_is_too_long(model):
    draft = "solar turbine grid battery panel " + "." * 238
    assert model.suggest(draft, 1)[0].tag == "#CleanEnergy"
    assert all(suggestion.is_confident for suggestion in model.suggest(draft, 20, platform="x"))
