"""Prints the chains of two or more mentions in an output folder: `python examples/print_chains.py DIR`."""

import sys
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq

chains = defaultdict(list)
for row in pq.read_table(Path(sys.argv[1], "mentions")).to_pylist():
    chains[row["chain_id"]].append(row)

for mentions in chains.values():
    if len(mentions) > 1:
        print(f"\n{mentions[0]['source_id'] or mentions[0]['article_id']}: {mentions[0]['type'] or 'no type'}")
        for mention in mentions:
            print(f"  {mention['trigger']:14} {mention['core_sentence']}")
