"""The default method: an index proposes candidates, and a small network weighs their signals.

Start at `method.py`. docs/blend.md explains the whole.
"""
