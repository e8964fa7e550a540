"""What the writers do with columns in Arrow."""

from collections.abc import Callable
from typing import Any

import polars as pl

from tagsmith.sources.cells import well_formed


def strings(texts: list[Any], mended: Callable[[str], str] = well_formed) -> pl.Series:
    """A column of texts and nulls. It can't hold half an emoji, so those are `mended`."""
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeEncodeError:
        return pl.Series([text and mended(text) for text in texts], dtype=pl.String)


def flattened(added: pl.DataFrame) -> pl.DataFrame:
    """For a table, where a list is its items with spaces between."""
    lists = pl.selectors.list()
    return added.with_columns(lists.cast(pl.List(pl.String)).list.join(" "))
