"""The settings that the neural methods share."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import Field

from tagsmith.methods.protocol import Settings

Example = TypeVar("Example")


class TimedSettings(Settings):
    minutes: float = Field(
        15, gt=0, description="What training may take on two cores. Less cuts more."
    )


class EncoderSettings(TimedSettings):
    encoder: str = Field(
        "minilm", description="minilm, bert, use, mbert, multilingual, or any hub name or folder."
    )


class SupervisedSettings(TimedSettings):
    max_examples: int | None = Field(
        None, ge=1, description="The network trains on so many of the newest posts at most."
    )

    def capped(self, examples: Sequence[Example]) -> Sequence[Example]:
        """The last ones: a table that is trained on has its oldest posts first."""
        return examples[-self.max_examples :] if self.max_examples else examples
