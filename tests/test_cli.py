import pytest

from ecr.cli import main


@pytest.mark.parametrize(
    "command",
    [
        "run news.csv --output out --types",
        "view out --output",
        "train config.yaml --data corpora --output",
        "eval ecbplus --data corpora --write",
        "eval ecbplus --data",
    ],
)
def test_an_s3_url_is_refused_where_a_local_path_is_needed(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main([*command.split(), "s3://bucket/key"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert command.split()[-1] in line and "cannot be on S3" in line
    assert not any(tmp_path.iterdir())
