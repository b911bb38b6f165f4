import pytest

from ecr.errors import UserError
from ecr.storage.claim import claim
from ecr.storage.lease import LEASE
from ecr.storage.paths import locate, names_in
from ecr.storage.writers import writer_for


def test_a_second_job_is_refused_until_the_first_ends(s3, tmp_path):
    for folder in tmp_path / "out", locate(s3.url) / "out":
        with claim(folder), pytest.raises(UserError, match="another job is writing"), claim(folder):
            pass
        with claim(folder):
            pass
        assert not names_in(folder.parent)


def test_a_dead_job_blocks_nothing(s3):
    stale = s3.put(f"out/{LEASE}", b"dead")
    with claim(stale.parent):
        assert stale.read_bytes() != b"dead"


def test_a_job_that_lost_its_lease_writes_no_more(s3):
    with claim(folder := locate(s3.url) / "out"):
        taken = s3.put(f"out/{LEASE}", b"successor")
        with pytest.raises(UserError, match="taken over"):
            writer_for(folder).write("part", b"", "drafts")
    assert names_in(folder) == {LEASE}
    assert taken.read_bytes() == b"successor"


@pytest.mark.parametrize("name", ["thesis.docx", "drafts/thesis.docx", "manifest.json"])
def test_a_prefix_that_is_not_ours_is_never_written_to(s3, name):
    s3.put(f"out/{name}", b"{}")
    with pytest.raises(UserError, match="not from `ecr run`"), claim(locate(s3.url) / "out"):
        pass
    assert {method for method, _ in s3.requests} == {"GET"}
