import pickle
from datetime import UTC, datetime

import pytest

from tagsmith import InputError, Post


def test_tags_are_keys_in_order_each_once():
    assert Post("#Tea and #Cake and #TEA").tags == ("tea", "cake")


def test_given_tags_stand_in_for_the_texts():
    assert Post("#ignored", tags=["#Tea-Time", "New York"]).tags == ("tea-time", "newyork")
    assert Post("#ignored", tags=[]).tags == ()
    assert Post("", tags="tea, #cake").tags == ("tea", "cake")


def test_fields_are_normalised():
    post = Post("x", author=7, created_at="2024-03-01 09:30", id=12)
    assert post == Post("x", "7", datetime(2024, 3, 1, 9, 30, tzinfo=UTC), "12")
    assert pickle.loads(pickle.dumps(post)) == post


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": None}, "must be a string"),
        ({"text": "x" * 100_001}, "limit is 100,000"),
        ({"text": "x", "created_at": "yesterday"}, "not a time"),
        ({"text": "x", "id": 1.5e18}, "whole number"),
        ({"text": "x", "tags": [1]}, "must be strings"),
    ],
)
def test_bad_fields_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Post(**arguments)
