"""The tables. Stores outlive releases: a change here needs a new VERSION, and an upgrade."""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, MetaData, Table, Text

VERSION = 1

TABLES = MetaData()
_KEY = BigInteger().with_variant(Integer, "sqlite")  # which makes it SQLite's own row number

about = Table(
    "tagsmith_store",
    TABLES,
    Column("version", Integer, nullable=False),
    Column("identity", Text, nullable=False),  # random: tells this log from one made in its place
)

# An erased entry keeps its row, with every column but `position` and `kind` emptied. Were rows
# deleted, SQLite would move their neighbours between pages, and leave copies of those behind.
log = Table(
    "tagsmith_log",
    TABLES,
    Column("position", _KEY, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),  # post, deletion, or a note's topic
    Column("post", BigInteger),  # a hash of the post's identity
    Column("author", BigInteger),  # a hash of its author
    Column("body", Text),  # JSON
    Column("data", LargeBinary),
)
Index("tagsmith_log_post", log.c.post)
Index("tagsmith_log_author", log.c.author)
has_data = log.c.data.is_not(None)
Index("tagsmith_log_data", log.c.kind, sqlite_where=has_data, postgresql_where=has_data)

deleted = Table(
    "tagsmith_deleted",
    TABLES,
    Column("post", _KEY, primary_key=True, autoincrement=False),
)

cursors = Table(
    "tagsmith_cursors",
    TABLES,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),  # JSON
)
