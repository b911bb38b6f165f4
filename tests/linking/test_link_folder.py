import itertools
import json
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from linked_runs import EXAMPLES, NEWS, articles_by_event, event_of, link, run, tables

from ecr.cli import main
from ecr.linking import clustering, journal, ledger
from ecr.linking import link as linking
from ecr.linking.tables import SCHEMAS, linked_files
from ecr.storage.claim import claim
from ecr.storage.paths import locate, names_in
from ecr.storage.writers import LocalWriter

MILL, WAREHOUSE = {"mill", "mill-post", "mill-wire"}, {"warehouse", "warehouse-post"}
LATER = ["mill-wire", "mill-reprint", "warehouse-post", "port-wire"]
EARLIER = [name for name in NEWS if name not in LATER]


class Killed(Exception):
    pass


def killed_at(fatal, steps, action):
    def step(*arguments):
        if next(steps) == fatal:
            raise Killed
        return action(*arguments)

    return step


@pytest.fixture(scope="module")
def finished(model, tmp_path_factory):
    return run(model, tmp_path_factory.mktemp("finished"), NEWS)


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "it's [a] folder*")


@pytest.fixture(scope="module")
def linked(finished, tmp_path_factory):
    return link(shutil.copytree(finished, tmp_path_factory.mktemp("linked") / "out"))


def check_two_fires(linked):
    reports = articles_by_event(linked)
    assert reports[event_of(linked, "mill-c0")["event_id"]] >= MILL
    assert reports[event_of(linked, "warehouse-c0")["event_id"]] == WAREHOUSE
    assert all(len({name.split("-")[0] for name in names}) == 1 for names in reports.values())


def test_reports_of_one_fire_are_one_event_and_two_fires_stay_two(linked):
    check_two_fires(linked)


def test_a_copy_counts_as_an_article_and_an_outlet_but_not_as_a_story(linked):
    fire = event_of(linked, "mill-c0")
    assert [fire[name] for name in ("articles", "stories", "outlets")] == [4, 3, 4]
    assert (fire["first_date"], fire["last_date"]) == (date(2024, 3, 5), date(2024, 3, 7))


def test_every_chain_is_in_one_event_which_one_of_its_mentions_stands_for(linked, finished):
    mentions = {row["mention_id"]: row for row in pq.read_table(finished / "mentions").to_pylist()}
    assert sorted(row["chain_id"] for row in linked["event_chains"]) == sorted(
        {m["chain_id"] for m in mentions.values()}
    )
    assert sum(event["mentions"] for event in linked["events"]) == len(mentions)
    for event in linked["events"]:
        mention = mentions[event["mention_id"]]
        assert event_of(linked, mention["chain_id"]) == event
        assert (event["type"], event["core_sentence"]) == (mention["type"], mention["core_sentence"])


def test_rows_depend_neither_on_order_nor_on_parts_nor_on_files(model, tmp_path, linked, monkeypatch):
    monkeypatch.setattr(ledger, "CHAINS_PER_FILE", 60)
    assert link(run(model, tmp_path, LATER[::-1], EARLIER[::-1])) == linked
    assert len(names_in(tmp_path / "events")) > 1


def test_a_kept_copy_joins_its_originals_events(model, tmp_path):
    linked = link(run(model, tmp_path, NEWS, keep_duplicates=True))
    fire = event_of(linked, "mill-c0")
    assert [fire[name] for name in ("articles", "stories", "outlets")] == [4, 3, 4]
    assert all("mill-reprint" in names for names in articles_by_event(linked).values() if "mill-wire" in names)


def test_without_text_the_same_events_are_found_and_no_word_is_stored(model, tmp_path, linked):
    bare = link(run(model, tmp_path, NEWS, omit_text=True))
    assert bare == linked | {"events": [event | {"core_sentence": None} for event in linked["events"]]}
    assert "storeroom" not in str([pq.read_table(file).to_pylist() for file in tmp_path.rglob("*.parquet")])


def test_an_outlet_is_its_name_in_any_case_or_else_its_host(model, tmp_path):
    news = {
        "mill": NEWS["mill"] | {"outlet": None, "url": "https://www.courier.example/mill"},
        "mill-post": NEWS["mill-post"] | {"outlet": "Courier.example "},
        "mill-wire": NEWS["mill-wire"] | {"outlet": None, "url": "http://wire.example"},
        "mill-reprint": NEWS["mill-reprint"] | {"outlet": None},
    }
    assert event_of(link(run(model, tmp_path, news, news=news)), "mill-c0")["outlets"] == 2


def test_neither_dates_nor_vectors_are_needed(model, tmp_path):
    undated = {name: row | {"date": None} for name, row in NEWS.items()}
    linked = link(run(model, tmp_path, NEWS, news=undated, vectors=False))
    check_two_fires(linked)
    assert {event["first_date"] for event in linked["events"]} == {None}


@pytest.mark.parametrize("parts", [[], [["calm"]]])
def test_a_run_without_chains_gets_empty_tables(model, tmp_path, parts):
    run(model, tmp_path, *parts, news={"calm": {"id": "calm", "text": "..."}})
    assert link(tmp_path) == {table: [] for table in SCHEMAS}
    assert all(pq.read_table(tmp_path / table).schema == SCHEMAS[table] for table in SCHEMAS)


def test_added_articles_alone_are_linked_and_old_events_keep_their_ids(model, tmp_path, monkeypatch):
    before = link(run(model, tmp_path, EARLIER))
    run(model, tmp_path, LATER)
    assert linked_files(tmp_path) is None
    scored, score_block = [], linking.score_block

    def watched(linker, block):
        scored.extend(block.sketches["article_id"].take(block.own).to_pylist())
        return score_block(linker, block)

    monkeypatch.setattr(linking, "score_block", watched)
    after = link(tmp_path)
    assert link(tmp_path) == after
    assert sorted(scored) == sorted(set(LATER) - {"mill-reprint"})
    check_two_fires(after)
    renamed = {row["old_event_id"]: row["event_id"] for row in after["merged_events"]}
    for row in before["event_chains"]:
        assert event_of(after, row["chain_id"])["event_id"] == renamed.get(row["event_id"], row["event_id"])


def test_a_merged_id_follows_its_event_through_later_merges(model, tmp_path, monkeypatch):
    def link_with_first_chains_of(*articles):
        def joined(collection, linker, events, spread):
            chains = collection.chain_bounds[list(map(collection.ids.to_pylist().index, articles))]
            ours, theirs = np.repeat([chains[:-1], chains[1:]], clustering.SUPPORT, axis=1)
            events.merge(ours, theirs, np.ones(len(ours)), 0.5)

        monkeypatch.setattr("ecr.linking.folder.link", joined)
        return [tuple(row.values()) for row in link(tmp_path)["merged_events"]]

    run(model, tmp_path, ["mill", "port", "quake"])
    assert link_with_first_chains_of() == []
    run(model, tmp_path, ["deal"])
    assert link_with_first_chains_of("port", "deal", "quake") == [("quake-e0", "port-e0")]
    run(model, tmp_path, ["trial"])
    assert link_with_first_chains_of("port", "trial", "mill") == [("port-e0", "mill-e0"), ("quake-e0", "mill-e0")]


def test_after_a_kill_at_any_step_readers_see_no_mixture_and_a_rerun_gives_the_same_rows(model, tmp_path, monkeypatch):
    begun = run(model, tmp_path / "begun", ["mill", "mill-post"])
    before = link(begun)
    after = link(shutil.copytree(run(model, begun, ["mill-wire"]), tmp_path / "unbroken"))
    monkeypatch.setattr(journal, "_SAVE_SECONDS", 0)
    for fatal in itertools.count():
        folder, steps = shutil.copytree(begun, tmp_path / str(fatal)), itertools.count()
        with monkeypatch.context() as patch:
            for owner, name in (LocalWriter, "write"), (LocalWriter, "remove"), (Path, "rename"):
                patch.setattr(owner, name, killed_at(fatal, steps, getattr(owner, name)))
            try:
                link(folder)
                break
            except Killed:
                pass
        seen = {table: pq.read_table(folder / table).to_pylist() for table in SCHEMAS if (folder / table).exists()}
        assert any(all(rows == state[table] for table, rows in seen.items()) for state in (before, after))
        assert link(folder) == after
        assert names_in(folder) == names_in(tmp_path / "unbroken")
    assert fatal > 10


def test_a_rerun_does_not_repeat_saved_tasks(folder, linked, monkeypatch):
    monkeypatch.setattr(journal, "_SAVE_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("ecr.linking.folder.publish", None)
        link(folder)
    monkeypatch.setattr(linking, "score_block", lambda *_: pytest.fail("scored again"))
    assert link(folder) == linked


def test_s3_works_like_a_folder(model, s3, tmp_path):
    found = []
    for folder in locate(s3.url) / "out", tmp_path:
        link(run(model, folder, EARLIER))
        found.append(link(run(model, folder, LATER)))
        assert not {name for name in names_in(folder) if name.startswith(".ecr-link")}
    assert found[0] == found[1]


def test_a_folder_of_an_earlier_release_is_linked_from_its_text(tmp_path, capsys):
    folder = shutil.copytree(Path(__file__).parents[1] / "pipeline" / "format_1" / "output", tmp_path / "out")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    bare = shutil.copytree(folder, tmp_path / "bare")
    (bare / "manifest.json").write_text(json.dumps(manifest | {"settings": {"omit_text": True}}))
    assert len(link(folder)["event_chains"]) == manifest["totals"]["chains"]
    assert json.loads((folder / "manifest.json").read_bytes()).items() >= manifest.items()
    assert main(["link", str(bare)]) == 2
    assert "without its text" in capsys.readouterr().err


def test_a_folder_of_format_2_takes_new_articles_and_links_them_to_the_old(model, tmp_path):
    manifest = json.loads((run(model, tmp_path, EARLIER) / "manifest.json").read_bytes())
    files = [name for name in manifest.pop("files") if not name.startswith("sketches/")]
    del manifest["links"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": 2, "files": files}))
    shutil.rmtree(tmp_path / "sketches")
    check_two_fires(link(run(model, tmp_path, LATER)))


def test_lost_events_are_made_afresh(folder, linked):
    link(folder)
    shutil.rmtree(folder / "events")
    assert link(folder) == linked


def test_what_cannot_be_linked_is_refused_and_left_alone(folder, tmp_path, capsys):
    def refusal(path=folder):
        assert main(["link", str(path)]) == 2
        return capsys.readouterr().err

    assert "not an output folder" in refusal(tmp_path / "none") and not (tmp_path / "none").exists()
    with claim(folder):
        assert "another job" in refusal()
    (folder / "sketches" / "part-000000.parquet").write_text("not Parquet")
    assert "is damaged" in refusal()
    (folder / "events").mkdir()
    (folder / "events" / "mine.csv").write_text("notes")
    assert "mine.csv is not from" in refusal()
    (folder / "manifest.json").rename(folder / ".ecr-unfinished")
    assert "unfinished" in refusal()


def test_ray_tasks_give_the_rows_of_one_process(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(linking, "BLOCK_SIZE", 2)
    alone = link(shutil.copytree(folder, tmp_path / "alone"))
    monkeypatch.setattr("ecr.pipeline.tasks._ALONE_SECONDS", 0)
    assert main(["link", str(folder), "--workers", "2"]) == 0
    assert tables(folder) == alone
    check_two_fires(alone)


@pytest.mark.slow
def test_a_run_links_as_it_ends(tmp_path, capsys):
    assert main(["run", *map(str, EXAMPLES), "--output", str(tmp_path), "--link"]) == 0
    assert "Linked" in capsys.readouterr().out
    assert max((event["articles"], event["stories"]) for event in tables(tmp_path)["events"]) == (4, 3)
