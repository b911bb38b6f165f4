"""Prints the events that several stories report, from a linked folder: `python examples/print_events.py DIR`."""

import sys
from pathlib import Path

import pyarrow.parquet as pq

events = pq.read_table(Path(sys.argv[1], "events"), filters=[("stories", ">", 1)])
print(f"\n{'Stories':>7} {'Outlets':>7}  {'First report':12}  {'Type':22}Core sentence")
for event in events.sort_by([("stories", "descending"), ("mentions", "descending")]).to_pylist():
    facts = f"{event['stories']:7} {event['outlets']:7}  {event['first_date'] or ''!s:12}  {event['type'] or '':22}"
    print(facts + (event["core_sentence"] or ""))
print()
