"""The survey, and what a rerun makes of it. No model runs here."""

import json
import os
import sqlite3
from collections import Counter
from contextlib import closing

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecr.archive.options import ReadOptions
from ecr.archive.output import Manifest, OutputFolder, Results
from ecr.archive.stream import Archive, Place
from ecr.archive.tables import SCHEMAS
from ecr.errors import UserError
from ecr.pipeline.intake import settled_articles, survey_input
from ecr.pipeline.shards import cut_shards, start_shard
from ecr.pipeline.work import wrap
from ecr.survey import segments
from ecr.survey.roster import Roster
from ecr.survey.scratch import scratch_for

STORY = "Fire destroyed the mill on Monday."


@pytest.fixture(autouse=True, scope="module")
def small_segments():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segments, "_CHUNK_BYTES", 300)
        patch.setattr(segments, "_SEGMENT_ROWS", 3)
        yield


class Run:
    """A folder of inputs and one of output."""

    def __init__(self, folder):
        self.folder, self.files, self.scanned = folder, [], 0
        (folder / "out").mkdir()

    def add(self, *rows):
        self.files.append(self.folder / f"{len(self.files)}.jsonl")
        self.files[-1].write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self

    def _counting_map(self, function, chunks):
        for chunk in chunks:
            self.scanned += len(chunk)
            yield function(chunk)

    def go(self, limit=None, killed_after=None, finds_copies=True):
        """Every published record's own id, with that of its original."""
        archive = Archive(self.files, ReadOptions())
        output = OutputFolder(self.folder / "out", Manifest(model="fast", settings={}))
        with scratch_for() as scratch, closing(Roster(archive, scratch)) as roster:
            scan = segments.Segments(archive, finds_copies, output, self._counting_map)
            findings = survey_input(archive, scan, output, limit, scratch)
            output.begin()
            done, stop = output.manifest.counts["read"], killed_after or findings.records
            roster.settle(settled_articles(output))
            roster.draw_up(findings)
            for shard in cut_shards(archive, roster, done, stop, lambda _: 1) if done < stop else ():
                [entry] = start_shard(archive.fields, wrap(shard)).context
                row = {"article_id": entry.record.document.id, "source_id": entry.record.source_id}
                rows = [row | {"duplicate_of": entry.duplicate_of}]
                tables = {name: pa.Table.from_pylist(rows, schema) for name, schema in SCHEMAS.items()}
                output.publish([Results(shard.rows[0][1].number, tables, Counter(["read", entry.status]))])
        rows = pa.concat_tables(output.read_columns("articles", SCHEMAS["articles"].names)).to_pylist()
        names = {row["article_id"]: row["source_id"] for row in rows}
        return [(row["source_id"], names.get(row["duplicate_of"])) for row in rows]


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def story(name, day, text=STORY):
    return {"id": name, "date": f"2020-01-{day:02}", "text": text}


def others(count, start=0):
    return [story(f"other {n}", 1, f"Storm {n} hit.") for n in range(start, start + count)]


def test_copies_point_to_the_earliest_report_in_any_file(run):
    run.add(story("late", 9)).add(story("first", 2, STORY.upper()), story("middle", 5))
    assert run.go() == [("late", "first"), ("first", None), ("middle", "first")]


def test_copies_can_be_kept(run):
    assert run.add(story("a", 1), story("b", 2)).go(finds_copies=False) == [("a", None), ("b", None)]


def test_a_record_with_its_own_mentions_is_never_a_copy(run):
    run.add(story("a", 1), story("b", 2) | {"mentions": [{"start": 0, "end": 4}]}, story("c", 3) | {"mentions": []})
    assert run.go() == [("a", None), ("b", None), ("c", None)]


def test_dates_whose_order_the_file_proves_choose_the_original(run):
    run.add(story("late", 1) | {"date": "25/03/2018"}, story("first", 1) | {"date": "04/03/2018"})
    assert run.go() == [("late", "first"), ("first", None)]


def test_a_published_original_stays_one(run):
    run.add(story("published", 5)).go()
    assert run.add(story("earlier", 1)).go() == [("published", None), ("earlier", "published")]


def test_an_original_that_a_published_copy_names_stays_one(run):
    run.add(story("copy", 9), story("named", 5)).go(killed_after=1)
    assert run.add(story("earlier", 1)).go() == [("copy", "named"), ("named", None), ("earlier", "named")]


@settings(max_examples=12)
@given(st.lists(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 2)), max_size=4), max_size=3), st.data())
def test_a_kill_changes_nothing(tmp_path_factory, files, data):
    whole, killed = (Run(tmp_path_factory.mktemp("run")) for _ in range(2))
    for run in (whole, killed):
        for file, rows in enumerate([[(5, 0)], *files]):
            run.add(*(story(f"{file}.{n}", day, f"Fire {kind}.") for n, (day, kind) in enumerate(rows)))
    killed.go(killed_after=data.draw(st.integers(1, 1 + sum(map(len, files)))))
    assert killed.go() == whole.go()


def test_only_new_or_touched_files_are_scanned_again(run):
    run.add(*others(10)).go()
    run.add().add(*others(5, 10)).go()
    run.go()
    assert run.scanned == 15
    os.utime(run.files[-1], (0, 0))
    assert len(run.go()) == 15
    assert run.scanned == 20


def test_a_limit_stops_the_survey_too(run):
    run.add(*others(20))
    assert len(run.go(limit=7)) == run.scanned == 7
    assert len(run.go(limit=4)) == 7
    assert len(run.go()) == run.scanned == 20


def test_a_change_is_refused_even_where_the_run_has_not_come(run):
    run.add(*others(4)).add(story("a", 1)).go(killed_after=2)
    run.files[1].write_text(json.dumps(story("a", 1, "Another fire.")))
    with pytest.raises(UserError, match=r"input has changed .*1\.jsonl"):
        run.go()


def test_a_change_between_the_survey_and_the_model_stops_the_job(run):
    archive = Archive(run.add(story("a", 1)).files, ReadOptions())
    with closing(Roster(archive, run.folder)) as roster:
        roster.draw_up(segments.Segments(archive, True, None).read(None))
        run.files[0].write_text(json.dumps(story("a", 1, "Another fire.")))
        with pytest.raises(UserError, match="changed while the job was running"):
            start_shard(archive.fields, wrap(next(cut_shards(archive, roster, 0, 1, lambda _: 1))))


def test_a_record_that_is_too_deep_to_send_rejects_only_itself(run):
    archive = Archive(run.add().files, ReadOptions())
    run.files[0].write_text('{"text": "A.", "x": ' + "[" * 700 + "]" * 700 + '}\n{"text": "B."}\n')
    first, second = (row.parse(archive.fields) for row in archive.rows(Place()))
    assert ("nested too deeply" in str(first), second.document.text) == (True, "B.")


def test_a_file_that_has_grown_is_refused(run):
    run.add(*others(2)).go()
    run.files[0].write_text(run.files[0].read_text() + json.dumps(story("a", 1)))
    with pytest.raises(UserError, match=r"0\.jsonl has grown"):
        run.go()


def test_a_damaged_note_is_made_again(run):
    expected = run.add(*others(2)).go()
    next(run.folder.glob("out/.ecr-notes/*.note")).write_bytes(b"PAR1")
    assert run.go() == expected


def test_fields_that_come_late_or_differ_between_files(run):
    run.add(*({"text": f"Fire {n}.", "id": None} for n in range(9)), {"text": "A.", "id": "late"})
    run.add({"maintext": "B.", "doc_id": 7, "extra": [1]})
    assert [name for name, _ in run.go()][-3:] == [None, "late", "7"]


def test_a_full_scratch_disk_is_explained():
    with pytest.raises(UserError, match="set TMPDIR"), scratch_for() as scratch:
        database = sqlite3.connect(scratch / "small")
        database.executescript("PRAGMA max_page_count = 2; CREATE TABLE t AS SELECT zeroblob(99999)")
