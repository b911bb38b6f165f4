import pytest
import safetensors.torch
import torch
import transformers

from ecr.models.folder import read_model


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory):
    """Trains a random one-layer encoder on the invented articles, which need no data folder."""
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    shape = transformers.BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64)
    shape.to_json_file(folder / "config.json", use_diff=False)
    safetensors.torch.save_file(transformers.BertModel(shape).state_dict(), folder / "model.safetensors")
    (folder / "tokenizer.json").write_bytes(read_model("fast").encoder.tokenizer)
    return {
        "model": {"encoder": {"name": str(folder)}, "width": 16, "dropout": 0, "encoder_dropout": 0},
        "licence": "none",
        "train": [{"corpus": "invented"}],
        "epochs": 1,
        "batch_characters": 2500,
        "checkpoint_steps": 4,
    }
