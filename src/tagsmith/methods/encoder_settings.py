"""The settings of every method that reads with a sentence encoder."""

from pydantic import Field

from tagsmith.methods.protocol import Settings


class EncoderSettings(Settings):
    encoder: str = Field(
        "minilm", description="minilm, bert, use, mbert, multilingual, or any hub name or folder."
    )
    minutes: float = Field(
        15, gt=0, description="What training may take on two cores. Less cuts more."
    )
