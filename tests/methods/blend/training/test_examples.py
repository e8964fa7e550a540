from tagsmith import Post, Recommender
from tagsmith.post import LONGEST_POST


def test_a_post_may_outgrow_the_limit_once_its_tags_are_words():
    texts = [f"#TheOldMillByTheWeir at {hour} ".ljust(LONGEST_POST, "x") for hour in range(30)]
    assert Recommender.train(map(Post, texts)).post_count == len(texts)
