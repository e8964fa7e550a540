import json
from pathlib import Path

import pytest

from tagsmith.sources import read_posts

SHARED = Path(__file__).parents[3] / "shared"
SAMPLES = SHARED / "samples" / "files"

pytestmark = [
    pytest.mark.skipif(not SHARED.exists(), reason="needs ../shared"),
    pytest.mark.filterwarnings("error"),
]


@pytest.mark.parametrize("name", [*sorted(p.name for p in SAMPLES.glob("*.csv")), "twint.json"])
def test_files_as_people_saved_them(name):
    expected = json.loads((SAMPLES / "expected.json").read_text())[name]
    posts = list(read_posts(SAMPLES / name))
    assert expected == {
        "posts": len(posts),
        "first_created_at": posts[0].created_at.isoformat(),
        "has_authors": any(post.author for post in posts),
        "tag": expected["tag"],
        "posts_with_tag": sum(expected["tag"] in post.tags for post in posts),
    }


def test_a_corpus():
    assert sum(1 for _ in read_posts(SHARED / "data" / "officials.jsonl.xz")) == 27_421
