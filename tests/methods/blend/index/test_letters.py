from itertools import islice, product

from tagsmith import Recommender
from tagsmith.methods.blend.index import checking


def test_a_flood_of_tags_with_the_same_letters_leaves_a_model_that_opens(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "LONGEST_RUN", 200)
    alike = islice(map("".join, product("aàáâ", "b", "aàáâ", "c", "aàáâ", "d", "eèéê")), 250)
    posts = [f"post number {n} #{tag}" for n, tag in enumerate(alike)]
    Recommender.train([*posts, "nothing like it #Quokka"]).save(tmp_path / "model")
    found = Recommender.load(tmp_path / "model").suggest("a quokka")
    assert ("#Quokka", False, "spelled in your draft") in [
        (s.tag, s.is_new, s.reasons[0]) for s in found
    ]
