"""What goes on the page, and what is left out."""

import base64
import gzip
import json
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from folders import article, copy, event, index_of, link, linked_town, story, town, write_run

from ecr.archive import finished
from ecr.archive.tables import parquet_bytes, read_table
from ecr.report import events, gathering, reports, texts
from ecr.report.article import article_html
from ecr.report.page import write_report


def texts_of(report):
    packed = json.loads(re.search('id="texts">(.*?)</script>', report.read_text())[1])
    return {name: gzip.decompress(base64.b64decode(text)).decode() for name, text in packed.items()}


def test_an_event_has_its_reports_and_their_copies_from_any_part(tmp_path):
    index = index_of(write_report(linked_town(tmp_path)))
    fire = index["events"][0]
    assert (fire["event_id"], fire["stories"], fire["outlets"]) == ("mill fire", 2, 4)
    first, second = (index["reports"][entry["report"]] for entry in fire["links"])
    assert (first["title"], first["outlet"], first["date"]) == ("Mill burns", "Tarnwick Courier", "2024-03-05")
    assert second["outlets"] == [["Velmar Post", "https://post.example/1"], ["echo.example", "https://echo.example/2"]]
    assert fire["links"][1]["quote"] == ["Crews fought the ", "inferno", " all night."]


def test_a_report_is_displayed_as_in_a_notebook(tmp_path):
    resolved = article("🔥 A fire, a <b>blaze</b>. Two died.", "fire|blaze", "died")
    [html] = texts_of(write_report(write_run(tmp_path, [story("a", resolved)]))).values()
    assert "blaze" in html and article_html(resolved).endswith(html)


def test_until_linking_each_chain_is_an_event_named_by_its_fullest_mention(tmp_path):
    report = write_report(town(tmp_path))
    first, *rest = index_of(report)["events"]
    assert [first[name] for name in ("core_sentence", "mentions", "first_date")] == ["Sparks blaze", 2, "2024-03-05"]
    assert len(rest) == 5
    assert f"ecr link {tmp_path}" in report.read_text() and "Left out" not in report.read_text()


def test_without_text_offsets_stand_in(tmp_path):
    report = write_report(town(tmp_path, omit_text=True))
    assert "characters 13–17" in texts_of(report)["a"] and "--omit-text" in report.read_text()


def test_a_folder_of_format_1(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "pipeline/format_1/output", tmp_path / "old")
    report = write_report(folder)
    assert (len(index_of(report)["events"]), len(texts_of(report))) == (7, 3)


def test_files_that_the_manifest_does_not_name_are_ignored(tmp_path):
    before = write_report(linked_town(tmp_path)).read_bytes()
    for table in ("articles", "mentions", "events", "event_chains"):
        shutil.copy(tmp_path / table / "part-000000.parquet", tmp_path / table / "part-000009.parquet")
    assert write_report(tmp_path).read_bytes() == before


@pytest.mark.parametrize("seed", range(5))
def test_the_choice_of_events_follows_the_rule_however_they_are_split(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(events, "MOST_EVENTS", 30)
    monkeypatch.setattr(gathering, "_FOLD_ROWS", 50)
    rng = random.Random(seed)
    kinds = rng.choices(["A", "B", "rare", None], [30, 10, 1, 60], k=400)
    days = rng.choices(["2024-01-05", "2024-01-20", "2024-02-01", "1990-01-01", None], [40, 40, 20, 1, 5], k=400)
    rows = [event(f"e{n}", ["a-c0"], days[n], type=kinds[n], mentions=1000 - n) for n in range(400)]
    folder = link(town(tmp_path), rng.sample(rows, 400))
    split = finished.Run(folder)
    table = read_table(split.linked["events"][0], events._EVENTS.names)
    split.linked["events"] = [folder / f"{start}.parquet" for start in range(0, 400, 40)]
    for path in split.linked["events"]:
        path.write_bytes(parquet_bytes(table.slice(int(path.stem), 40)))

    months = [day and day[:7] for day in days]
    standings = [min(n + 1, *(g[: n + 1].count(g[n]) * len(set(g)) for g in (kinds, months))) for n in range(400)]
    selection = events.select_events(split)
    assert (
        selection.events["event_id"].to_pylist()
        == [f"e{n}" for n in sorted(range(400), key=standings.__getitem__)][:30]
    )
    assert set(selection.events["type"].to_pylist()) == set(kinds)
    tally = {(d["type"], d["first_date"] and str(d["first_date"])): d["events"] for d in selection.days.to_pylist()}
    assert tally == Counter(zip(kinds, days, strict=True))


@pytest.fixture
def crowded(tmp_path):
    """Twelve stories in six parts. Each reports the same three events, and has three copies."""
    resolved = article("x y z", "x", "y", "z")
    copies = [copy(f"c{n}", f"s{n // 3}", outlet=f"Paper {n}") for n in range(36)]
    write_run(tmp_path, *([story(f"s{n}", resolved), story(f"s{n + 6}", resolved)] for n in range(6)), copies)
    return link(tmp_path, [event(f"e{c}", [f"s{n}-c{c}" for n in range(12)], mentions=50 - c) for c in range(3)])


def test_the_page_says_what_it_left_out(crowded, monkeypatch):
    for module, limit, value in [
        (events, "MOST_EVENTS", 2),
        (events, "MOST_LINKS", 11),
        (texts, "MOST_TEXTS", 4),
        (reports, "MOST_NAMED_COPIES", 14),
    ]:
        monkeypatch.setattr(module, limit, value)
    report = write_report(crowded)
    index = index_of(report)
    assert [len(listed["links"]) for listed in index["events"]] == [7, 4]
    assert {(listed["copies"], len(listed["outlets"])) for listed in index["reports"]} == {(3, 2)}
    assert len(texts_of(report)) == 4
    for words in ("cover 2 of 3 events", "2 show only some", "for 4 of the 7 listed reports"):
        assert words in report.read_text()


@pytest.mark.parametrize(("limit", "kept"), [("MOST_MENTIONS_READ", {"s0", "s6"}), ("MOST_BYTES", {"s0"})])
def test_texts_stop_at_their_budgets(crowded, monkeypatch, limit, kept):
    monkeypatch.setattr(texts, limit, 1)
    assert set(texts_of(write_report(crowded))) == kept


def test_the_benchmark_invents_a_consistent_folder(tmp_path):
    from benchmarks.report import build

    build(tmp_path / "run", stories=20, parts=2)
    index = index_of(write_report(tmp_path / "run"))
    assert len(index["reports"]) == 20
    assert sum(len(listed["links"][0]["chains"]) > 0 for listed in index["events"]) == len(index["events"]) > 800
    assert sum(listed["stories"] for listed in index["events"]) == 20 * 45
