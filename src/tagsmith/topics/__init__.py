"""Topics: a map of a community's hashtags, and a topic for every post. See docs/topics.md."""

import lazy_loader

# `tag` needs only the labels, and must not wait for what the map is made with.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
