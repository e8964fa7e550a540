"""Who wrote a table's posts, and which names mean the same author."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from tagsmith.post import account_key
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.identity import author_key
from tagsmith.support.arrays import Array

Default = TypeVar("Default")


class Authors:
    """Each spelling of a name has a number, and an author goes by that of their first."""

    def __init__(self, names: Iterable[str] = (), own_names: Sequence[str] = ()) -> None:
        """The accounts in `own_names` are made one author."""
        self.names = list(dict.fromkeys(filter(None, names)))
        self._spellings = dict(zip(self.names, range(len(self.names)), strict=True))
        self._by_key: dict[str, int] = {}
        keys = map(account_key, self.names)
        self._firsts = list(map(self._by_key.setdefault, keys, range(len(self.names))))
        self._by_user: dict[str, list[str]] = {}  # the keys of user@server, on every server
        for key in self._by_key:
            self._list_by_user(key)
        self._by_hash: dict[int, list[int]] = {}  # made as forgetting needs it,
        self._hashed = 0  # for so many names

        for name in own_names:
            if len(self.meant(name)) != 1:
                self.add(name)
        joined = [self._spellings[self.meant(name)[0]] for name in own_names]
        self.own_names, self._joined = own_names, set(joined)
        self.own = next(iter(joined), None)  # the author whom those accounts make up

    def add(self, name: str | None) -> int:
        """The number of this very spelling."""
        if not name:
            return NOBODY
        if name not in self._spellings:
            key, self._spellings[name] = account_key(name), len(self.names)
            if key not in self._by_key:
                self._list_by_user(key)
            self._firsts.append(self._by_key.setdefault(key, len(self.names)))
            self.names.append(name)
        return self._spellings[name]

    def add_all(self, names: Sequence[str | None]) -> tuple[list[int], list[int]]:
        """The numbers of these spellings, and of their authors."""
        known = self._spellings
        spellings = [known[name] if name in known else self.add(name) for name in names]
        return spellings, list(map(self.author_of, spellings))

    def meant(self, name: str) -> list[str]:
        """The accounts that go by a name. With no server, it may mean several."""
        key = account_key(name)
        keys = [key] if key in self._by_key else self._by_user.get(key, [])
        return [self.names[self._by_key[key]] for key in keys]

    def get(self, name: str | None, default: Default = None) -> int | Default:  # type: ignore[assignment]
        """The number of the one author who goes by a name."""
        meant = [name] if name in self._spellings else self.meant(name) if name else []
        return self.author_of(self._spellings[meant[0]]) if len(meant) == 1 else default

    def author_of(self, spelling: int) -> int:
        """The number of the author whose name has this spelling."""
        number = NOBODY if spelling == NOBODY else self._firsts[spelling]
        return self.own if self.own is not None and number in self._joined else number

    def authors_of(self, spellings: Array) -> Array:
        """`author_of` each."""
        numbers = np.array([*self._firsts, NOBODY], np.int32)
        numbers[np.isin(numbers, list(self._joined))] = self.own or 0
        return numbers[spellings]

    def spellings_of(self, author_keys: Iterable[int]) -> list[int]:
        """The numbers of all that have one of these hashes."""
        for number in range(self._hashed, len(self.names)):
            self._by_hash.setdefault(author_key(self.names[number]), []).append(number)
        self._hashed = len(self.names)
        return [number for key in author_keys for number in self._by_hash.get(key, ())]

    def _list_by_user(self, key: str) -> None:
        if "@" in key:
            self._by_user.setdefault(key.partition("@")[0], []).append(key)
