import os
import shutil

import pytest
from communities import FILLER, TOPICS, community
from hypothesis import settings

from tagsmith import EncoderError, Recommender

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "community.tagsmith"
    Recommender.train(community()).save(path)
    return path


@pytest.fixture
def model(model_path):
    """A fresh copy, which a test may change."""
    return Recommender.load(model_path)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an untrained BERT that knows the made-up community's words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    words = " ".join([*TOPICS.values(), FILLER, "comet tail telescope"]).split()
    vocabulary = {
        w: i for i, w in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])
    }
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(vocabulary), num_hidden_layers=1, **sizes)
    model = BertModel(config)
    model.embeddings.word_embeddings.weight.data *= 10  # so that words outweigh positions
    model.save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    (folder / "modules.json").write_text('[{"path": "pool", "type": "models.Pooling"}]')
    (folder / "pool").mkdir()
    (folder / "pool/config.json").write_text('{"pooling_mode_cls_token": false}')
    return str(folder)


@pytest.fixture(scope="session")
def minilm():
    """The name of a real encoder. Without a connection its tests skip, except in CI."""
    from tagsmith.neural.pretrained import Pretrained

    try:
        Pretrained("minilm")
    except EncoderError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return "minilm"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
