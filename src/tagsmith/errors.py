"""Errors that a user can act on. Each message is one line that names the cause."""


class TagsmithError(Exception):
    """The base of every error that tagsmith raises on purpose."""


class InputError(TagsmithError, ValueError):
    """Posts, a file of posts or an argument can't be used as given."""


class NothingToLearnError(InputError):
    """No post that was given has a hashtag."""


class ModelFileError(TagsmithError, ValueError):
    """A model file is missing, damaged, foreign or from a newer release."""


class UnsupportedError(TagsmithError):
    """The model's method lacks the ability that was asked for."""


class MissingExtraError(TagsmithError):
    """A method needs packages that the base install leaves out."""


class EncoderError(TagsmithError):
    """A pretrained encoder can't be downloaded or read."""
