import csv
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tagsmith import Post
from tagsmith.topics import AMBIGUOUS, NEUTRAL, Findings, Label, Topics

AB = Topics({"A": "a", "B": "b"})


def findings_of(posts, topics, by="week", groups=None):
    findings = Findings(AB, by)
    findings.add(posts, [Label(topic, 1, "hashtags") for topic in topics], groups)
    return findings


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_without_authors_the_interval_is_wilsons(hits):
    share = findings_of([Post("")] * 40, "A" * hits + "B" * (40 - hits)).overall()[0]
    expected = binomtest(hits, 40).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(expected, abs=1e-6)


def test_intervals_cover_the_truth_when_authors_repeat_themselves():
    """Wilson's interval for these 600 posts covers it about half of the time."""
    rng, covered = random.Random(0), 0
    posts = [Post("", author) for author in range(40) for _ in range(15)]
    for _ in range(200):
        leanings = [rng.betavariate(0.3, 0.7) for _ in range(40)]
        topics = ["A" if rng.random() < leanings[int(p.author)] else "B" for p in posts]
        share = findings_of(posts, topics).overall()[0]
        covered += share.low <= 0.3 <= share.high
    assert 180 <= covered <= 198


@given(
    st.lists(
        st.tuples(
            st.sampled_from([None, "x", "y"]),
            st.sampled_from(["A", "B", AMBIGUOUS, NEUTRAL]),
            st.sampled_from([None, 1, "2"]),
        ),
        min_size=1,
    )
)
def test_shares_add_up_and_lie_in_their_intervals(rows):
    authors, topics, groups = zip(*rows, strict=True)
    shares = list(findings_of([Post("", a) for a in authors], topics, "g", groups).shares())
    assert sum(share.posts for share in shares) == len(rows)
    assert sum(share.share for share in shares) == pytest.approx(len(set(groups)))
    assert all(0 <= s.low <= s.share <= s.high <= 1 and s.low < s.high for s in shares)


def test_weeks_begin_on_monday_in_utc():
    times = ["2024-03-03T23:59Z", "2024-03-04T00:30+01:00", "2024-03-04T00:00Z", "0001-01-01", None]
    findings = findings_of([Post("", created_at=time) for time in times], "AAAAA")
    assert findings.groups() == {"": 2, "2024-02-26": 2, "2024-03-04": 1}


def test_the_sample_is_drawn_evenly():
    findings = findings_of([Post(str(i // 1000)) for i in range(4000)], "A" * 4000)
    quarters = Counter(post.text for post, _ in findings.sample)
    assert quarters.total() == 100
    assert len(quarters) == 4
    assert max(quarters.values()) < 40


def test_files_hold_text_as_text(tmp_path):
    findings = findings_of([Post('=1+1, "é"\n', "@me")], "A", "party", ["=cmd"])
    findings.save_shares(tmp_path / "shares.csv")
    findings.save_sample(tmp_path / "sample.csv")
    first = rows_of(tmp_path / "shares.csv")[0]
    assert list(first.values())[:5] == ["'=cmd", "A", "1", "1", "1.000000"]
    assert rows_of(tmp_path / "sample.csv")[0]["text"] == '\'=1+1, "é"\n'


def test_a_column_may_have_the_name_of_a_result(tmp_path):
    findings_of([Post("")], "A", "topic", ["mine"]).save_shares(tmp_path / "shares.csv")
    first = rows_of(tmp_path / "shares.csv")[0]
    assert (first["group"], first["topic"]) == ("mine", "A")
