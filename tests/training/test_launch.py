import subprocess
import sys

import pytest
import safetensors.torch
import torch
import yaml

import ecr
from ecr.cli import main


def command(folder, config, output, *options):
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return ["train", str(folder / "config.yaml"), "--data", str(folder), "--output", str(folder / output), *options]


def test_two_workers_train_what_one_does(tmp_path, tiny_config, capsys):
    moments = []
    for workers in "12":
        arguments = command(tmp_path, tiny_config, workers, "--workers", workers, "--max-steps", "6")
        done = subprocess.run([sys.executable, "-m", "ecr", *arguments], capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        [state] = (tmp_path / workers).glob("checkpoints/*/state.safetensors")
        tensors = sorted(safetensors.torch.load_file(state).items())
        moments.append(torch.cat([tensor.flatten() for name, tensor in tensors if name.endswith("exp_avg")]))
    assert (moments[0] - moments[1]).norm() < 0.03 * moments[0].norm()  # The running mean of the gradients.
    [article] = ecr.load(tmp_path / "2").resolve([{"text": "A fire.", "mentions": [{"start": 2, "end": 6}]}])
    assert article.mentions[0].trigger == "fire"

    assert main(command(tmp_path, tiny_config | {"seed": 1}, "2", "--max-steps", "6")) == 2
    assert "begun with other config" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "output", "message"),
    [
        ({"epocs": 1}, "out", "epocs"),
        ({"train": [{"corpus": "ace"}]}, "out", "no corpus ace"),
        ({"train": [{"corpus": "ecbplus"}]}, "out", "which is missing"),
        ({}, ".", "choose an empty folder"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, tiny_config, capsys, change, output, message):
    assert main(command(tmp_path, tiny_config | change, output)) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
