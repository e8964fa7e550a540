"""Suggestions over HTTP, from a model that follows a store's log."""
