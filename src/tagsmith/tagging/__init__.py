"""From files of posts to the same rows with tags: one file, or many, here or on a cluster."""

from tagsmith.tagging.partitions import tag_files
from tagsmith.tagging.rows import Tagging

__all__ = ["Tagging", "tag_files"]
