import json
import shutil

import pytest

from ecr.errors import UserError
from ecr.models.folder import SHIPPED, read_model, shipped_models


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "fast", tmp_path / "model")


def test_shipped_models_are_small_and_pinned():
    for name in shipped_models():
        assert sum(file.stat().st_size for file in (SHIPPED / name).iterdir()) <= 25_000_000
        assert len(read_model(name).card.config.encoder.revision) == 40
    assert shipped_models() == ["accurate", "fast"]


def test_a_model_folder_of_the_first_release_keeps_its_fingerprint():
    assert read_model(SHIPPED / "earlier" / "fast-0.1.0").fingerprint == "49aab6edcafd7213"


def test_a_copy_is_the_same_model(folder):
    assert read_model(folder).fingerprint == read_model("fast").fingerprint


def test_damaged_weights(folder):
    (folder / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match="damaged"):
        read_model(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "upgrade ecr"),
        ({"config": {"encoder": {"name": "nobody/nothing"}}}, "ecr download"),
        ({"config": {"encoder": {"name": "x"}, "widht": 3}}, "widht"),
    ],
)
def test_unusable_cards(folder, change, message):
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | change))
    with pytest.raises(UserError, match=message):
        read_model(folder)
