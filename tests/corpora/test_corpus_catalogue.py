from pathlib import Path

import pytest

from ecr.corpora.catalogue import CORPORA, read_corpus
from ecr.errors import UserError


@pytest.mark.parametrize("name", CORPORA)
def test_a_missing_corpus_is_the_users_to_mend(tmp_path, name):
    with pytest.raises(UserError, match=name.removesuffix("-subtypes")):
        read_corpus(name, tmp_path, "dev")


def test_every_corpus_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "corpora.md").read_text(encoding="utf-8")
    assert [name for name in CORPORA if f"`{name}`" not in page] == []
