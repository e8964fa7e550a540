"""A hashtag recommender that learns from a community's own posts."""
