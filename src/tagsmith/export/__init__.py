"""Writing a file's rows back out, with the suggested tags added."""

from tagsmith.export.writer import FORMATS, RowWriter, open_writer

__all__ = ["FORMATS", "RowWriter", "open_writer"]
