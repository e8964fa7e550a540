"""HASHET's settings."""

from pydantic import Field

from tagsmith.methods.encoder_settings import EncoderSettings, SupervisedSettings


class HashetSettings(EncoderSettings, SupervisedSettings):
    fine_tune: bool = Field(True, description="Go on to stage 2, which trains the encoder too.")
    language: str = Field("en", description="Of stop words, lemmas and stems: a two-letter code.")
    trend_threshold: int = Field(
        10, ge=1, description="Uses within a day that make a tag trend, and `learn` take it in."
    )
    decay: float = Field(0, ge=0, description="The default of the query's `decay`, for each day.")
