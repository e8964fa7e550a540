"""HASHET's semantic mapping model (section 4.1): an encoder, an MLP, and their training."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tagsmith.compiled import Array
from tagsmith.neural.encoder import batches_by_length, token_ids
from tagsmith.neural.pretrained import Pretrained

HIDDEN = (350, 250)
FROZEN_RATE, FINE_TUNING_RATE = 1e-3, 3e-5
PATIENCE = 3  # checks of the validation split with no gain
VALIDATION_SHARE, MOST_VALIDATION = 0.1, 2000
SCALE = 20  # of cosines, in the contrastive loss
TOKENS_A_STEP = 1200  # about 32 posts

Item = TypeVar("Item")
Progress = Callable[[float], None]
Labels = Sequence[Sequence[int]]  # for each post, its tags' rows in the tag vectors


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """The caller's own random numbers go on undisturbed afterwards."""
    with torch.random.fork_rng(devices=[0] if torch.cuda.is_available() else []):
        torch.manual_seed(seed)
        yield


class Mapping(nn.Module):
    """The MLP of equations 2 to 4, with the tag vectors that it aims at.

    The paper's loss is the cosine distance to a post's target, and its tag vectors stay fixed. The
    contrastive loss is a softmax over the cosines to every tag, and lets their vectors move.
    """

    def __init__(self, width: int, tag_vectors: Array, is_contrastive: bool) -> None:
        super().__init__()
        widths = (width, *HIDDEN, tag_vectors.shape[1])
        self.layers = nn.ModuleList(map(nn.Linear, widths, widths[1:]))
        self.is_contrastive = is_contrastive
        self.dropout = nn.Dropout(0.2 if is_contrastive else 0.0)
        self.tag_vectors = nn.Parameter(torch.tensor(tag_vectors), requires_grad=is_contrastive)

    def forward(self, vectors: Tensor) -> Tensor:
        # Encoders differ in scale. At this one, every input has a variance of about 1.
        hidden = functional.normalize(vectors.float()) * math.sqrt(vectors.shape[1])
        for layer in self.layers[:-1]:
            hidden = self.dropout(functional.relu(layer(hidden)))
        return self.layers[-1](hidden)

    def targets(self, labels: Labels) -> Tensor:
        """Equation 1: the mean of each post's tag vectors."""
        tags, starts = self._flat(labels)
        return functional.embedding_bag(tags, self.tag_vectors, starts[:-1], mode="mean")

    def loss(self, vectors: Tensor, labels: Labels) -> Tensor:
        """The mean over the posts."""
        mapped = functional.normalize(self(vectors))
        if not self.is_contrastive:
            return 1 - functional.cosine_similarity(mapped, self.targets(labels)).mean()  # eq. 5
        chances = (SCALE * mapped @ functional.normalize(self.tag_vectors).T).log_softmax(1)
        tags, starts = self._flat(labels)
        counts = starts.diff()
        posts = torch.repeat_interleave(counts)
        return -(chances[posts, tags] / counts[posts]).sum() / len(labels)

    def weights(self) -> dict[str, Array]:
        return {
            name: value.cpu().numpy().copy() for name, value in self.layers.state_dict().items()
        }

    def set_weights(self, weights: dict[str, Array]) -> None:
        self.layers.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    def _flat(self, labels: Labels) -> tuple[Tensor, Tensor]:
        device = self.tag_vectors.device
        starts = torch.tensor([0, *accumulate(map(len, labels))], device=device)
        return torch.tensor(list(chain.from_iterable(labels)), device=device), starts


@dataclass
class Split:
    """Posts by number. Both stages share it, so that neither trains on what stops the other."""

    training: list[int]
    validation: list[int]

    @classmethod
    def at_random(cls, posts: int) -> "Split":
        order = torch.randperm(posts).tolist()
        held = min(int(VALIDATION_SHARE * posts), MOST_VALIDATION)
        return cls(order[held:], order[:held] or order)


def read_all(encoder: Pretrained, texts: Sequence[str], progress: Progress) -> Array:
    """Each text's vector, on the encoder's device."""
    ids, vectors = token_ids(encoder.tokenizer, texts), []
    batches = batches_by_length(ids, 32_000)
    with torch.no_grad(), _mixed_precision(encoder.transformer.device):
        for batch in batches:
            vectors.append(encoder.read([ids[i] for i in batch]).float().cpu().numpy())
            progress(len(vectors) / len(batches))
    return np.concatenate(vectors)[np.argsort(np.concatenate(batches))]


def train_mapper(
    mapping: Mapping,
    vectors: Array,
    labels: Labels,
    split: Split,
    progress: Progress,
    epochs: int = 50,
    rate: float = FROZEN_RATE,
) -> None:
    """Stage 1: the encoder is frozen, so each post's vector is given (Algorithm 1, lines 16-18)."""
    inputs = torch.tensor(vectors, device=mapping.tag_vectors.device)
    size = min(max(len(split.training) // 150, 32), 256)  # posts a step

    def loss(posts: list[int]) -> Tensor:
        return mapping.loss(inputs[posts], [labels[i] for i in posts])

    def epoch() -> list[list[int]]:
        order = _shuffled(split.training)
        return [order[start : start + size] for start in range(0, len(order), size)]

    _descend(mapping, rate, loss, [epoch() for _ in range(epochs)], [split.validation], progress)


def fine_tune(
    encoder: Pretrained,
    mapping: Mapping,
    texts: Sequence[str],
    labels: Labels,
    split: Split,
    most_tokens: float,
    progress: Progress,
) -> None:
    """Stage 2: the whole stack, end to end (Algorithm 1, lines 20-22)."""
    ids = token_ids(encoder.tokenizer, texts)

    def loss(posts: list[int]) -> Tensor:
        with _mixed_precision(encoder.transformer.device):
            vectors = encoder.read([ids[i] for i in posts])
        return mapping.loss(vectors, [labels[i] for i in posts])

    def batched(posts: list[int]) -> list[list[int]]:
        batches = batches_by_length([ids[i] for i in posts], TOKENS_A_STEP)
        return [[posts[i] for i in batch] for batch in batches]

    steps: list[list[int]] = []
    most_steps, an_epoch = max(int(most_tokens / TOKENS_A_STEP), 1), len(batched(split.training))
    while len(steps) < min(most_steps, 50 * an_epoch):
        steps += _shuffled(batched(_shuffled(split.training)))
    steps = steps[:most_steps]
    between_checks = min(an_epoch, -(-len(steps) // 4))
    rounds = [steps[at : at + between_checks] for at in range(0, len(steps), between_checks)]
    validation = _shuffled(batched(split.validation))[: max(between_checks // 3, 4)]
    stack = nn.ModuleList([encoder, mapping])
    _descend(stack, FINE_TUNING_RATE, loss, rounds, validation, progress)


def _descend(
    model: nn.Module,
    rate: float,
    loss: Callable[[list[int]], Tensor],
    rounds: list[list[list[int]]],
    validation: list[list[int]],
    progress: Progress,
) -> None:
    """Adam, with early stopping: the model ends as it was at its best check."""

    @torch.no_grad()
    def check() -> float:
        model.eval()
        return sum(loss(batch).item() * len(batch) for batch in validation)

    optimizer = torch.optim.Adam(
        [p for p in model.parameters() if p.requires_grad], rate, fused=True
    )
    least, best, waited = check(), copy.deepcopy(model.state_dict()), 0
    for done, batches in enumerate(rounds):
        model.train()
        for step, batch in enumerate(batches):
            optimizer.zero_grad()
            loss(batch).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            progress((done + step / len(batches)) / len(rounds))
        waited += 1
        if (checked := check()) < least:
            least, best, waited = checked, copy.deepcopy(model.state_dict()), 0
        if waited == PATIENCE:
            break
    model.load_state_dict(best)
    model.eval()
    progress(1)


def _mixed_precision(device: torch.device) -> torch.autocast:
    is_able = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=is_able)


def _shuffled(items: list[Item]) -> list[Item]:
    return [items[i] for i in torch.randperm(len(items)).tolist()]
