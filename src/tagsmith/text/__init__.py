"""From characters to hashtags and words."""
