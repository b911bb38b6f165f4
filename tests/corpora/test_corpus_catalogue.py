from pathlib import Path

import pytest

from ecr.corpora.catalogue import CORPORA, read_corpus
from ecr.errors import UserError


@pytest.mark.parametrize("name", CORPORA)
def test_a_missing_corpus_is_the_users_to_mend(tmp_path, name):
    with pytest.raises(UserError, match=name):
        read_corpus(name, tmp_path, "dev")


def test_a_reader_that_names_no_file_is_placed_by_its_last_document(tmp_path, write):
    article = {"doc_id": "a", "sentences": [], "entity_mentions": [], "event_mentions": []}
    write("wikievents/dev.jsonl", [article, {}])
    with pytest.raises(UserError, match=r"dev split of wikievents under .*after wikievents/a: 'sentences' is missing"):
        read_corpus("wikievents", tmp_path, "dev")


def test_every_corpus_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "corpora.md").read_text(encoding="utf-8")
    assert [name for name in CORPORA if f"`{name}`" not in page] == []
