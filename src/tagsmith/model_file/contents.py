"""What a model consists of, and the file's part for each."""

import os
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tagsmith.errors import ModelFileError
from tagsmith.methods import METHODS, method_named
from tagsmith.methods.protocol import INDEX, Method, SavesIndex, Settings
from tagsmith.model_file.archive import reading_model, write_model
from tagsmith.posts.saved import copy_of, state_of, table_from
from tagsmith.posts.table import PostTable
from tagsmith.rules import Rules
from tagsmith.support.locks import uncollected
from tagsmith.support.memory import release_freed
from tagsmith.support.state import State


@dataclass
class Contents:
    """All of a model that outlasts its process."""

    method: str
    settings: Settings
    table: PostTable
    scorer: Method
    rules: Rules
    bookmark: dict[str, Any] | None
    forgotten: int  # posts, since the last training

    @classmethod
    def load(cls, path: str | os.PathLike[str], own: type[Method] | None = None) -> Self:
        """With the user's `own` method, if one is given."""
        with reading_model(path) as parts:
            model, state = parts["model"].values, parts["method"]
            if (name := model["method"]) not in METHODS and not own:
                remedy = "pass its class to Recommender.load" if ":" in name else "upgrade tagsmith"
                raise ModelFileError(f"{path} needs the method {name!r}; {remedy}")
            method, rules = own or method_named(name), Rules(**model["rules"])
            settings = method.Settings.checked(model["settings"])
            with uncollected():
                table = table_from(parts["posts"], rules.mine)
            for key, array in state.arrays.items():  # a method may write to any but its index
                state.arrays[key] = array if key.startswith(INDEX) else array.copy()
            scorer = method.restore(table, settings, state)
            bookmark, forgotten = model["bookmark"], int(model["forgotten"])
            return cls(name, settings, table, scorer, rules, bookmark, forgotten)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Whole or not at all."""
        settings, rules = (each.model_dump(mode="json") for each in (self.settings, self.rules))
        model = State(values={"method": self.method, "settings": settings, "rules": rules})
        model.values |= {"bookmark": self.bookmark, "forgotten": self.forgotten}
        release_freed()
        scorer = self.scorer
        method = scorer.state_with_index() if isinstance(scorer, SavesIndex) else scorer.state()
        write_model(path, {"model": model, "posts": state_of(self.table), "method": method})

    def copy(self) -> Self:
        """It shares nothing that changes."""
        table = copy_of(self.table, np.flatnonzero(self.table.alive))
        scorer = self.scorer.restore(table, self.settings, deepcopy(self.scorer.state()))
        return replace(self, table=table, scorer=scorer, bookmark=deepcopy(self.bookmark))
