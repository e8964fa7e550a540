"""Both stages of training, within a time budget, on the best device at hand."""

from collections.abc import Callable, Sequence
from functools import partial

from tagsmith.compiled import Array
from tagsmith.neural.budget import Budget
from tagsmith.neural.encoder import Encoder
from tagsmith.neural.mapping import (
    Labels,
    Mapping,
    Split,
    best_device,
    fine_tune,
    read_all,
    train_mapper,
)
from tagsmith.neural.pretrained import Pretrained


def train_stages(
    pretrained: Pretrained,
    texts: Sequence[str],
    labels: Labels,
    tag_vectors: Array,
    is_contrastive: bool,
    with_fine_tuning: bool,
    minutes: float,
    progress: Callable[[str, float], None],
) -> tuple[Encoder, Mapping]:
    """If the budget doesn't reach to all the texts, the last ones are used."""
    encoder, device = pretrained.frozen(), best_device()
    mapping = Mapping(encoder.width, tag_vectors, is_contrastive).to(device)
    if not texts:
        return encoder, mapping
    budget = Budget.of(minutes, pretrained.to(device), texts[-1000:])
    share = f" the newest {budget.posts:,} of" if budget.posts < len(texts) else ""
    encoding = partial(progress, f"Encoding{share} {len(texts):,} posts")
    texts, labels = texts[-budget.posts :], labels[-budget.posts :]
    split = Split.at_random(len(texts))

    is_on_gpu = device.type == "cuda"
    vectors = (
        read_all(pretrained, texts, encoding) if is_on_gpu else encoder.encode(texts, encoding)
    )
    train_mapper(mapping, vectors, labels, split, partial(progress, "Training the mapper"))
    if not with_fine_tuning:
        return encoder, mapping
    tuning = partial(progress, "Fine-tuning")
    fine_tune(pretrained, mapping, texts, labels, split, budget.tuning_tokens, tuning)
    return pretrained.frozen(), mapping
