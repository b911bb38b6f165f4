import numpy as np
import pytest
import safetensors.torch
import torch
import transformers

from ecr.models.encoder import Encoder
from ecr.models.folder import EncoderFiles
from ecr.ragged import bounds_of


@pytest.mark.parametrize("kind", ["bert", "roberta"])
@pytest.mark.parametrize("depth", [1, 3])
def test_packed_encoder_equals_transformers(kind, depth, monkeypatch):
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 48}
    config = transformers.AutoConfig.for_model(kind, vocab_size=50, initializer_range=0.3, **shape)
    reference = transformers.AutoModel.from_config(config).eval()
    files = EncoderFiles(
        config.to_json_string(use_diff=False).encode(), b"", safetensors.torch.save(reference.state_dict())
    )
    encoder = Encoder(files, (2, 3), dropout=0.1).eval()
    monkeypatch.setattr(Encoder, "token_budget", 30)
    sequences = [torch.randint(4, 50, (length,)).tolist() for length in (9, 1, 40, 9, 3, 9)]

    packed = encoder(np.concatenate(sequences), bounds_of([len(ids) for ids in sequences]), depth)

    plain = [reference(torch.tensor([[2, *ids, 3]]), output_hidden_states=True).hidden_states for ids in sequences]
    torch.testing.assert_close(packed, torch.cat([states[depth][0, 1:-1] for states in plain]), atol=1e-4, rtol=0)
